"""What a run comes to: its figures, and how much of the question set they cover."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from vidence_core.answer import Cost, total

from .datasets.item import Headline, QuestionSet
from .journal import Conditions
from .metrics import Figures, figures, grouped
from .result import Result


class Summary(Figures):
    version: Literal[2] = 2
    format: str
    headline: Headline = Field(description="The figure by which this question set is scored.")
    agent: str
    harness: str | None
    models: dict[str, str]
    pending: int = Field(description="Questions with no result yet, which no figure counts.")
    stopped: str | None = Field(description="Why, if any are pending.")
    missing: int = Field(description="Questions that were skipped because their video is gone.")
    missing_videos: list[str]
    coverage: float = Field(description="The share of all those questions that have a result.")
    total: Cost = Field(description="Of the answers. `index_frames` counts each video once.")
    judging: Cost
    by_kind: dict[str, Figures]
    by_subset: dict[str, Figures]

    @property
    def caveats(self) -> list[str]:
        """What the figures leave out, or count as not right for want of an answer."""
        counted = {
            f"Not run, because {self.stopped}. Repeat the command to go on": self.pending,
            f"Skipped, as {len(self.missing_videos)} videos are missing": self.missing,
            "Refused by a model's service, and counted as not right": self.outcomes["refused"],
            "Given no usable reply, and counted as not right": self.outcomes["unusable"],
            "Ended by a failure of the harness, and counted as not right": self.outcomes["crashed"],
        }
        covered = [f"The figures cover {self.coverage:.1%} of the questions."] if self.coverage < 1 else []
        return covered + [f"{what}: {count}." for what, count in counted.items() if count]


def summary(results: Sequence[Result], questions: QuestionSet, conditions: Conditions, stopped: str | None) -> Summary:
    pending = len(questions.items) - len(results)
    index_frames = sum({r.video_hash: r.cost.index_frames for r in results if r.cost.index_frames}.values())
    return Summary(
        **dict(figures(results)),
        format=questions.format,
        headline=questions.headline,
        agent=conditions.agent,
        harness=conditions.harness,
        models=conditions.models,
        pending=pending,
        stopped=stopped if pending else None,
        missing=len(questions.missing),
        missing_videos=sorted({item.video.name for item in questions.missing}),
        coverage=len(results) / (len(questions.items) + len(questions.missing)),
        total=total(result.cost for result in results).model_copy(update={"index_frames": index_frames}),
        judging=total(result.judging for result in results),
        by_kind={name: figures(group) for name, group in grouped(results, "kinds").items()},
        by_subset={name: figures(group) for name, group in grouped(results, "subsets").items()},
    )
