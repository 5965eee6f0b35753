"""The graphs that `langgraph dev` serves. It has no authentication, so they read only under the allowed roots."""

from graphs.answer import answer_graph
from vidence_core.settings import serving_settings

answer = answer_graph(serving_settings(), confine=True)
