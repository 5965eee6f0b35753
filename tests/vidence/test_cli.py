import json
import os
from pathlib import Path

import pytest
from PIL import Image

from tests.support import clips
from tests.support.processes import cli


def as_json(*arguments, **options):
    done = cli(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def roles(planner, inspector):
    return os.environ | {
        "VIDENCE_PLANNER": json.dumps(planner.role()),
        "VIDENCE_INSPECTOR": json.dumps(inspector.role()),
    }


def test_ask_prints_the_answer_and_its_times(talk, planner, inspector):
    planner.replies({"action": "submit", "spans": [[46, 59]], "frames": 1})
    inspector.replies({"answer": "B", "sufficient": True, "confidence": 0.9})
    ask = "ask", talk, "What damaged the roof?", "--option", "Fire", "--option", "Hail"
    answer = as_json(*ask, env=roles(planner, inspector))
    assert (answer["status"], answer["answer"], answer["cost"]["frames"]) == ("verified", "Hail", 1)
    assert answer["evidence"][0]["frames"] == [52.5]
    printed = cli(*ask, env=roles(planner, inspector)).stdout
    assert printed.startswith("Hail\n")
    assert "0:46.0-0:59.0" in printed


def test_many_questions_give_a_list_a_page_and_clips(talk, planner, inspector, tmp_path):
    planner.replies({"action": "submit", "spans": [[46, 48]], "frames": 1})
    inspector.replies({"answer": "hail", "sufficient": True, "confidence": 0.9})
    (tmp_path / "asked.txt").write_text("Was fiel aufs Dach?\r\n\r\nWhat broke?\r\n", "utf-16")
    outputs = "--questions", "asked.txt", "--report", "page.html", "--clip", "clips"
    answers = as_json("ask", talk, "What fell?", *outputs, env=roles(planner, inspector), cwd=tmp_path)
    assert [answer["question"] for answer in answers] == ["What fell?", "Was fiel aufs Dach?", "What broke?"]
    assert (tmp_path / "page.html").read_text().count("<section>") == 3
    assert [file.name for file in (tmp_path / "clips").iterdir()] == [
        f"{talk.parent.name}-lighthouse-talk-00046.0-00048.0.mp4"
    ]


def test_a_rejected_key_is_one_line_and_exit_1(talk, planner, inspector):
    planner.replies(401)
    done = cli("ask", talk, "What?", "--json", env=roles(planner, inspector))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "VIDENCE_PLANNER__API_KEY" in done.stderr


def test_frames_are_saved_under_their_true_times(clip, tmp_path):
    saved = as_json("frames", clip, "--at", "1.25", "--at", "00:00:03", "--out", tmp_path / "new")
    assert [(one["time"], clips.number_in(Image.open(one["path"]))) for one in saved] == [(1.2, 12), (3, 30)]
    (sheet,) = {one["path"] for one in as_json("frames", clip, "--count", 4, "--grid", "--out", tmp_path)}
    assert Image.open(Path(sheet)).width == 640


def test_readings_are_lists_of_timed_lines(talk):
    assert "hail" in as_json("transcript", talk, "--start", "0:45", "--end", 60)[-1]["text"]
    assert {"start", "end", "text"} <= as_json("ocr", talk)[0].keys()
    assert as_json("index", talk)[0]["reused"]


def test_words_from_a_video_cannot_drive_the_terminal(clip):
    clip.with_suffix(".srt").write_text("00:00:01,000 --> 00:00:02,000\n\x1b]0;title\x07[bold]hello\n")
    assert cli("transcript", clip).stdout == "0:01.0-0:02.0  \ufffd]0;title\ufffd[bold]hello\n"


@pytest.mark.parametrize("command", [["--help"], ["probe", "clip.mp4"]])
def test_light_commands_import_nothing_heavy(clip, command):
    report = cli(*command, cwd=clip.parent, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "transformers", "chromadb", "langgraph", "onnxruntime", "faster_whisper", "mcp"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["ask", "gone.mp4", "What?"], "does not exist"),
        (["ask", "clip.mp4", " "], "question is empty"),
        (["ask", "clip.mp4", "What?", "--option", "One"], "single option"),
        (["ask", "clip.mp4", "what", "is", "it"], "in quotes"),
        (["ask", "clip.mp4", "What?", "--start", "3", "--end", "3"], "no length"),
        (["summarize", "clip.mp4", "--chapters", "0"], "1 to 100 chapters"),
        (["probe", "empty.mp4"], "is empty"),
        (["probe", "text.mp4"], "not a video"),
        (["probe", "cut.mp4"], "cut off"),
        (["transcript", "clip.mp4", "--start", "5", "--end", "2"], "after the end"),
        (["search", "", "clip.mp4"], "query is empty"),
        (["eval", "gone.jsonl", "--out", "run"], "Cannot read"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(clip, command, cause):
    clip.with_name("empty.mp4").touch()
    clip.with_name("text.mp4").write_text("not a video at all")
    clip.with_name("cut.mp4").write_bytes(clip.read_bytes()[:2000])
    done = cli(*command, "--json", cwd=clip.parent)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
