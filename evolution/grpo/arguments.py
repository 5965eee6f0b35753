"""A course, in trl's terms."""

from pathlib import Path
from typing import Any

from trl import GRPOConfig, SFTConfig

from vidence_core.models.runtime import placement
from vidence_core.settings import Settings

from .plan import Course


def for_grpo(course: Course, settings: Settings) -> GRPOConfig:
    """A pass takes few episodes, as memory grows with all their turns. Equal turns in one pass are scored once."""
    episodes = course.questions_a_step * course.group
    at_once = 2 if episodes % 2 == 0 and not course.writes else 1
    return GRPOConfig(
        **_shared(course, settings, course.checkpoints),
        max_steps=course.steps,
        per_device_train_batch_size=at_once,
        gradient_accumulation_steps=episodes // at_once,
        num_generations=course.group,
        beta=course.kl,
        router_aux_loss_coef=0.0,
        logging_steps=1,
        save_steps=course.save_every,
        save_total_limit=2,
    )


def for_warming(course: Course, settings: Settings, steps: int, folder: Path) -> SFTConfig:
    return SFTConfig(
        **_shared(course, settings, folder),
        max_steps=steps,
        per_device_train_batch_size=1 if course.writes else 8,
        gradient_accumulation_steps=8 if course.writes else 1,
        completion_only_loss=True,
        max_length=None,
        save_steps=steps,
        save_only_model=True,
    )


def _shared(course: Course, settings: Settings, folder: Path) -> dict[str, Any]:
    device, precision = placement(settings)
    return {
        "output_dir": str(folder),
        "use_cpu": device == "cpu",
        "bf16": precision == "bfloat16",
        "fp16": precision == "float16" and device != "cpu",
        "activation_checkpointing": course.writes,
        "learning_rate": course.learning_rate,
        "lr_scheduler_type": "constant",  # So that a run can be given more steps.
        "seed": course.seed,
        "report_to": "none",
        "disable_tqdm": True,
        "dataloader_pin_memory": False,
        "ddp_find_unused_parameters": False,
    }
