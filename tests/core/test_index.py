"""The index and its search, with the real models and Chroma."""

import json
import shutil
import subprocess

import numpy as np
import pytest

import vidence
from tests.support import clips
from tests.support.processes import BIN, serving, wait_for
from vidence_core.contract import Span
from vidence_core.demo.script import SCENE_SECONDS
from vidence_core.index.shots import shots


def scene_of(hit):
    return hit.time // SCENE_SECONDS


def subtitle(video, text):
    video.with_suffix(".srt").write_text(f"1\n00:00:02,000 --> 00:00:05,000\n{text}\n", "utf-8")


@pytest.mark.parametrize(
    ("query", "scene", "channel"),
    [
        ("a boat with yellow sails", 4, "picture"),
        ("a red hot air balloon", 7, "picture"),
        ("why was the staircase rebuilt in wood?", 6, "speech"),
        ("Warum wurde die Treppe aus Eiche gebaut?", 6, "speech"),
        ("屋顶最严重的损坏是什么造成的？", 3, "speech"),
        ("GULL-4827", 8, "screen"),
        ("31500", 5, "screen"),
    ],
)
def test_search_finds_pictures_meanings_and_exact_words(talk, query, scene, channel):
    hits = vidence.search(query, talk, top=3)
    assert (scene_of(hits[0]), hits[0].channel) == (scene, channel)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(hit.seconds <= 16.001 for hit in hits)


def test_a_folder_is_searched_whole_and_its_bad_files_are_skipped(talk_copy, clip, caplog):
    subtitle(clip, "明天的会议在北京大学举行")
    clip.with_name("broken.mp4").write_text("no video")
    assert vidence.search("北京大学", clip.parent)[0].video == clip
    assert vidence.search("hail", clip.parent)[0].video == talk_copy
    assert "broken.mp4" in caplog.text


def test_a_moved_video_is_not_indexed_again(talk_copy):
    assert vidence.index(talk_copy)[0].reused


def test_a_changed_video_subtitle_file_or_model_is_indexed_again(clip, tmp_path):
    subtitle(clip, "apples")
    vidence.index(clip)
    subtitle(clip, "pears")
    assert vidence.search("fruit", clip, channels=["speech"])[0].text == "pears"
    assert vidence.index(clip)[0].reused
    other = vidence.load_settings(text_model=vidence.load_settings().rerank_model)
    assert not vidence.index(clip, settings=other)[0].reused
    clips.write(clip, [0, 1, 2, 3])
    assert not vidence.index(clip)[0].reused


def test_a_still_picture_costs_one_frame_but_a_small_brief_movement_is_kept(tmp_path):
    grainy = np.random.default_rng(0).normal(110, 3, (7, 360, 640, 3)).astype(np.uint8)

    def yard(number):
        pixels = grainy[number % 7].copy()
        if 200 <= number < 207:
            pixels[300:310, 50:58] = 30
        return pixels

    facts = vidence.probe(clips.write(tmp_path / "yard.mp4", [n / 10 for n in range(400)], draw=yard))
    times = [shot.frame.time for shot in shots(facts, Span(start=0, end=40))]
    assert len(times) == 3
    assert 20 <= times[1] < 20.7


def test_indexing_goes_on_after_a_kill_and_two_processes_can_share_it(tmp_path, home):
    def slides(number):
        return clips.numbered(500 + number // 128)

    video = clips.write(tmp_path / "long.mp4", list(range(1280)), draw=slides, fps=1)
    before = set(home.glob("indexes/*/picture-*/*"))
    with subprocess.Popen([BIN / "vidence", "index", video]) as killed:
        wait_for(lambda: len(set(home.glob("indexes/*/picture-*/*.npz")) - before) >= 2)
        killed.kill()
    done = {path: path.stat().st_mtime_ns for path in set(home.glob("indexes/*/picture-*/*.npz")) - before}
    assert len(done) < 10
    with subprocess.Popen([BIN / "vidence", "index", video, "--json"], stdout=subprocess.PIPE) as beside:
        (ours,) = vidence.index(video)
        assert json.load(beside.stdout)[0]["frames"] == ours.frames == 10
    assert {path: path.stat().st_mtime_ns for path in done} == done


def test_a_chroma_server_gives_the_same_results(talk, tmp_path):
    with serving("chroma", "run", "--path", tmp_path / "chroma", "--host", "127.0.0.1") as url:
        remote = vidence.search("a boat", talk, settings=vidence.load_settings(chroma_url=url))
    assert remote == vidence.search("a boat", talk)
    with pytest.raises(vidence.VidenceError, match="Chroma server cannot be reached"):
        vidence.search("a boat", talk, settings=vidence.load_settings(chroma_url=url))


def test_captions_are_a_further_channel(clip, scripted, inspector):
    inspector.replies("A heron stands in a pond.")
    best, *_ = vidence.search("heron in a pond", clip, settings=scripted(captions="all"))
    assert (best.channel, len(inspector.requests)) == ("caption", 1)


def test_screen_text_that_stays_is_one_line_with_its_box(talk):
    for start, end in [(None, None), (70, 95)]:
        (line,) = (line for line in vidence.ocr(talk, start, end) if "31,500" in line.text)
        assert (line.start, line.end) == (75, 90)
        assert line.box.top < 305 / 540 < line.box.bottom < 0.7


def test_an_index_from_a_newer_release_is_refused(talk, home, tmp_path):
    shutil.copytree(home / "indexes", tmp_path / "indexes")
    for path in tmp_path.glob("indexes/*/heard-*/*.npz"):
        np.savez(path, version=99)
    with pytest.raises(vidence.VidenceError, match="newer Vidence"):
        vidence.transcript(talk, settings=vidence.load_settings(home=tmp_path))
