"""Evidence: what the host fetches for the spans that were submitted."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from PIL.Image import Image

from ..answer import Citation
from ..contract import Channel, Line, Span, Verdict, View
from ..errors import BadInput
from ..index.passages import plain
from ..index.video import VideoIndex
from ..media.frame import Frame
from ..media.frames import check_count, frames_at
from ..media.probe import Facts
from ..models.chat import Prompt
from ..spans import clock, evenly, merged


@dataclass(frozen=True)
class Evidence:
    """One span, with its frames in time order and its words."""

    span: Span
    frames: list[Frame]
    speech: list[Line]
    screen_text: list[Line]

    @property
    def pixels(self) -> int:
        return sum(frame.image.width * frame.image.height for frame in self.frames)

    def citation(self) -> Citation:
        times = [frame.time for frame in self.frames]
        return Citation(**dict(self.span), frames=times, speech=self.speech, screen_text=self.screen_text)


@dataclass(frozen=True)
class Judgement:
    """The inspector's whole reply. Of this, a harness learns only what `contract.Verdict` holds."""

    sufficient: bool
    confidence: float
    feedback: str
    answer: str | None
    tokens: int
    calls: int = 1

    def verdict(self) -> Verdict:
        return Verdict(sufficient=self.sufficient, confidence=self.confidence, feedback=self.feedback)


def frame_times(view: View, facts: Facts) -> dict[Span, list[float]]:
    """The view's spans, in order and without overlap, each with the times to take from it."""
    spans = merged(facts.span(span.start, span.end) for span in view.spans)
    if view.times:
        check_count(len(view.times))
        if outside := [time for time in view.times if not any(s.start <= time <= s.end for s in spans)]:
            raise BadInput(f"{outside[0]:g} s is in none of the spans. Give times inside them.")
        return {span: sorted({time for time in view.times if span.start <= time <= span.end}) for span in spans}
    counts = dict.fromkeys(spans, 0)
    for _ in range(check_count(view.count)):  # One frame for every span, and the rest where they are sparsest.
        counts[max(spans, key=lambda span: (not counts[span], span.seconds / (counts[span] + 1)))] += 1
    return {span: evenly(span, count) for span, count in counts.items()}


def gather(index: VideoIndex, view: View, channels: Sequence[Channel]) -> list[Evidence]:
    facts, evidence = index.facts, []
    for span, times in frame_times(view, facts).items():
        frames = []
        if times and facts.width and "picture" in channels:
            taken = frames_at(facts, times, size=view.size, crop=view.crop, decoder=index.settings.decoder)
            frames = list({frame.time: frame for frame in taken}.values())
        speech = index.transcript(span) if "speech" in channels else []
        screen_text = index.screen_text(span) if "screen" in channels else []
        evidence.append(Evidence(span, frames, plain(speech), plain(screen_text)))
    return evidence


def times_taken(evidence: Sequence[Evidence]) -> list[float]:
    return [frame.time for piece in evidence for frame in piece.frames]


def shown(evidence: Sequence[Evidence]) -> Prompt:
    """Evidence as a prompt: grouped by span, with a time before each frame and line."""
    prompt: list[str | Image] = []
    for number, piece in enumerate(evidence, 1):
        prompt.append(f"Span {number}, from {clock(piece.span.start)} to {clock(piece.span.end)}\n")
        for frame in piece.frames:
            prompt += [f"Frame at {clock(frame.time)}:", frame.image]
        for title, lines in (("Speech", piece.speech), ("Text on screen", piece.screen_text)):
            if lines:
                quoted = (f"{clock(line.start)} {json.dumps(line.attributed, ensure_ascii=False)}" for line in lines)
                prompt.append(f"{title}:\n" + "\n".join(quoted) + "\n")
    return prompt
