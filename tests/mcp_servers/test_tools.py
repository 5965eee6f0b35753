"""The tools, as an MCP client sees them."""

import asyncio
import base64
import io
import json
import threading
import time

import numpy as np
import pytest
from mcp import Client
from PIL import Image

import vidence
from mcp_servers import jobs
from mcp_servers.service import server
from tests.support import clips
from vidence.server import TOOLS

YES = {"answer": "hail", "sufficient": True, "confidence": 0.9}


@pytest.fixture
def connect(scripted, tmp_path):
    def connected(patience=45):
        built = server("vidence", TOOLS, scripted(roots=[tmp_path]), patience)

        def call(tool, **arguments):
            async def session():
                async with Client(built) as client:
                    return await client.call_tool(tool, arguments)

            return asyncio.run(session())

        return call

    return connected


@pytest.fixture
def call(connect):
    return connect()


def images(reply):
    return [Image.open(io.BytesIO(base64.b64decode(block.data))) for block in reply.content if block.type == "image"]


def pages(call, tool, **arguments):
    offset = 0
    while offset is not None:
        reply = call(tool, offset=offset, **arguments)
        assert len(reply.model_dump_json()) < 1_000_000
        assert len(reply.content[0].text) < 20_000
        yield reply
        offset = reply.structured_content["next_offset"]


def test_frames_come_as_images_with_their_times(call, clip):
    reply = call("sample_frames", video="clip.mp4", at=[1.25, "0:03"])
    assert reply.structured_content["frames"] == [{"time": 1.2}, {"time": 3.0}]
    assert list(map(clips.number_in, images(reply))) == [12, 30]
    assert len(images(call("sample_frames", video=str(clip), count=9, grid=True))) == 1


def test_heavy_frames_and_long_transcripts_come_in_pages_that_lose_nothing(call, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (480, 640, 3), np.uint8)
    video = clips.write(tmp_path / "noise.mp4", list(range(20)), draw=lambda _: noise, fps=1)
    video.with_suffix(".srt").write_text("".join(f"00:00:01,{n:03} --> 00:00:02,000\nline {n}\n\n" for n in range(900)))
    replies = list(pages(call, "sample_frames", video="noise.mp4", at=list(range(20))))
    assert [frame["time"] for reply in replies for frame in reply.structured_content["frames"]] == list(range(20))
    assert sum(len(images(reply)) for reply in replies) == 20
    read = [
        line["text"]
        for reply in pages(call, "transcribe", video="noise.mp4")
        for line in reply.structured_content["lines"]
    ]
    assert read == [f"line {n}" for n in range(900)]


def test_the_reading_and_search_tools_work_on_a_talk(call, talk_copy):
    assert [video["video"] for video in call("list_videos").structured_content["videos"]] == [str(talk_copy)]
    assert call("index_video", video=".").structured_content["videos"][0]["reused"]
    (hit,) = call("visual_retrieve", video="copy.mp4", query="GULL-4827", top=1).structured_content["hits"]
    lines = call("read_text", video="copy.mp4", at=hit["time"], crop=[0, 0.5, 1, 1]).structured_content["lines"]
    assert [line["text"] for line in lines] == ["Booking code: GULL-4827"]


def test_a_folder_can_be_asked_located_in_and_summarized(call, talk_copy, planner, inspector):
    talk_copy.with_name("broken.mp4").write_text("no video")
    planner.replies({"action": "submit", "spans": [[46, 59]], "frames": 1})
    inspector.replies(YES, YES, "The roof\nHail broke it.")
    answers = call("ask_questions", video=".", questions=["What damaged the roof?"] * 2).structured_content["answers"]
    assert [(a["answer"], a["video"], len(a["skipped"])) for a in answers] == [("hail", str(talk_copy), 1)] * 2
    located = call("locate", video=".", description="a hot air balloon", start=60, csv=True).structured_content
    assert (len(located["spans"]), located["csv"].count("\n"), "broken.mp4" in located["skipped"][0]) == (1, 2, True)
    summary = call("summarize", video="copy.mp4", chapters=2)
    assert ([c["title"] for c in summary.structured_content["chapters"]], len(images(summary))) == (["The roof"] * 2, 1)


