"""Real speech recognition."""

import sys
from types import SimpleNamespace

import av
import httpx2
import numpy as np
import pytest
from huggingface_hub.errors import GatedRepoError

import vidence
from vidence_core.contract import Span
from vidence_core.media.audio import RATE, read_audio
from vidence_core.models import speech
from vidence_core.models.weights import weights
from vidence_core.news import listening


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


def test_sound_is_read_on_past_damage(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, (1, 3 * 48_000)).astype(np.float32)
    with av.open(tmp_path / "damaged.mka", "w") as container:
        stream = container.add_stream("ac3", 48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(noise, "flt", "mono")
        frame.sample_rate, frame.pts = 48_000, 0
        packets = stream.encode(frame) + stream.encode(None)
        data = bytearray(bytes(packets[30]))
        data[4] = 0  # The frame's size, whose error has a code of the decoder's own.
        packets[30].update(bytes(data))
        container.mux(packets)
    assert read_audio(vidence.probe(tmp_path / "damaged.mka"), Span(start=0, end=3))[-RATE:].any()


def test_a_named_track_with_no_decoder_is_an_error(tmp_path):
    both = write_tracks(tmp_path / "both.mka", np.zeros(RATE), np.zeros(RATE))
    both.write_bytes(b"A_NONE".join(both.read_bytes().rsplit(b"A_FLAC", 1)))
    with pytest.raises(vidence.BadInput, match="track 1 uses a codec"):
        read_audio(vidence.probe(both), Span(start=0, end=1), 1)


def test_a_gpu_that_whisper_cannot_use_gives_way_to_the_cpu(tmp_path, monkeypatch):
    asked, told = [], []

    class EnglishOnly:
        def __init__(self, _, device, **__):
            self.model = SimpleNamespace(device=device.replace("auto", "cuda"), is_multilingual=False)

        def transcribe(self, _, **options):
            if self.model.device == "cuda":
                raise RuntimeError("no libcublas.so.12")
            asked.append(options["multilingual"])
            return [], None

    monkeypatch.setitem(sys.modules, "faster_whisper", SimpleNamespace(WhisperModel=EnglishOnly))
    (tmp_path / "model.bin").touch()
    with listening(told.append):
        speech._words(np.zeros(RATE, np.float32), 0, vidence.load_settings(speech_model=str(tmp_path)))
    assert "on the CPU" in told[0].text
    assert asked == [False]  # Otherwise an English-only model warns at each utterance.


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (RuntimeError("CAS service error"), "Cannot download"),
        (GatedRepoError("", response=httpx2.Response(403, request=httpx2.Request("GET", "/"))), "HF_TOKEN"),
    ],
)
def test_a_model_that_cannot_be_fetched_is_an_error_with_a_remedy(tmp_path, monkeypatch, error, message):
    def failing(*_, **__):
        raise error

    monkeypatch.setattr("huggingface_hub.snapshot_download", failing)
    with pytest.raises(vidence.ModelError, match=message):
        weights("some/model", tmp_path)
