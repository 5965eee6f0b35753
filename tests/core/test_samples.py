"""Public awkward files against their recorded facts and ffmpeg's own decoding. Skipped where they are absent."""

import csv
import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vidence
from vidence_core.files import read_text
from vidence_core.media.cues import parse
from vidence_core.media.subtitles import read_subtitles

SAMPLES = Path(__file__).parents[3] / "shared" / "samples"
# Where the header's length is false, absent or a subtitle's, this is where picture and sound end.
PLAYS = {
    "no_duration.webm": 4.94,
    "sample_with_srt.mkv": 1.07,
    "sample_with_pgs_subtitles.mkv": 1.01,
    "sample_fragmented.mp4": 1.1,
    "bbb_800x640_768kbps_30fps_avc_2b_firstpts_10_sec.mp4": 4,
    "nasa_13013.mp4": 13.06,
    "bbb_1ch_8kHz_aac_lc.m4a": 3.07,
}


def rows(folder):
    table = SAMPLES / folder / "facts.tsv"
    listed = csv.DictReader(table.read_text().splitlines(), delimiter="\t") if table.exists() else []
    return [pytest.param(SAMPLES / folder / row["file"], row, id=row["file"]) for row in listed]


@pytest.mark.parametrize(("video", "row"), rows("containers"))
def test_a_container_agrees_with_its_facts(video, row):
    facts = vidence.probe(video)
    assert f"{facts.width}x{facts.height}" == row["displayed"].replace("none", "0x0")
    assert facts.duration == pytest.approx(PLAYS.get(video.name) or float(row["duration_s"]), abs=0.15)
    assert facts.has_audio == (row["audio"] != "none")


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg to compare with")
@pytest.mark.parametrize(("video", "row"), [r for r in rows("containers") if r.values[1]["displayed"] != "none"])
def test_a_frame_looks_as_ffmpeg_decodes_it(video, row):
    (frame,) = vidence.frames(video, min(2, 0.6 * vidence.probe(video).duration))
    select = f"select=gte(t\\,{frame.time - 0.002})"
    command = ["ffmpeg", "-v", "error", "-copyts", "-i", video, "-vf", f"setpts=PTS-{row['start_s']}/TB,{select}"]
    png = subprocess.run(
        [*command, "-frames:v", "1", "-c:v", "png", "-f", "image2pipe", "-"], capture_output=True
    ).stdout
    ours, theirs = (
        np.asarray(i.convert("RGB").resize((64, 64)), float) for i in (frame.image, Image.open(io.BytesIO(png)))
    )
    if "HDR" in row["special"]:  # ffmpeg maps no tones, so only the shapes can agree.
        assert np.corrcoef(ours.mean(2).ravel(), theirs.mean(2).ravel())[0, 1] > 0.9
    else:
        assert np.abs(ours - theirs).mean() < 3


@pytest.mark.parametrize(("path", "row"), rows("subtitles"))
def test_a_subtitle_file_gives_its_cues_as_plain_text(path, row):
    assert len({(cue.start, cue.end) for cue in parse(read_text(path))}) == int(row["cues"])
    text = " ".join(line.text for line in read_subtitles(path))
    assert text
    assert not any(mark in text for mark in ("<c", "</", "{\\", "-->", "\ufffd", "\ufeff", "Ã"))
