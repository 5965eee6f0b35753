"""The all-in-one MCP server: every tool of the five, and `ask_video`."""

from typing import Annotated

from pydantic import Field

from mcp_servers import asr, inspect, ocr, retrieval, sampling
from mcp_servers.launch import main
from mcp_servers.replies import IMAGE_BYTES, TEXT_BYTES, Reply, paged
from mcp_servers.service import Call, Tool, Video
from vidence_core.answer import Answer, Citation
from vidence_core.media.frame import grid, jpeg

from . import api

_SHOWN = 9


def ask_video(
    call: Call,
    video: Video,
    question: str,
    options: Annotated[list[str] | None, Field(description="Two or more, for a multiple-choice question.")] = None,
) -> Reply[Answer]:
    """Answer a question about a video in one call, with the times and frames that prove it. Start here for a question
    of fact. "verified" means that an inspector accepted the evidence. With "not_found", `best_guess` is unverified."""
    answer = api.ask(call.path(video), question, options, settings=call.settings, progress=call.progress)
    times = [time for citation in answer.evidence for time in citation.frames][:_SHOWN]
    sheets = [grid(api.frames(answer.video, times, size=512, settings=call.settings))] if times else []
    return Reply(_abridged(answer), [jpeg(sheet, IMAGE_BYTES) for sheet in sheets])


def _abridged(answer: Answer) -> Answer:
    """An answer that fits a reply: its trace has no prompts or results, and long quotations are cut."""

    def cut(citations: list[Citation]) -> list[Citation]:
        room = TEXT_BYTES // 4 // max(1, len(citations))
        return [
            c.model_copy(
                update={"speech": paged(c.speech, 0, room)[0], "screen_text": paged(c.screen_text, 0, room)[0]}
            )
            for c in citations
        ]

    actions = (step for step in answer.trace if not step.tool.startswith("planner"))
    trace = paged([step.model_copy(update={"result": None}) for step in actions], 0, TEXT_BYTES // 2)[0]
    return answer.model_copy(update={"trace": trace, "evidence": cut(answer.evidence), "closest": cut(answer.closest)})


TOOLS: list[Tool] = [ask_video, *sampling.TOOLS, *ocr.TOOLS, *asr.TOOLS, *retrieval.TOOLS, *inspect.TOOLS]

if __name__ == "__main__":
    main("vidence.server")
