"""Real speech recognition."""

import av
import numpy as np
import pytest

import vidence
from vidence_core.contract import Span
from vidence_core.media.audio import RATE, read_audio


def write_tracks(path, *tracks, default=0):
    with av.open(path, "w") as container:
        streams = [container.add_stream("flac", RATE, layout="mono") for _ in tracks]
        streams[default].disposition = av.stream.Disposition.default
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
            frame.sample_rate, frame.pts = RATE, 0
            container.mux(stream.encode(frame) + stream.encode(None))
    return path


def test_a_span_gives_its_words_at_their_times(talk):
    lines = vidence.transcript(talk, "0:45", "1:00")
    words = [word for line in lines for word in line.words]
    assert "damage to the roof" in " ".join(line.text for line in lines)
    assert words[0].start == pytest.approx(47, abs=0.6)
    assert words[-1].end < 60


def test_the_track_that_a_player_plays_is_heard_unless_another_is_named(talk, tmp_path):
    roof, stairs = (read_audio(vidence.probe(talk), Span(start=start, end=start + 12)) for start in (45, 90))
    both = write_tracks(tmp_path / "both.mka", roof, stairs, default=1)
    assert "stairs" in vidence.transcript(both)[0].text
    assert "arrived" in vidence.transcript(both, settings=vidence.load_settings(audio_track=0))[0].text


@pytest.mark.parametrize("loudness", [0, 0.1])
def test_silence_and_music_give_no_words(tmp_path, loudness):
    seconds = np.arange(RATE // 2) / RATE
    chords = [sum(np.sin(2 * np.pi * root * step * seconds) for step in (1, 1.25, 1.5)) for root in (262, 349, 392) * 8]
    tune = loudness * np.concatenate([chord * np.exp(-3 * seconds) for chord in chords])
    assert vidence.transcript(write_tracks(tmp_path / "tune.mka", tune)) == []


def test_a_language_that_the_model_lacks_is_named(talk):
    with pytest.raises(vidence.BadInput, match="no language 'zz'"):
        vidence.transcript(talk, settings=vidence.load_settings(language="ZZ"))


def test_no_audio_gives_no_words(clip):
    assert vidence.transcript(clip) == []
