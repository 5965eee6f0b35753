"""The all-in-one MCP server: every tool of the five, and those that answer and summarize."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from mcp_servers import asr, inspect, ocr, retrieval, sampling
from mcp_servers.launch import main
from mcp_servers.replies import IMAGE_BYTES, SKIPPED_LISTED, TEXT_BYTES, Page, Reply, paged
from mcp_servers.service import Call, End, Offset, Start, Tool, Video, VideoOrFolder
from vidence_core.answer import Answer, Citation
from vidence_core.chapters import Chapter
from vidence_core.contract import Record
from vidence_core.media.frame import grid, jpeg
from vidence_core.settings import Settings

from . import api, asking

_SHOWN = 9
_MOST_QUESTIONS = 10
Options = Annotated[list[str] | None, Field(description="Two or more, for a multiple-choice question.")]


class Answers(Record):
    answers: list[Answer]


class Chapters(Page):
    chapters: list[Chapter]


def ask_video(
    call: Call, video: VideoOrFolder, question: str, options: Options = None, start: Start = None, end: End = None
) -> Reply[Answer]:
    """Answer a question about a video or a folder in one call, with the video, times and frames that prove it. Start
    here for a question of fact. "verified" means that an inspector accepted the evidence. With "not_found",
    `best_guess` is unverified. A question about the whole gets an "overview"."""
    (answer,) = asking.each_answer(call.library(video, start, end), [question], options, progress=call.progress)
    times = [time for citation in answer.evidence for time in citation.frames][:_SHOWN]
    return Reply(_abridged(answer, TEXT_BYTES), _sheet(answer.video, times, 512, call.settings))


def ask_questions(
    call: Call,
    video: VideoOrFolder,
    questions: Annotated[list[str], Field(min_length=1, max_length=_MOST_QUESTIONS)],
    options: Options = None,
    start: Start = None,
    end: End = None,
) -> Reply[Answers]:
    """ask_video for several questions. The answers have shorter quotations, and no images."""
    answers = asking.each_answer(call.library(video, start, end), questions, options, progress=call.progress)
    room = TEXT_BYTES // 2 // len(questions)
    return Reply(Answers(answers=[_abridged(answer.model_copy(update={"trace": []}), room) for answer in answers]))


def summarize(
    call: Call,
    video: Video,
    start: Start = None,
    end: End = None,
    chapters: Annotated[int | None, Field(description="How many. By default, more for a longer video.")] = None,
    offset: Offset = 0,
) -> Reply[Chapters]:
    """Split a video into chapters, each with its times, a title and a frame. The frames come as one sheet."""
    settings = call.settings
    outline = api.summarize(call.path(video), start, end, chapters=chapters, settings=settings, progress=call.progress)
    held, rest = paged(outline.chapters, offset)
    times = [chapter.frame for chapter in held if chapter.frame is not None]
    return Reply(Chapters(chapters=held, next_offset=rest), _sheet(outline.video, times, 320, settings))


def _sheet(video: Path, times: list[float], size: int, settings: Settings) -> list[bytes]:
    return [jpeg(grid(api.frames(video, times, size=size, settings=settings)), IMAGE_BYTES)] if times else []


def _abridged(answer: Answer, most: int) -> Answer:
    """An answer that fits a reply: its trace has no prompts or results, and long quotations are cut."""

    def cut(citations: list[Citation]) -> list[Citation]:
        room = most // 4 // max(1, len(citations))
        return [
            c.model_copy(
                update={"speech": paged(c.speech, 0, room)[0], "screen_text": paged(c.screen_text, 0, room)[0]}
            )
            for c in citations
        ]

    actions = (step for step in answer.trace if not step.tool.startswith("planner"))
    trace = paged([step.model_copy(update={"result": None}) for step in actions], 0, most // 2)[0]
    cited = {"evidence": cut(answer.evidence), "closest": cut(answer.closest)}
    text = answer.answer and answer.answer[: most // 2] + " [cut]" * (len(answer.answer) > most // 2)
    return answer.model_copy(
        update={"answer": text, "trace": trace, "skipped": answer.skipped[:SKIPPED_LISTED], **cited}
    )


TOOLS: list[Tool] = [
    ask_video,
    ask_questions,
    summarize,
    *sampling.TOOLS,
    *ocr.TOOLS,
    *asr.TOOLS,
    *retrieval.TOOLS,
    *inspect.TOOLS,
]

if __name__ == "__main__":
    main("vidence.server")
