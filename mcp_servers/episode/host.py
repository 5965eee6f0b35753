"""The host's side of each episode tool. It holds the video, the models and the verdicts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

from vidence_core import contract
from vidence_core.answer import AgentName, Step
from vidence_core.contract import Box, Channel, Line, Record, Span, View
from vidence_core.errors import BadInput
from vidence_core.index import extract
from vidence_core.index.caption_filter import fits
from vidence_core.index.passages import plain
from vidence_core.index.video import VideoIndex
from vidence_core.inspector import look
from vidence_core.inspector.evidence import Evidence, Judgement, frame_times, gather, shown, times_taken
from vidence_core.meter import metering
from vidence_core.models.chat import Chat
from vidence_core.models.roles import planner_model, vision_model
from vidence_core.paging import page
from vidence_core.question import Question
from vidence_core.settings import Settings

from .ledger import Ledger, Look
from .narrator import Narrator

Inspector = Callable[[Settings, Question, Sequence[Evidence]], Judgement]
_READING_CHARACTERS = 6000
_EMBEDDED_CHARACTERS = 24_000  # About what its context holds.
_CROP_PIXELS = 32


class Host:
    agent: AgentName = "sealed"

    def __init__(
        self, index: VideoIndex, question: Question, inspector: Inspector = look.inspect, planner: Chat | None = None
    ):
        """`planner` stands in for the model that the settings name."""
        self._stand_in, self._narrator = planner, Narrator(index.facts.video)
        self.index, self.question, self.inspector, self.settings = index, question, inspector, index.settings
        most = self.settings.frames_per_look
        self.ledger = Ledger(budget=self.settings.budget.model_copy(update={"frames_per_look": most}))
        self.failure: Exception | None = None
        self.busy = 0.0
        """The seconds that serving has taken on the clock."""
        self._turn = Lock()  # Calls made at once must not each spend the same budget.
        self._accessed: list[Span] = []
        self._frames: list[float] = []
        self._tools: dict[type[contract.Request[Any]], Callable[[Any], Record]] = {
            contract.Write: self._write,
            contract.Choose: self._choose,
            contract.Retrieve: self._retrieve,
            contract.ReadSpeech: self._read_speech,
            contract.ReadScreen: self._read_screen,
            contract.Describe: self._describe,
            contract.Submit: self._submit,
        }

    @property
    def _planner(self) -> Chat:
        return self._stand_in or planner_model(self.settings)

    @property
    def serving(self) -> bool:
        return self._turn.locked()

    @property
    def requests(self) -> list[type[contract.Request[Any]]]:
        return [contract.GetBrief, *self._tools]

    def call(self, request: contract.Request[Any]) -> Record:
        """Serve and record one request. BadInput is a refusal; any other error ends the episode as a failure."""
        with self._turn:
            if isinstance(request, contract.GetBrief):
                return self._brief()
            if self.failure or self._too_late(request):
                raise BadInput("The episode is over.")
            self.ledger.steps += not isinstance(request, contract.Write | contract.Choose | contract.Conclude)
            self._accessed, self._frames = [], []
            step: dict[str, Any] = {"arguments": request.model_dump(mode="json", exclude_defaults=True)}
            try:
                with metering() as spent:
                    self._narrator.asked(request)
                    reply = self._tools[type(request)](request)
                    self._narrator.replied(reply)
                step["result"] = reply.model_dump(mode="json", exclude_none=True)
                return reply
            except BadInput as refusal:
                step["refused"] = str(refusal)
                raise
            except Exception as failure:
                self.failure, step["refused"] = failure, str(failure)
                raise BadInput("The episode is over.") from failure
            finally:
                self.busy += spent.elapsed
                self.ledger.cost.add(spent)
                step |= {"accessed": self._accessed, "frames": self._frames, "seconds": round(spent.seconds, 3)}
                self.ledger.trace.append(Step(tool=request.tool, **step))

    def _too_late(self, request: contract.Request[Any]) -> bool:
        return bool(self.ledger.stopped)

    def _brief(self) -> contract.Brief:
        ledger = self.ledger
        return contract.Brief(
            question=self.question.text,
            options=self.question.options,
            duration=self.index.span.end,
            start=self.index.span.start,
            planner="writes" if self.settings.planner_writes else "chooses",
            captions=self.settings.captions != "off",
            coupled=self.agent == "coupled",
            budget=ledger.budget,
            steps_left=0 if self.failure or ledger.stopped else ledger.budget.steps - ledger.steps,
            looks_left=ledger.budget.looks - len(ledger.looks),
            frames_left=ledger.budget.frames - ledger.cost.frames,
        )

    def _write(self, request: contract.Write) -> contract.Text:
        self._allow_planning(request.system + request.prompt)
        reply = self._planner.write([request.prompt], system=request.system)
        self.ledger.charge(reply.tokens)
        return contract.Text(text=reply.text)

    def _choose(self, request: contract.Choose) -> contract.Choice:
        self._allow_planning(request.prompt + "".join(request.choices))
        reply = self._planner.choose([request.prompt], request.choices)
        self.ledger.charge(reply.tokens)
        return contract.Choice(probabilities=reply.probabilities)

    def _allow_planning(self, text: str) -> None:
        if not (self.settings.planner.base_url or self.settings.planner_writes) and len(text) > _EMBEDDED_CHARACTERS:
            raise BadInput(f"The embedded planner reads {_EMBEDDED_CHARACTERS:,} characters at most. Say less.")
        self.ledger.allow_call(text)

    def _allow_seeing(self) -> None:
        if not self.index.facts.width:
            raise BadInput("This file has only sound. Read its transcript.")

    def _allow_crop(self, crop: Box | None) -> None:
        width, height = self.index.facts.width, self.index.facts.height
        if crop and width and min((crop.right - crop.left) * width, (crop.bottom - crop.top) * height) < _CROP_PIXELS:
            raise BadInput(f"That crop is under {_CROP_PIXELS} pixels across. Widen it.")

    def _retrieve(self, request: contract.Retrieve) -> contract.Hits:
        from vidence_core.index.search import search

        if request.caption_filter and self.settings.captions == "off":
            raise BadInput("Captions are off, so there is no caption filter. Search without it.")
        hits = []
        for query in request.queries:
            found = search(query, [self.index], request.top, request.channels)
            if request.caption_filter:
                found = [hit for hit in found if fits(query, hit, self.index, self._caption, self._weigh)]
            hits += [contract.Hit(**hit.model_dump(exclude={"video"})) for hit in found]
        return contract.Hits(hits=hits)

    def _caption(self, span: Span) -> str:
        view = View(spans=[span], count=extract.CAPTION_FRAMES, size=extract.CAPTION_SIZE)
        return self._describe(contract.Describe(view=view, prompt=extract.CAPTION_PROMPT)).text

    def _weigh(self, prompt: str, choices: list[str]) -> list[float]:
        return self._choose(contract.Choose(prompt=prompt, choices=choices)).probabilities

    def _read_speech(self, request: contract.ReadSpeech) -> contract.Lines:
        span = self.index.within(request.span)
        return self._reading(span, plain(self.index.transcript(span)))

    def _read_screen(self, request: contract.ReadScreen) -> contract.Lines:
        span = self.index.within(request.span)
        if not (request.times or request.crop):
            return self._reading(span, plain(self.index.screen_text(span)))
        self._allow_seeing()
        self._allow_crop(request.crop)
        (times,) = frame_times(View(spans=[span], count=1, times=request.times), self.index.facts).values()
        self.ledger.allow_fresh_ocr(len(times))
        with self._reading_the_file():
            lines = extract.read_frames(self.index.facts, times, request.crop, self.settings)
        self.ledger.cost.fresh_ocr_frames += len(times)
        return self._reading(span, lines)

    def _reading(self, span: Span, lines: list[Line]) -> contract.Lines:
        held, more_from = page(lines, span.start, _READING_CHARACTERS)
        self._accessed.append(Span(start=span.start, end=more_from or span.end))
        return contract.Lines(lines=held, more_from=more_from)

    def _describe(self, request: contract.Describe) -> contract.Text:
        self._allow_seeing()
        evidence = self._evidence(self._in_range(request.view), ["picture"], request.prompt)
        reply = vision_model(self.settings).write([*shown(evidence), request.prompt], max_tokens=64)
        self._charge(evidence, reply.tokens)
        return contract.Text(text=reply.text)

    def _submit(self, request: contract.Submit) -> contract.Verdict:
        view = self._in_range(request.view)
        self.ledger.allow_look(list(frame_times(view, self.index.facts)))
        allowed = self.settings.evidence_channels
        evidence = self._evidence(view, [c for c in request.channels if c in allowed], self.question.text)
        judged = self.inspector(self.settings, self.question, evidence)
        self._charge(evidence, judged.tokens, judged.calls)
        cited = [piece.citation() for piece in evidence]
        self.ledger.looks.append(
            Look(sufficient=judged.sufficient, confidence=judged.confidence, answer=judged.answer, evidence=cited)
        )
        return judged.verdict()

    def _in_range(self, view: View) -> View:
        return view.model_copy(update={"spans": list(map(self.index.within, view.spans))})

    def _evidence(self, view: View, channels: Sequence[Channel], asked: str) -> list[Evidence]:
        self._allow_crop(view.crop)
        times = frame_times(view, self.index.facts)
        self.ledger.allow_view(list(times), sum(map(len, times.values())) if "picture" in channels else 0)
        with self._reading_the_file():
            evidence = gather(self.index, view, channels)
        words = "".join(piece for piece in shown(evidence) if isinstance(piece, str))
        self.ledger.allow_call(words + asked, sum(piece.pixels for piece in evidence))
        return evidence

    @contextmanager
    def _reading_the_file(self) -> Iterator[None]:
        """The request has been checked, so bad input here is the user's, and must not pass for `not_found`."""
        try:
            yield
        except BadInput as failure:
            self.failure = failure
            raise

    def _charge(self, evidence: list[Evidence], tokens: int, calls: int = 1) -> None:
        times = times_taken(evidence)
        self.ledger.charge(tokens, frames=len(times), pixels=sum(piece.pixels for piece in evidence), calls=calls)
        self._accessed += [piece.span for piece in evidence]
        self._frames += times
