"""One round's work: what an editor may do to the draft, and what it must do before the gate."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, RLock

from graphs.harness import MAX_CHARACTERS, Harness
from vidence_core.answer import total
from vidence_core.errors import BadInput, BadRequest, Refusal, Unusable
from vidence_core.investigation import Attempt, Change, Diagnosis, Observation, Overview

from ..datasets import Item
from ..evolving.archive import Draft
from ..evolving.leaks import leak
from ..evolving.session import Session
from ..evolving.splits import sampled
from ..gate import objection, totals
from ..result import Result
from .queries import Query, observe

TRIES = 4
QUERIES = 24
_DIFF_CHARACTERS = 1500


class Bench:
    def __init__(self, session: Session, draft: Draft):
        self.session, self.draft, self.parent = session, draft, session.archive.harness(draft.parent)
        self.items = sampled(session.splits["train"], session.plan, draft.round)
        self.before = session.results(self.parent, "train", self.items)
        self.closed, self._turn = Event(), RLock()
        self._last_tried = draft.attempts[-1].harness if draft.attempts else ""
        self.failure: Exception | None = None
        """What has stopped the whole run, such as a limit or a model that will not load."""

    @property
    def done(self) -> bool:
        """Whether the round has ended in order, so that another may follow."""
        return self.draft.ended and not self.failure

    @contextmanager
    def working(self) -> Iterator[None]:
        """One thing at a time, and the draft is kept after each."""
        with self._turn:
            if self.closed.is_set():
                raise BadInput(
                    f"The run has stopped: {self.failure}"
                    if self.failure
                    else "This round has ended. Call `overview` for the next."
                )
            try:
                yield
            except BadInput, BadRequest, Refusal, Unusable:
                raise
            except Exception as failure:
                self.failure = failure
                raise
            finally:
                self.session.archive.keep(self.draft)
                if self.draft.ended or self.failure:
                    self.closed.set()

    def overview(self) -> Overview:
        session, draft, archive = self.session, self.draft, self.session.archive
        history = [held.past() for held in archive.rounds]
        return Overview(
            round=draft.round,
            rounds=session.plan.rounds,
            parent=draft.parent,
            incumbent=archive.accepted[-1],
            rule=str(session.plan.rule),
            unit=session.plan.rule.cost,
            planner="writes" if session.settings.planner_writes else "chooses",
            budget=session.settings.budget,
            investigation=session.plan.investigation,
            train=totals(session.marks(self.before)),
            gate=totals(session.gate_marks(archive.accepted[-1])),
            files=sorted(draft.files),
            tries_left=TRIES - len(draft.attempts),
            queries_left=QUERIES - len(draft.observations) if session.plan.investigation else 0,
            history=[past.model_copy(update={"diff": past.diff[:_DIFF_CHARACTERS]}) for past in history],
        )

    def item(self, id_: str) -> Item:
        if item := next((item for item in self.items if item.id == id_), None):
            return item
        raise BadInput(f"{id_!r} is not among this round's train questions. See `list_failures`.")

    def result(self, id_: str, *, tried: bool = False) -> Result:
        held = self.session.scorer.held(f"train-{self._last_tried if tried else self.parent.hash}")
        if self.item(id_).id in held:
            return held[id_]
        raise BadInput("The last try did not reach that question. Call `try_candidate`.")

    def investigate(self, id_: str, query: Query) -> Observation:
        session, draft = self.session, self.draft
        if not session.plan.investigation:
            raise BadInput("This run has no investigation. Work from the traces.")
        if len(draft.observations) >= QUERIES:
            raise BadInput(f"A round has {QUERIES} queries. Give your diagnosis.")
        asked = len(draft.observations) + 1, query, self.item(id_), self.result(id_), session.trial(self.parent)
        observation, cost = session.scorer.patiently(lambda: observe(*asked))
        draft.observations.append(observation)
        draft.investigating = total([draft.investigating, cost])
        return observation

    def diagnose(self, diagnosis: Diagnosis) -> None:
        if unknown := set(diagnosis.observations) - {held.number for held in self.draft.observations}:
            raise BadInput(f"There is no observation {min(unknown)}. Cite the numbers that `investigate` gave.")
        if self.session.plan.investigation and diagnosis.finding != "unresolved" and not diagnosis.observations:
            raise BadInput("A finding cites its observations. Investigate first, or call it `unresolved`.")
        self.draft.diagnosis = diagnosis

    def read(self, path: str) -> str:
        if path not in self.draft.files:
            raise BadInput(f"There is no file {path!r}. The files are {', '.join(sorted(self.draft.files))}.")
        return self.draft.files[path]

    def write(self, path: str, text: str | None) -> None:
        if not re.fullmatch(r"(?:[a-z_][a-z\d_]{0,59}/){0,4}[a-z_][a-z\d_]{0,59}\.py", path):
            raise BadInput(f"{path!r} is not a module's path. Name it as in `tools.py` or `search/rank.py`.")
        files = {name: held for name, held in self.draft.files.items() if name != path}
        files |= {} if text is None else {path: re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))}
        if "graph.py" not in files or sum(map(len, files.values())) > MAX_CHARACTERS:
            raise BadInput(f"A harness keeps its graph.py, and has at most {MAX_CHARACTERS:,} characters.")
        self.draft.files = files

    def attempt(self) -> Attempt:
        """The draft on the round's train questions. To repeat an earlier try is free."""
        candidate = Harness(self.draft.files)
        self._last_tried = candidate.hash
        if known := next((held for held in self.draft.attempts if held.harness == candidate.hash), None):
            return known
        if candidate.hash == self.parent.hash:
            raise BadInput("The candidate is still its parent. Edit it first.")
        if len(self.draft.attempts) >= TRIES:
            raise BadInput(f"A round has {TRIES} tries. Submit, go back to a version that ran, or give up.")
        self.draft.attempts.append(attempt := self._tried(candidate))
        return attempt

    def submit(self, summary: str) -> None:
        if not self.draft.diagnosis:
            raise BadInput("Give your diagnosis first, with `diagnose`.")
        candidate = Harness(self.draft.files)
        known = any(held.harness == candidate.hash for held in self.draft.attempts)
        if candidate.hash != self.parent.hash and not known and len(self.draft.attempts) >= TRIES:
            return self.end(summary, self._tried(candidate).problem)
        problem = self.attempt().problem
        if problem and len(self.draft.attempts) < TRIES:
            raise BadInput(f"{problem}\nRepair it, and submit again.")
        return self.end(summary, problem)

    def end(self, summary: str, failure: str | None) -> None:
        self.draft.summary, self.draft.failure, self.draft.ended = summary, failure, True

    def _tried(self, candidate: Harness) -> Attempt:
        session = self.session
        problem = candidate.syntax_error() or leak(candidate, session.first, session.given["train"])
        gated = (held for held in session.archive.rounds if held.outcome != "failed")
        if twin := next((held for held in gated if held.harness == candidate.hash), None):
            problem = problem or f"It is the candidate of round {twin.round} again."
        if problem:
            return Attempt(harness=candidate.hash, problem=problem)
        after = session.results(candidate, "train", self.items, lambda held: any(r.crash for r in held.values()))
        if crashed := next((r for r in session.held(candidate, "train").values() if r.crash), None):
            return Attempt(harness=candidate.hash, problem=f"On {crashed.id}: {crashed.problem}")
        told = [(a.id, self._told(a), self._told(b)) for a, b in zip(self.before, after, strict=True)]
        return Attempt(
            harness=candidate.hash,
            parent=totals(session.marks(self.before)),
            candidate=totals(session.marks(after)),
            changes=[Change(id=id_, before=a, after=b) for id_, a, b in told if a != b],
            passes=not objection(session.plan.rule, [session.marks(self.before)], session.marks(after)),
        )

    def _told(self, result: Result) -> str:
        unit = self.session.plan.rule.cost
        verdict = f"{'right' if result.right else 'wrong'} {'verdict' if result.verified else 'guess'}"
        return (
            f"{'abstained' if result.unanswerable and result.right else verdict}, {getattr(result.cost, unit):g} {unit}"
        )
