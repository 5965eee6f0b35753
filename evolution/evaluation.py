"""Running a question file. Each result is saved as it comes, so a run that is cut off loses at most one."""

from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import ValidationError

from graphs.answer import answer
from vidence_core.contract import Record
from vidence_core.errors import BadInput
from vidence_core.files import publish
from vidence_core.index.store import digest
from vidence_core.index.video import Progress, VideoIndex
from vidence_core.settings import Settings

from .datasets import Item, load_questions
from .metrics import Result, Summary, scored, summary

_NO_BEARING: Any = {"home": True, "roots": True, "mcp_token": True, "chroma_url": True} | {
    role: {"api_key", "base_url", "timeout", "retries"} for role in ("planner", "inspector")
}


class Conditions(Record):
    """What a run must keep to be resumed."""

    version: Literal[1] = 1
    questions: str
    settings: dict[str, Any]


def run(questions: Path, out: Path, settings: Settings, limit: int | None, progress: Progress) -> Summary:
    if limit is not None and limit < 1:
        raise BadInput(f"A limit of {limit} leaves no question. Give 1 or more.")
    every = load_questions(questions)
    items = every[:limit]
    indexes = {item.video: VideoIndex(item.video, settings) for item in items}
    conditions = Conditions(
        questions=digest(*(item.model_dump(exclude={"video"}) | {"video": item.video.name} for item in every)),
        settings=settings.model_dump(mode="json", exclude=_NO_BEARING),
    )
    if out.exists() and not out.is_dir():
        raise BadInput(f"{out} is a file. Give a folder for the run.")
    try:
        with FileLock(out / ".lock", timeout=0):
            results = _results(items, indexes, _resumed(out, conditions), out, progress)
            total = summary(results)
            publish(out / "summary.json", total.model_dump_json(indent=2).encode())
            return total
    except Timeout:
        raise BadInput(f"Another run is writing to {out}. Wait for it, or choose another folder.") from None


def _resumed(out: Path, conditions: Conditions) -> dict[str, Result]:
    """The results that the folder already holds."""
    recorded, lines = out / "run.json", out / "results.jsonl"
    if not any(path.exists() for path in (recorded, lines, out / "summary.json")):
        publish(recorded, conditions.model_dump_json(indent=2).encode())
    whole = lines.read_bytes().split(b"\n")[:-1] if lines.exists() else []  # A kill can leave half a last line.
    try:
        same = Conditions.model_validate_json(recorded.read_bytes()) == conditions
        results = [Result.model_validate_json(line) for line in whole]
    except (FileNotFoundError, ValidationError):
        raise BadInput(f"{out} holds results that this version did not write. Choose another folder.") from None
    if not same:
        raise BadInput(f"{out} holds a run with other questions or settings. Restore them, or choose another folder.")
    publish(lines, b"".join(line + b"\n" for line in whole))
    return {result.id: result for result in results}


def _results(
    items: list[Item], indexes: dict[Path, VideoIndex], done: dict[str, Result], out: Path, progress: Progress
) -> list[Result]:
    with (out / "results.jsonl").open("ab", buffering=0) as file:
        for place, item in enumerate(items):
            if item.id not in done:
                progress(place, len(items))
                done[item.id] = scored(item, answer(indexes[item.video], item.question))
                file.write(done[item.id].model_dump_json().encode() + b"\n")
    return [done[item.id] for item in items]
