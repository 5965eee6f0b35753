"""The warm-up: the model imitates the turns of another planner's successful episodes."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from datasets import Dataset
from transformers import PrinterCallback
from trl import SFTTrainer

from vidence_core.errors import VidenceError
from vidence_core.models.roles import planner_model
from vidence_core.models.runtime import Tokenizer
from vidence_core.workers import Workers

from ..datasets import Item
from ..trial import Trial
from . import student
from .arguments import for_warming
from .checkpoints import Checkpoint
from .episodes import played
from .plan import Course
from .policy import Teacher


def warm_up(course: Course, steps: int, items: Sequence[Item], teaching: Trial, workers: Workers, out: Path) -> None:
    """The teacher is the planner in the trial's settings."""
    settings = teaching.settings
    model, tokenizer = student.load(course.model, course.rank, course.seed, settings)
    shared = Tokenizer(tokenizer)
    episodes = played(
        items, lambda: Teacher(planner_model(settings), shared, tokenizer.eos_token_id), teaching, workers
    )
    rows = [
        {"input_ids": turn.prompt + turn.reply, "completion_mask": [0] * len(turn.prompt) + [1] * len(turn.reply)}
        for episode in episodes
        if episode.result.right_verdict
        for turn in episode.turns
    ]
    if not rows:
        raise VidenceError(
            f"There is nothing to warm up on: {settings.planner.model} took no turn in a successful episode. "
            "Set a stronger planner or inspector, or give easier questions."
        )
    config = for_warming(course, settings, steps, out)
    trainer = SFTTrainer(model, config, train_dataset=Dataset.from_list(rows), processing_class=tokenizer)
    trainer.remove_callback(PrinterCallback)
    trainer.train()
    if trainer.is_world_process_zero() and (saved := Checkpoint.latest(out)):
        saved.export(out)
        shutil.rmtree(saved.folder)
    trainer.accelerator.wait_for_everyone()
