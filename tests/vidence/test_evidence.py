"""Pages, clips, tables and subtitle files."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vidence
from tests.support import clips
from tests.support.browser import needs_browser, opened
from tests.support.processes import cli
from vidence_core.contract import Line, Span
from vidence_core.index.query import Found
from vidence_core.media.audio import read_audio
from vidence_core.media.cues import parse

MARKUP = "<img src=x onerror=alert(1)>"


def found(video, start, end, text=""):
    return Found(video=video, start=start, end=end, time=start, score=-1, channel="speech", text=text)


@needs_browser
def test_a_report_shows_the_evidence_and_all_text_as_text(tmp_path, scripted, planner, inspector):
    video = clips.write(tmp_path / f"{MARKUP}.mp4")
    video.with_suffix(".srt").write_text("00:00:01,000 --> 00:00:02,000\n1 &lt;b&gt; 2 < 3\n")
    planner.replies({"action": "submit", "spans": [[0, 4]], "frames": 2})
    inspector.replies({"answer": f"a{MARKUP}", "sufficient": True, "confidence": 0.9}, f"c{MARKUP}")
    answer = vidence.ask(video, f"Which q{MARKUP}?", settings=scripted())
    with opened(vidence.report(answer, tmp_path / "answer.html")) as page:
        shown = page.inner_text("body")
        assert all(
            text in shown for text in (f"q{MARKUP}", f"a{MARKUP}", video.name, answer.evidence[0].speech[0].text)
        )
        assert (page.locator("img").count(), page.locator("svg.cited rect").count()) == (2, 2)
    with opened(vidence.report(vidence.summarize(video, settings=scripted()), tmp_path / "chapters.html")) as page:
        assert (page.inner_text("h3"), page.locator("img").count()) == (f"c{MARKUP}", 1)


def test_a_clip_holds_just_the_frames_of_its_spans(clip, tmp_path):
    spans = [found(clip, 1.3, 2.3), found(clip, 6, 6.5)]
    (joined,) = vidence.clip(spans, tmp_path / "joined.mp4")
    frames = vidence.frames(joined, [n / 10 for n in range(15)])
    assert [clips.number_in(frame.image) for frame in frames] == [*range(13, 23), *range(60, 65)]
    assert clips.mark_in(frames[0].image) == pytest.approx(clips.MARK, abs=5)
    assert [vidence.probe(file).duration for file in vidence.clip(spans, tmp_path / "each")] == [1, 0.5]


def test_a_clips_sound_keeps_in_step(talk, tmp_path):
    (file,) = vidence.clip([found(talk, 32, 34), found(talk, 47, 50)], tmp_path / "joined.mp4")
    copied = read_audio(vidence.probe(file), Span(start=2.5, end=4.5))
    original = read_audio(vidence.probe(talk), Span(start=47.5, end=49.5))
    loudness = [np.abs(samples).reshape(-1, 400).mean(axis=1) for samples in (copied, original)]
    assert np.corrcoef(*loudness)[0, 1] > 0.98


@pytest.mark.parametrize(
    "command",
    [
        ["ask", "clip.mp4", "What is it?", "--report", "clip.mp4"],
        ["ask", "clip.mp4", "What is it?", "--clip", "clip.mp4"],
        ["locate", "clip.mp4", "bars", "--csv", "clip.mp4"],
        ["transcript", "clip.mp4", "--out", "clip.srt"],
    ],
)
def test_no_output_replaces_a_video_or_its_subtitles(clip, command):
    clip.with_suffix(".srt").write_text("00:00:01,000 --> 00:00:02,000\n<i>mine</i>\n")
    before = {file: file.read_bytes() for file in clip.parent.iterdir()}
    assert cli(*command, cwd=clip.parent).returncode == 2
    assert {file: file.read_bytes() for file in clip.parent.iterdir()} == before


def test_a_table_holds_no_formula(clip):
    assert vidence.as_csv([found(clip, 0, 1, "a;=1+1")]).endswith(",a;'=1+1\n")
    rows = list(csv.DictReader(io.StringIO(vidence.as_csv([found(clip, 61.5, 3700, '=SUM(A1), "x"\ny')]))))
    assert [(row["from"], row["to"], row["text"]) for row in rows] == [
        ("00:01:01.500", "01:01:40.000", '\'=SUM(A1), "x" y')
    ]


def test_subtitles_are_written_as_players_read_them():
    lines = [Line(start=1, end=62.25, text="a <b> & c\n\n--> d", speaker="Keeper")]
    assert vidence.as_subtitles(lines, "vtt") == (
        "WEBVTT\n\n00:00:01.000 --> 00:01:02.250\n<v Keeper>a &lt;b&gt; &amp; c --&gt; d\n\n"
    )
    assert (
        vidence.as_subtitles(lines, "srt")
        == "1\n00:00:01,000 --> 00:01:02,250\nKeeper: a <\u2060b> & c --\u2060> d\n\n"
    )


@given(st.lists(st.text("ab <>/{}\\-\n1:,", max_size=20), min_size=1, max_size=4), st.sampled_from(["srt", "vtt"]))
def test_no_text_can_make_or_end_a_cue(texts, format):
    lines = [Line(start=n, end=n + 0.5, text=f"x{text}") for n, text in enumerate(texts)]
    assert [cue.start for cue in parse(vidence.as_subtitles(lines, format))] == list(range(len(texts)))
