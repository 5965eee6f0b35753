"""An agent under fixed conditions, tried on one question at a time. This is what a worker is sent."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import vidence_core
from graphs.harness import Harness
from vidence_core import calibration
from vidence_core.errors import BadRequest, HarnessError, Refusal, Unusable
from vidence_core.files import sources
from vidence_core.index.store import content_hash, digest
from vidence_core.meter import metering
from vidence_core.settings import Settings

from .agents import Agent
from .datasets.item import Item, Label
from .journal import Conditions
from .judge import Judge
from .result import Result

_NO_BEARING: Any = dict.fromkeys(
    ("home", "cache", "cache_gigabytes", "roots", "mcp_token", "editor", "chroma_url"), True
) | {role: {"api_key", "base_url", "timeout", "retries"} for role in ("planner", "inspector", "judge")}


@dataclass(frozen=True)
class Trial:
    settings: Settings
    agent: Agent = field(default_factory=Agent)
    support: bool = True
    """Whether the judge reads each trace, for G_s and H_s."""
    proven: bool = False
    """Whether another harness has run under these settings, so that a bad request is this one's own."""

    def conditions(self, items: Sequence[Item]) -> Conditions:
        """The questions count by what they say, so their folder may move."""
        settings, inspector = self.settings, Path(vidence_core.__file__).with_name("inspector")
        said = sorted((item.id, item.video.stem, item.model_dump(exclude={"video", "subtitles"})) for item in items)
        roles = {"planner": settings.planner, "inspector": settings.inspector, "judge": settings.judge_in_force}
        return Conditions(
            questions=digest(said),
            agent=self.agent.label(settings),
            harness=(self.agent.harness or Harness.read()).hash if self.agent.searches else None,
            inspector=digest(sources(inspector), calibration.WEIGHTS),
            models={name: role.model for name, role in roles.items()},
            support=self.support,
            settings=settings.model_dump(mode="json", exclude=_NO_BEARING),
        )

    def result(self, item: Item) -> Result:
        """An outage is raised, since the question can be asked again. A permanent failure is an outcome."""
        host, judge = self.agent.host(item, self.settings), Judge(self.settings)
        found: dict[str, Any] = {}
        try:
            answer = found["answer"] = self.agent.answer(host, item)
            with metering() as spent:
                found["correct"] = judge.right(item, answer.given)
                with suppress(Refusal):
                    found["supported"] = judge.supports(answer) if self.support and item.task == "answer" else None
            judge.cost.add(spent)
        except (Refusal, Unusable) as error:
            found |= {"outcome": "refused" if isinstance(error, Refusal) else "unusable", "problem": str(error)}
        except BadRequest as error:
            if not self.proven:
                raise
            found |= {"outcome": "crashed", "crash": "crashed", "problem": str(error)}
        except HarnessError as error:
            found |= {"outcome": "crashed", "crash": error.kind, "problem": str(error)}
        return Result(
            **{name: getattr(item, name) for name in (*Label.model_fields, "video", "question")},
            video_hash=content_hash(item.video, self.settings.home),
            cost=found["answer"].cost if "answer" in found else host.ledger.cost,
            judging=judge.cost,
            **found,
        )
