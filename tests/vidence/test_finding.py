"""Locating, chapters, and sound with no picture."""

import json
import resource
import shutil
from functools import partial
from itertools import pairwise

import av
import pytest

import vidence
from tests.support import clips
from tests.support.processes import cli
from vidence_core.demo.script import SCENES
from vidence_core.demo.talk import record


@pytest.fixture(scope="module")
def podcast(talk, tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "podcast.m4a"
    with av.open(str(talk)) as source, av.open(str(path), "w") as copy:
        stream = copy.add_stream_from_template(source.streams.audio[0])
        for packet in filter(lambda packet: packet.size, source.demux(audio=0)):
            packet.stream = stream
            copy.mux(packet)
    path.with_suffix(".srt").write_text(vidence.as_subtitles(vidence.transcript(talk), "srt"))
    return path


def test_locate_gives_each_showing_whole_and_nothing_for_what_is_absent(home, tmp_path):
    video = record(tmp_path / "boats.mp4", home, [SCENES[4], SCENES[5], SCENES[4]])
    spans = vidence.locate(video, "a boat", settings=(quiet := vidence.load_settings(speech=False)))
    assert [(s.start, s.end) for s in spans] == [pytest.approx(span, abs=2.5) for span in ((0, 15), (30, 45))]
    assert vidence.locate(video, "a dog running in the snow", settings=quiet) == []


def test_locate_gives_every_mention_however_many(tmp_path):
    video = tmp_path / "long.mp4"
    clips.write(video, [0, 119], fps=1)
    cues = [f"00:0{n // 12}:{5 * (n % 12):02},000 --> 00:0{n // 12}:{5 * (n % 12):02},500" for n in range(24)]
    video.with_suffix(".srt").write_text("".join(f"{cue}\nInvoice {n} is overdue.\n\n" for n, cue in enumerate(cues)))
    assert [span.start for span in vidence.locate(video, "overdue invoice")] == list(range(0, 120, 5))


def test_no_video_of_a_folder_is_passed_over_when_few_files_may_be_open(clip):
    for number in range(30):
        copy = shutil.copy(clip, clip.with_name(f"{number}.mp4"))
        copy.with_suffix(".srt").write_text(f"00:00:01,000 --> 00:00:02,000\nInvoice {number} is overdue.\n")
    few = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (64, 64))
    done = cli("locate", clip.parent, "overdue invoice", "--channel", "speech", "--json", preexec_fn=few)
    assert len({span["video"] for span in json.loads(done.stdout)}) == 30


def test_chapters_follow_the_scenes_and_cite_a_frame_inside_each(talk):
    chapters = vidence.summarize(talk, chapters=10).chapters
    assert [chapter.start for chapter in chapters] == pytest.approx(list(range(0, 150, 15)), abs=2)
    assert all(a.end == b.start for a, b in pairwise(chapters))
    assert all(chapter.start <= chapter.frame < chapter.end for chapter in chapters)
    assert [c.title for c in chapters if c.source == "screen"] == [scene.title for scene in SCENES if scene.title]
    assert [(c.start, c.end) for c in vidence.summarize(talk, 30, 45, chapters=1).chapters] == [(30, 45)]


def test_sound_alone_can_be_asked_located_in_summarized_and_exported(podcast, tmp_path):
    answer = vidence.ask(podcast, "What caused the worst damage to the roof?", ["Fire", "Hail"])
    assert (answer.answer, answer.cost.frames) == ("Hail", 0)
    assert [45 < span.middle < 60 for span in vidence.locate(podcast, "hail")] == [True]
    assert {(chapter.source, chapter.frame) for chapter in vidence.summarize(podcast).chapters} == {("speech", None)}
    assert "caused by hail" in vidence.report(answer, tmp_path / "page.html").read_text()
    (file,) = vidence.clip(answer, tmp_path)
    assert (vidence.probe(file).width, vidence.probe(file).has_audio) == (0, True)
