"""Fit vidence_core/calibration.json on train questions with labelled spans.

    python benchmarks/calibrate.py search TRAIN.jsonl...
    python benchmarks/calibrate.py inspector TRAIN.jsonl... --looks looks.jsonl

Fit the search first, since it decides which looks the inspector gets. The questions of a smaller file weigh more.
Figures are printed for videos held out of the fit, one at a time.
"""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
import typer

from evolution.datasets import Item, load_questions
from evolution.judge import Judge
from graphs.answer import answer
from mcp_servers.episode.host import Host
from vidence_core import calibration
from vidence_core.calibration import Signals
from vidence_core.contract import CHANNELS, Span
from vidence_core.index.search import candidates
from vidence_core.index.video import VideoIndex
from vidence_core.index.words import terms
from vidence_core.inspector import embedded
from vidence_core.inspector.evidence import Evidence, Judgement
from vidence_core.inspector.witnesses import Witnesses
from vidence_core.question import Question
from vidence_core.settings import Settings, load_settings

app = typer.Typer()
QUOTATIONS = 4
SHRINK = 1.0
"""The pull of each standardised weight towards 0, in questions' worth of evidence."""


@dataclass(frozen=True)
class Example:
    """Rival rows of signals, of which those marked `right` should win. An empty row stands for "none of these"."""

    rows: list[Signals]
    right: list[bool]
    weight: float


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Softmax regression that puts as much probability as it can on the right rows."""
    examples = [example for example in examples if any(example.right)]
    names = list(dict.fromkeys(name for example in examples for row in example.rows for name in row))
    width = max(len(example.rows) for example in examples)
    values = torch.zeros(len(examples), width, len(names), dtype=torch.float64)
    present, right = (torch.full((len(examples), width), -torch.inf, dtype=torch.float64) for _ in range(2))
    for place, example in enumerate(examples):
        count = len(example.rows)
        values[place, :count] = torch.tensor([[row.get(name, 0.0) for name in names] for row in example.rows])
        present[place, :count], right[place, :count] = 0, torch.tensor(example.right).double().log()
    rows = [row for example in examples for row in example.rows]
    scale = torch.tensor([np.std([row[name] for row in rows if name in row]) for name in names])
    shares = torch.tensor([example.weight for example in examples], dtype=torch.float64)
    weights = torch.zeros(len(names), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = values @ weights
        surprise = (scores + present).logsumexp(1) - (scores + right).logsumexp(1)
        total = shares @ surprise + SHRINK * ((weights * scale) ** 2).sum() + 1e-3 * (weights**2).sum()
        total.backward()
        return total

    optimiser.step(loss)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def yes_or_no(signals: Signals, truth: bool, weight: float) -> Example:
    return Example([{"bias": 1.0, **signals}, {}], [truth, not truth], weight)


def weighted(files: list[Path]) -> list[tuple[Path, Item, float]]:
    sets = {file: load_questions(file).items for file in files}
    mean = np.mean([len(items) for items in sets.values()])
    return [(file, item, float(mean / len(items)) ** 0.5) for file, items in sets.items() for item in items]


def save(weights: dict[str, dict[str, float]]) -> None:
    calibration.FILE.write_text(json.dumps(calibration.WEIGHTS | weights, indent=2) + "\n")
    calibration.WEIGHTS.update(weights)


def quotations(index: VideoIndex) -> list[tuple[str, list[Span]]]:
    """Queries that quote the video, as people do who search for a name or a phrase, each with where it occurs."""
    whole, pick, queries = index.facts.span(), random.Random(0), []
    said, shown = index.transcript(whole), index.screen_text(whole)
    for lines in (said, shown):
        phrases = sorted({" ".join(line.text.split()[-3:]) for line in lines if len(line.text) > 8})
        for phrase in pick.sample(phrases, min(QUOTATIONS, len(phrases))):
            queries.append((phrase, [line for line in said + shown if terms(phrase) <= terms(line.text)]))
    return queries


def ranking(query: str, index: VideoIndex, spans: Sequence[Span], weight: float, quoted: bool = False) -> Example:
    found = candidates(query, [index], 5, CHANNELS)
    rows = [{f"{c.model}/{name}": value for name, value in {"bias": 1.0, **c.signals}.items()} for c in found]
    if quoted:
        right = [c.channel != "picture" and any(span.overlaps(c.entry) for span in spans) for c in found]
    else:
        right = [any(span.start <= c.entry.time <= span.end for span in spans) for c in found]
    return Example([*rows, {}], [*right, not any(right)], weight)


@app.command()
def search(files: list[Path]) -> None:
    settings, labelled = load_settings(), weighted(files)
    indexes = {item.video: VideoIndex(item.video, settings) for _, item, _ in labelled}
    examples: dict[Path, list[Example]] = {}
    for video, index in indexes.items():
        index.build()
        examples[video] = [ranking(phrase, index, spans, 1.0, quoted=True) for phrase, spans in quotations(index)]
    asked = [
        (file, item, ranking(item.question.text, indexes[item.video], item.spans, w)) for file, item, w in labelled
    ]
    for _, item, example in asked:
        examples[item.video].append(example)
    first: dict[Path, list[bool]] = {file: [] for file in files}
    for video in indexes:
        fitted = fit([example for other, held in examples.items() if other != video for example in held])
        for file, item, example in asked:
            if item.video == video and item.spans and not {"order", "count"} & {*item.kinds}:
                scores = [sum(fitted.get(name, 0) * value for name, value in row.items()) for row in example.rows[:-1]]
                first[file].append(example.right[int(np.argmax(scores))])
    for file, rights in first.items():
        print(f"{file}: the best moment is in the labelled span for {sum(rights)} of {len(rights)}")
    weights: dict[str, dict[str, float]] = {}
    for name, weight in fit([example for held in examples.values() for example in held]).items():
        model, signal = name.split("/")
        weights.setdefault(model, {})[signal] = weight
    save(weights)


def looks_of(item: Item, settings: Settings) -> list[dict[str, Any]]:
    """Every look of an episode that no verdict ends."""
    looks = []

    def record(settings: Settings, question: Question, evidence: Sequence[Evidence]) -> Judgement:
        witnesses = Witnesses(question, evidence, settings)
        spans = [piece.span.model_dump() for piece in evidence]
        look: dict[str, Any] = {"found": witnesses.found, "spans": spans, "frames": len(witnesses.images)}
        if question.options:
            looks.append(look | {"options": witnesses.weigh()})
        else:
            text, signals = witnesses.free_answer()
            looks.append(look | {"text": text, "free": signals, "right": Judge(settings).right(item, text)})
        return Judgement(False, 0, "", None, 0)

    index = VideoIndex(item.video, settings)
    answer(Host(index, item.question, record))
    return looks


def found_in(look: dict[str, Any]) -> float:
    return calibration.chance(calibration.weigh("inspector.found", look["found"]))


@dataclass(frozen=True)
class Episode:
    file: Path
    item: Item
    weight: float
    looks: list[dict[str, Any]]

    def on_span(self, look: dict[str, Any]) -> bool:
        return any(Span(**span).overlaps(labelled) for span in look["spans"] for labelled in self.item.spans)

    def choice(self, look: dict[str, Any]) -> tuple[bool, Signals]:
        if "free" in look:
            return look["right"], embedded.both(found_in(look), embedded.free_chance(look["free"]))
        place, true = embedded.likeliest(look["options"])
        return self.item.question.options[place] == self.item.truth, embedded.both(found_in(look), true)

    def verdicts(self) -> list[tuple[float, bool, int]]:
        """The confidence, rightness and frames of each look, under the weights in force."""
        choices = [(*self.choice(look), look["frames"]) for look in self.looks]
        return [(calibration.chance(calibration.weigh("inspector.right", s)), right, n) for right, s, n in choices]


def fit_inspector(episodes: Sequence[Episode], keep: Callable[[dict[str, dict[str, float]]], None]) -> None:
    looks = [(episode, look) for episode in episodes for look in episode.looks if "options" in look]
    options = [
        Example(look["options"], [option == e.item.truth for option in e.item.question.options], e.weight)
        for e, look in looks
        if e.on_span(look) and len(e.item.spans) == 1
    ]
    found = [yes_or_no(look["found"], e.on_span(look), e.weight) for e, look in looks]
    keep({"inspector.option": fit(options), "inspector.found": fit(found)})
    free = [(e, look) for e in episodes for look in e.looks if look.get("text") and e.on_span(look)]
    keep({"inspector.free": fit([yes_or_no(look["free"], look["right"], e.weight) for e, look in free])})
    choices = [(e, look, *e.choice(look)) for e, look in looks]
    keep({"inspector.right": fit([yes_or_no(s, right and e.on_span(look), e.weight) for e, look, right, s in choices])})


def outcome(verdicts: list[tuple[float, bool, int]], enough: float) -> tuple[bool, bool, int]:
    """Whether an episode ends verified, whether its answer or best guess is right, and its frames."""
    frames = 0
    for confidence, right, count in verdicts:
        frames += count
        if confidence >= enough:
            return True, right, frames
    return False, max(verdicts, default=(0, False))[1], frames


@app.command()
def inspector(files: list[Path], looks: Annotated[Path, typer.Option(help="Kept, so that a rerun goes on.")]) -> None:
    settings = load_settings()
    done = dict(map(json.loads, looks.read_text().splitlines())) if looks.exists() else {}
    episodes = []
    for file, given, weight in weighted(files):
        for item in (given, given.model_copy(update={"question": Question(text=given.question.text)})):
            if (key := f"{item.video.name} {item.id} {len(item.question.options)}") not in done:
                done[key] = looks_of(item, settings)
                with looks.open("a") as lines:
                    print(json.dumps([key, done[key]]), file=lines)
            episodes.append(Episode(file, item, weight, done[key]))
    held_out = []
    for video in dict.fromkeys(episode.item.video for episode in episodes):
        fit_inspector([e for e in episodes if e.item.video != video], calibration.WEIGHTS.update)
        held_out += [(e, e.verdicts()) for e in episodes if e.item.video == video]
    fit_inspector(episodes, save)
    for file, free in product(files, (False, True)):
        print(file, "with no options" if free else "with options")
        print("enough  accuracy  verified accuracy  precision  abstention  frames")
        asked = [
            (e.item, verdicts) for e, verdicts in held_out if e.file == file and free != bool(e.item.question.options)
        ]
        known = np.array([item.truth is not None for item, _ in asked])
        for enough in np.arange(0.3, 0.95, 0.05):
            verified, right, frames = np.array([outcome(verdicts, enough) for _, verdicts in asked]).T
            shares = right[known], (right * verified)[known], right[verified > 0], 1 - verified[~known], frames
            print("{:6.2f}  {:8.2f}  {:17.2f}  {:9.2f}  {:10.2f}  {:6.1f}".format(enough, *map(np.mean, shares)))


if __name__ == "__main__":
    app()