def test_the_pages_of_a_subtitle_file_join_into_the_whole(call, clip):
    clip.with_suffix(".srt").write_text("".join(f"00:00:01,{n:03} --> 00:00:02,000\nline {n}\n\n" for n in range(400)))
    for format in ("srt", "vtt"):
        parts = [r.structured_content["subtitles"] for r in pages(call, "transcribe", video="clip.mp4", format=format)]
        assert (len(parts) > 1, "".join(parts)) == (True, vidence.as_subtitles(vidence.transcript(clip), format))


def test_the_inspector_releases_an_answer_only_with_a_sufficient_verdict(call, talk_copy, inspector):
    inspector.replies({**YES, "sufficient": False}, YES, "A lighthouse.")
    look = {"video": "copy.mp4", "question": "What damaged the roof?", "start": 46, "end": "0:59"}
    assert [call("visual_inspect", **look).structured_content["answer"] for _ in range(2)] == [None, "hail"]
    assert call("describe", video="copy.mp4", spans=[[20, 25]]).structured_content["text"] == "A lighthouse."


def test_long_work_goes_on_in_the_background_and_is_done_once(connect, talk_copy, planner, inspector):
    call, release = connect(patience=0.2), threading.Event()
    planner.replies({"action": "submit", "spans": [[46, 59]]})
    inspector.script = lambda _: release.wait(60) and YES
    ask = {"video": "copy.mp4", "question": "What damaged the roof?"}
    assert [call("ask_video", **ask).structured_content["status"] for _ in range(2)] == ["running", "running"]
    while call("ask_video", **ask).structured_content["news"][-1:] != ["Inspecting 0:46.0-0:59.0"]:
        pass
    release.set()
    while (reply := call("ask_video", **ask)).structured_content["status"] == "running":
        pass
    assert (reply.structured_content["answer"], len(images(reply)), len(inspector.requests)) == ("hail", 1, 1)


def test_nothing_outside_the_roots_is_read(call, tmp_path, tmp_path_factory):
    secret = clips.write(tmp_path_factory.mktemp("outside") / "secret.ts")
    secret.with_suffix(".srt").write_text("00:00:01,000 --> 00:00:02,000\nprivate\n")
    (tmp_path / "link.ts").symlink_to(secret)
    (tmp_path / "concat.mp4").write_text("ffconcat version 1.0\nfile link.ts\n")
    (tmp_path / "list.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\nlink.ts\n#EXT-X-ENDLIST\n")
    for video in [secret, f"../{secret.parent.name}/secret.ts", "link.ts", "concat.mp4", "list.m3u8", secret.as_uri()]:
        assert call("probe_video", video=str(video)).is_error, video
    assert "link.ts" not in json.dumps(call("list_videos").structured_content)
    clips.write(tmp_path / "own.mp4").with_suffix(".srt").symlink_to(secret.with_suffix(".srt"))
    assert call("transcribe", video="own.mp4").structured_content["lines"] == []
    assert vidence.transcript(tmp_path / "own.mp4")[0].text == "private"


def test_bad_input_is_a_tool_error_that_names_the_cause(call, clip):
    for arguments, cause in [
        ({"video": "gone.mp4"}, "does not exist"),
        ({"video": "clip.mp4", "at": 99}, "past the end"),
    ]:
        reply = call("sample_frames", **arguments)
        assert reply.is_error
        assert cause in reply.content[0].text
    assert call("probe_video", video="clip.mp4").structured_content["duration"] == 8


def test_reports_of_progress_only_rise(monkeypatch):
    monkeypatch.setattr(jobs, "_REPORT_SECONDS", 0.01)
    reports = []

    def two_passes(progress):
        for done in (1, 2, 0, 1, 3):
            progress(done, 4)
            time.sleep(0.1)

    async def report(share):
        reports.append(share)

    asyncio.run(jobs.Jobs(45).result("key", two_passes, report))
    assert reports == sorted(set(reports)) != []
