"""Carrying out a course: measure the start, warm up if need be, train, and save."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from accelerate import PartialState
from transformers import PrinterCallback, TrainerCallback

from graphs.answer import runnable
from vidence_core.errors import BadInput
from vidence_core.files import publish
from vidence_core.index.library import build_all
from vidence_core.models.runtime import placement, unload
from vidence_core.settings import TRAINED, Role, Settings

from ..agents import Agent
from ..datasets import QuestionSet
from ..dispatch import Crew
from ..evaluation import Evaluation
from ..journal import Journal, check_unchanged, claimed
from ..limits import Limits
from ..reports.training import training_report
from ..result import Result
from ..trial import Trial
from . import student
from .arguments import for_grpo
from .checkpoints import Checkpoint
from .outcome import Trained
from .plan import Course
from .reward import Reward
from .trainer import EpisodeTrainer
from .warming import warm_up

_WARM_UP_STEPS = 30
_LONGEST_WAIT = timedelta(days=1)  # The other processes wait while the first indexes and evaluates.


@dataclass
class Session:
    course: Course
    questions: QuestionSet
    settings: Settings
    crew: Crew
    tell: Callable[[str], None]

    def __post_init__(self) -> None:
        self.agent = Agent(harness=runnable(self.course.harness, trusted=False))
        self.processes = PartialState(cpu=placement(self.settings)[0] == "cpu", timeout=_LONGEST_WAIT)
        self.caveats: list[str] = []

    def run(self) -> Trained:
        course = self.course
        self._check()
        with claimed(course.out) if self.processes.is_main_process else nullcontext():
            saved = Checkpoint.latest(course.checkpoints)
            if saved and saved.step > course.steps:
                raise BadInput(f"{course.out} has already taken {saved.step} steps. Give --steps {saved.step} or more.")
            with self.processes.main_process_first():
                self._begin()
                build_all([item.index(self.settings) for item in self.questions.items], self.crew.indexing)
            start = self._start()
            reward = self._reward(start)
            if not saved or saved.step < course.steps:  # The trainer would take one step more.
                self._train(start, reward, saved)
            return self._finished(start, reward)

    def _check(self) -> None:
        course, count = self.course, self.processes.num_processes
        student.check_fit(course.model, course.rank, self.settings)
        if len(self.questions.items) < (needed := course.questions_a_step * count):
            raise BadInput(f"A step takes {needed} questions, more than {course.train} has. Lower --questions-a-step.")
        if count == 1 and self.processes.device.type == "cuda" and torch.cuda.device_count() > 1:
            raise BadInput("There are several GPUs. Use `accelerate launch`, or name one in CUDA_VISIBLE_DEVICES.")
        if self.settings.planner.base_url:
            self.caveats.append("To use the trained planner, also remove `planner.base_url` from your settings.")

    def _trial(self, planner: Role) -> Trial:
        role = planner.model_copy(update={"writes": self.course.writes})
        roles = {"planner": role, "judge": self.settings.judge_in_force}
        return Trial(self.settings.model_copy(update=roles), self.agent, support=False)

    def _begin(self) -> None:
        out, conditions = self.course.out, self._trial(Role(model=self.course.model)).conditions(self.questions.items)
        now = {"version": 1, **self.course.method, "conditions": conditions.model_dump(mode="json")}
        if (out / TRAINED).exists():
            check_unchanged(out, json.loads((out / TRAINED).read_bytes()), now)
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

    def _train(self, start: str, reward: Reward, saved: Checkpoint | None) -> None:
        course, tell = self.course, self.tell
        unload()  # The planners that were evaluated would otherwise stay in memory beside this one.
        model, tokenizer = student.load(start, course.rank, course.seed, self.settings)
        config, trial = for_grpo(course, self.settings), self._trial(Role(model=start))
        trainer = EpisodeTrainer(model, tokenizer, config, self.questions.items, trial, reward, self.crew.workers)

        class Telling(TrainerCallback):  # type: ignore[misc]
            def on_log(self, _: Any, state: Any, *__: Any, logs: dict[str, float | None], **___: Any) -> None:
                if (earned := logs.get("reward")) is not None and state.is_world_process_zero:
                    tell(f"Step {state.global_step} of {course.steps}: reward {earned:.2f}")

        trainer.remove_callback(PrinterCallback)
        trainer.add_callback(Telling())
        trainer.train(resume_from_checkpoint=str(saved.folder) if saved else None)
        self.processes.wait_for_everyone()

    def _finished(self, start: str, reward: Reward) -> Trained:
        course, saved = self.course, Checkpoint.latest(self.course.checkpoints)
        assert saved, "The trainer saves its last step."
        trained = Trained(
            planner=course.out,
            model=course.model,
            reward="outcome" if reward.gamma is None else "evidence",
            gamma=reward.gamma,
            warmed_up=start != course.model,
            steps=saved.steps(),
            caveats=self.caveats,
            report=course.out / "report.html",
        )
        if self.processes.is_main_process:
            saved.export(course.out)
            publish(course.out / "summary.json", trained.model_dump_json(indent=2).encode())
            publish(trained.report, training_report(trained).encode())
        return trained
