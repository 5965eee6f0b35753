"""The public benchmarks' annotation files, as they are distributed. Each is known by the fields of its records."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from vidence_core.errors import BadInput
from vidence_core.question import question

from .item import Headline, Item, labelled_span
from .labels import spans_in, truth_among, truth_at
from .records import Row
from .shelf import Shelf


def _item(id_: object, text: str, options: list[Any], truth: str | None, **more: Any) -> Item:
    """Some published questions repeat an option or leave one blank. The rest are kept, once each."""
    distinct = [option for option in dict.fromkeys(map(str, options)) if option.strip()]
    task = more.pop("task", "unlabelled" if truth is None else "answer")
    return Item(id=str(id_), question=question(text, distinct), truth=truth, task=task, **more)


def _by_letter(letter: str | None, options: list[str]) -> str | None:
    return truth_at(ord(letter.strip().upper()) - ord("A"), options) if letter else None


def _lvbench(row: Row, shelf: Shelf) -> Iterator[Item]:
    for qa in row.fields.get("qa", [row.fields]):
        text, *options = (part.strip() for part in re.split(r"\n\s*\([A-Z]\)", qa["question"]))
        yield _item(
            qa["uid"],
            text,
            options,
            _by_letter(qa["answer"], options),
            video=shelf.video(f"{row.fields['key']}.mp4"),
            spans=spans_in(qa["time_reference"]),
            kinds=qa["question_type"],
            subsets=[row.fields["type"]],
        )


def _mlvu(row: Row, shelf: Shelf) -> Iterator[Item]:
    held, task = row.fields, row.file.stem
    options = [str(option) for option in held.get("candidates", [])]
    yield _item(
        held.get("question_id", f"{task}-{row.name}"),
        held["question"],
        options,
        truth_among(str(held["answer"]), options) if "answer" in held else None,
        video=shelf.video(f"{task}/{held['video']}"),
        kinds=[held["question_type"]],
        subsets=["multiple-choice" if options else "generation"],
    )


def _longvideobench(row: Row, shelf: Shelf) -> Iterator[Item]:
    held = row.fields
    options = held.get("candidates") or [held[f"option{n}"] for n in range(5) if held[f"option{n}"] != "N/A"]
    place = held.get("correct_choice", -1)
    yield _item(
        held["id"],
        held["question"],
        options,
        None if place == -1 else truth_at(place, options),
        video=shelf.video(held["video_path"]),
        subtitles=shelf.subtitles(held["subtitle_path"], held["starting_timestamp_for_subtitles"]),
        kinds=[held["question_category"]],
        subsets=[str(held["duration_group"])],
    )


def _videomme(row: Row, shelf: Shelf) -> Iterator[Item]:
    held = row.fields
    options = [re.sub(r"^[A-Z]\.\s*", "", option) for option in held["options"]]
    yield _item(
        held["question_id"],
        held["question"],
        options,
        _by_letter(held["answer"], options),
        video=shelf.video(f"{held['videoID']}.mp4"),
        subtitles=shelf.subtitles(f"{held['videoID']}.srt"),
        kinds=[held["task_type"]],
        subsets=[held["duration"]],
    )


def _egoschema(row: Row, shelf: Shelf) -> Iterator[Item]:
    held = row.fields
    options = [held[f"option {n}"] for n in range(5)]
    place = shelf.companion("subset_answers.json", dict[str, int]).get(held["q_uid"])
    yield _item(
        held["q_uid"],
        held["question"],
        options,
        None if place is None else truth_at(place, options),
        video=shelf.video(f"{held['q_uid']}.mp4"),
        subsets=[] if place is None else ["subset"],
    )


def _cgbench(row: Row, shelf: Shelf) -> Iterator[Item]:
    held = row.fields
    yield _item(
        held["qid"],
        held["question"],
        held["choices"],
        _by_letter(held["right_answer"], [str(choice) for choice in held["choices"]]),
        video=shelf.video(f"{held['video_uid']}.mp4"),
        subtitles=shelf.subtitles(f"{held['video_uid']}.srt"),
        spans=[labelled_span(*sorted(pair)) for pair in held["clue_intervals"]],
        kinds=[held["sub_category"]],
        subsets=[held["domain"]],
    )


class _Grounds(BaseModel):
    location: dict[str, list[tuple[float, float]]]


def _nextgqa(row: Row, shelf: Shelf) -> Iterator[Item]:
    held, video = row.fields, row.fields["video_id"]
    options = [held[f"a{n}"] for n in range(5)]
    grounds = shelf.companion(f"gsub_{row.file.stem}.json", dict[str, _Grounds]).get(video)
    pairs = grounds.location.get(held["qid"], []) if grounds else []
    yield _item(
        f"{video}_{held['qid']}",
        held["question"],
        options,
        truth_among(held["answer"], options),
        video=shelf.video(f"{shelf.companion('map_vid_vidorID.json', dict[str, str]).get(video, video)}.mp4"),
        spans=[labelled_span(max(0, min(pair)), max(pair)) for pair in pairs],
        kinds=[held["type"]],
    )


def _charades_sta(row: Row, shelf: Shelf) -> Iterator[Item]:
    match = re.fullmatch(r"(\S+)\s+([\d.]+)\s+([\d.]+)\s*##(.+)", row.fields["line"])
    if not match:
        raise BadInput("This is not `ID START END##sentence`. Correct the line.")
    video, *ends, sentence = match.groups()
    yield _item(
        f"{video}-{row.name}",
        f"When does this happen: {sentence}",
        [],
        None,
        task="grounding",
        video=shelf.video(f"{video}.mp4"),
        spans=[labelled_span(*sorted(map(float, ends)))],
    )


@dataclass(frozen=True)
class Benchmark:
    name: str
    marks: set[str]
    items: Callable[[Row, Shelf], Iterator[Item]]
    headline: Headline = "accuracy"


BENCHMARKS = (
    Benchmark("LVBench", {"key", "video_info"}, _lvbench),
    Benchmark("MLVU", {"video", "duration", "question_type"}, _mlvu, "kind_accuracy"),
    Benchmark("LongVideoBench", {"video_path", "duration_group"}, _longvideobench),
    Benchmark("Video-MME", {"videoID", "task_type"}, _videomme),
    Benchmark("EgoSchema", {"q_uid", "option 0"}, _egoschema),
    Benchmark("CG-Bench", {"video_uid", "clue_intervals"}, _cgbench),
    Benchmark("NExT-GQA", {"video_id", "qid", "a0"}, _nextgqa),
    Benchmark("Charades-STA", {"line"}, _charades_sta, "mean_iou"),
)


def benchmark_of(row: Row) -> Benchmark | None:
    if row.fields.keys() >= {"video", "options"}:  # A user's own record, with fields of a benchmark left in.
        return None
    return next((benchmark for benchmark in BENCHMARKS if benchmark.marks <= row.fields.keys()), None)
