"""Question sets: a user's own files, and the annotation files of public benchmarks."""

from .item import Item, QuestionSet
from .load import Source, load_questions

__all__ = ["Item", "QuestionSet", "Source", "load_questions"]
