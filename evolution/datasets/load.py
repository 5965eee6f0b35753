"""Reading a question set, and reporting all that is wrong with it at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from vidence_core.errors import BadInput, Problems, explain
from vidence_core.media.probe import probe
from vidence_core.media.subtitles import SubtitleFile
from vidence_core.roots import confined

from .benchmarks import Benchmark, benchmark_of
from .item import Item, QuestionSet, Task
from .own import own_item, own_stub
from .records import Row, rows_of
from .shelf import Shelf


@dataclass(frozen=True)
class Source:
    """A question file, or a folder of a benchmark's JSON files, and which of its questions to take."""

    path: Path
    videos: Path | None = None
    subsets: Sequence[str] = ()
    """A question must have each of these among its subsets or kinds."""
    skip_missing: bool = False
    without_answer: Task = "answer"
    roots: Sequence[Path] = ()
    """If any, no video or subtitles are read outside them."""


def load_questions(source: Source | Path) -> QuestionSet:
    source = Source(source) if isinstance(source, Path) else source
    if source.videos and not source.videos.is_dir():
        raise BadInput(f"{source.videos} is not a folder. Give the folder that holds the videos.")
    files = sorted(source.path.glob("*.json")) if source.path.is_dir() else [source.path]
    rows = [row for file in files for row in rows_of(file)]
    if not rows:
        raise BadInput(f"{source.path} holds no questions. Write one JSON object a line, or a CSV with a header.")
    benchmark = next((benchmark_of(row) for row in rows if row.fields), None)
    problems: list[tuple[Row, str]] = []
    every = list(_items(rows, benchmark, source, problems))
    chosen = [(row, item) for row, item in every if set(source.subsets) <= {*item.subsets, *item.kinds}]
    if not chosen and not problems:
        names = sorted({name for _, item in every for name in item.subsets + item.kinds}) or ["none"]
        raise BadInput(f"No question is in {' and '.join(source.subsets)}. The subsets are: {', '.join(names)}.")
    missing, fault_of = [], cache(_fault)
    for row, item in chosen:
        for path in (item.video, item.subtitles.path if item.subtitles else item.video) if source.roots else ():
            confined(str(path), source.roots)
        if fault := fault_of(item.video):
            missing.append(item)
            problems += [] if source.skip_missing else [(row, f"{fault} Or go on with --skip-missing.")]
        elif fault := fault_of(item.subtitles):
            problems.append((row, fault))
    if problems:
        problems.sort(key=lambda problem: (problem[0].file, problem[0].number))
        raise Problems([f"{row.where}: {cause}" for row, cause in problems])
    if len(missing) == len(chosen):
        raise BadInput(f"None of the videos can be read, such as {missing[0].video}. Give their folder with --videos.")
    items = [item for _, item in chosen if not fault_of(item.video)]
    if benchmark:
        return QuestionSet(benchmark.name, items, missing, benchmark.headline)
    grounding = all(item.task == "grounding" for item in items)
    return QuestionSet("own", items, missing, "mean_iou" if grounding else "accuracy")


def _items(
    rows: list[Row], benchmark: Benchmark | None, source: Source, problems: list[tuple[Row, str]]
) -> Iterator[tuple[Row, Item]]:
    folder = rows[0].file.absolute().parent
    shelf = Shelf(folder, source.videos)
    first_use: dict[str, Row] = {}
    for row in rows:
        items = []
        try:
            if row.problem:
                raise BadInput(row.problem)
            if benchmark:
                items = _published(benchmark, row, shelf)
            else:
                items = [own_item(row, source.videos or folder, source.without_answer)]
        except ValidationError as error:
            problems.append((row, f"{explain(error)}. Correct it."))
        except BadInput as error:
            problems.append((row, str(error)))
        if not items and not benchmark and (stub := own_stub(row, source.videos or folder)):
            items = [stub]
        for item in items:
            if item.id in first_use:
                cause = f"The id {item.id!r} is used twice, first on line {first_use[item.id].number}."
                problems.append((row, f"{cause} Give each question its own."))
            first_use.setdefault(item.id, row)
            yield row, item


def _published(benchmark: Benchmark, row: Row, shelf: Shelf) -> list[Item]:
    try:
        return list(benchmark.items(row, shelf))
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else error
        raise BadInput(f"This is not a record of {benchmark.name}: {cause}. Download the file again.") from None


def _fault(file: Path | SubtitleFile | None) -> str | None:
    try:
        if file:
            probe(file) if isinstance(file, Path) else file.lines()
    except BadInput as error:
        return str(error)
    return None
