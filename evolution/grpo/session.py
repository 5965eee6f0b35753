"""Carrying out a course: measure the start, warm up if need be, train, and save."""

import json
import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accelerate import PartialState
from transformers import PrinterCallback, TrainerCallback

from graphs.answer import runnable
from vidence_core.errors import BadInput
from vidence_core.files import publish
from vidence_core.index.library import build_all
from vidence_core.models.runtime import placement
from vidence_core.settings import TRAINED, Role, Settings

from ..agents import Agent
from ..datasets import QuestionSet
from ..dispatch import Crew
from ..evaluation import Evaluation
from ..journal import Journal, claimed, differences
from ..limits import Limits
from ..reports.training import training_report
from ..result import Result
from ..trial import Trial
from . import student
from .arguments import for_grpo
from .outcome import Step, Trained
from .plan import Course
from .reward import Reward
from .trainer import EpisodeTrainer
from .warming import warm_up

_WARM_UP_STEPS = 30


@dataclass
class Session:
    course: Course
    questions: QuestionSet
    settings: Settings
    crew: Crew
    tell: Callable[[str], None]

    def __post_init__(self) -> None:
        self.agent = Agent(harness=runnable(self.course.harness, trusted=False))
        self.processes = PartialState(cpu=placement(self.settings)[0] == "cpu")
        self.caveats: list[str] = []

    def run(self) -> Trained:
        course, first = self.course, self.processes.is_main_process
        student.check_fit(course.model, course.rank, self.settings)
        if len(self.questions.items) < (needed := course.questions_a_step * self.processes.num_processes):
            raise BadInput(f"A step takes {needed} questions, more than {course.train} has. Lower --questions-a-step.")
        with claimed(course.out) if first else nullcontext():
            with self.processes.main_process_first():
                self._begin()
                build_all([item.index(self.settings) for item in self.questions.items], self.crew.indexing)
            start = self._start()
            trained = self._train(start, self._reward(start))
            if first:
                publish(course.out / "summary.json", trained.model_dump_json(indent=2).encode())
                publish(trained.report, training_report(trained).encode())
            return trained

    def _trial(self, planner: Role) -> Trial:
        role = planner.model_copy(update={"writes": self.course.writes})
        roles = {"planner": role, "judge": self.settings.judge_in_force}
        return Trial(self.settings.model_copy(update=roles), self.agent, support=False)

    def _begin(self) -> None:
        out, conditions = self.course.out, self._trial(Role(model=self.course.model)).conditions(self.questions.items)
        now = {"version": 1, **self.course.method, "conditions": conditions.model_dump(mode="json")}
        if (out / TRAINED).exists():
            if changed := list(differences(json.loads((out / TRAINED).read_bytes()), now)):
                raise BadInput(
                    f"{out} holds a run with other questions or settings ({', '.join(changed)}). "
                    "Restore them, or choose another folder."
                )
        elif any(not path.name.startswith(".") for path in out.iterdir()):
            raise BadInput(f"{out} is in use. Give a new or empty folder.")
        publish(out / TRAINED, json.dumps(now, indent=2).encode())

    def _start(self) -> str:
        """The model that GRPO starts from."""
        course, warm = self.course, self.course.out / "warm"
        steps = course.warm_up
        if steps is None:
            steps = 0 if any(result.right_verdict for result in self._scored(course.model)) else _WARM_UP_STEPS
        if not steps:
            return course.model
        if not (warm / TRAINED).exists():
            self.tell(f"Warming up on the successful episodes of {self.settings.planner.model}.")
            warm_up(course, steps, self.questions.items, self._trial(self.settings.planner), self.crew.workers, warm)
            publish(warm / TRAINED, (course.out / TRAINED).read_bytes())
        return str(warm)

    def _scored(self, model: str) -> list[Result]:
        """A model's results on the train set, as an evaluation in the run's folder."""
        folder = self.course.out / "scores" / ("untrained" if model == self.course.model else "warm")
        with self.processes.main_process_first():
            if self.processes.is_main_process:
                Evaluation(self.questions, self._trial(Role(model=model)), folder).run(self.crew, Limits())
            return list(Journal(folder).results.values())

    def _reward(self, start: str) -> Reward:
        course, outcome = self.course, Reward(frame_price=self.course.frame_price)
        if course.reward == "outcome":
            return outcome
        if not any(item.spans for item in self.questions.items):
            self.caveats.append("No question has a labelled span, so the reward is the outcome reward.")
            self.tell(self.caveats[-1])
            return outcome
        reached = [] if course.gamma else [r.strict_iou for r in self._scored(start) if r.strict_iou is not None]
        return outcome.model_copy(update={"gamma": course.gamma or sum(reached) / len(reached)})

    def _train(self, start: str, reward: Reward) -> Trained:
        course, tell = self.course, self.tell
        model, tokenizer = student.load(start, course.rank, self.settings)
        config, trial = for_grpo(course, self.settings), self._trial(Role(model=start))
        trainer = EpisodeTrainer(model, tokenizer, config, self.questions.items, trial, reward, self.crew.workers)

        class Telling(TrainerCallback):  # type: ignore[misc]
            def on_log(self, _: Any, state: Any, *__: Any, logs: dict[str, float], **___: Any) -> None:
                if "reward" in logs and state.is_world_process_zero:
                    tell(f"Step {state.global_step} of {course.steps}: reward {logs['reward']:.2f}")

        trainer.remove_callback(PrinterCallback)
        trainer.add_callback(Telling())
        done, checkpoint = _latest(Path(config.output_dir))
        if done > course.steps:
            raise BadInput(f"{course.out} has already taken {done} steps. Give --steps {done} or more.")
        trainer.train(resume_from_checkpoint=checkpoint)
        if trainer.is_world_process_zero():
            student.save(model, tokenizer, course.out)
        logs = [log for log in trainer.state.log_history if "reward" in log]
        return Trained(
            planner=course.out,
            model=course.model,
            reward="outcome" if reward.gamma is None else "evidence",
            gamma=reward.gamma,
            warmed_up=start != course.model,
            steps=[Step(**{k: v for k, v in log.items() if k in Step.model_fields and _known(v)}) for log in logs],
            caveats=self.caveats,
            report=course.out / "report.html",
        )


def _known(value: float | None) -> bool:
    return value is not None and not math.isnan(value)


def _latest(folder: Path) -> tuple[int, str | None]:
    """The newest whole checkpoint, and its step. The trainer's state is the last file written."""
    states = [file for file in folder.glob("checkpoint-*/trainer_state.json") if file.read_bytes().endswith(b"}\n")]
    return max(((int(file.parent.name.split("-")[1]), str(file.parent)) for file in states), default=(0, None))
