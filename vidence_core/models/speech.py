"""Speech to text with faster-whisper."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from ..contract import Line, Span
from ..errors import BadInput, ModelError
from ..media.audio import RATE
from ..news import notice
from ..settings import Settings
from .runtime import SHARE, once
from .weights import weights

_PAUSE = 1.0  # A longer pause starts a new utterance, whose language is detected afresh.
_UNHEARD = 2.5
_WINDOW = 30.0  # What Whisper hears at once.
_SENTENCE_ENDS = tuple(".?!。？！")


class Word(Span):
    text: str


class Speech(Line):
    """A sentence or cue. Recognised speech also has the time of each word."""

    words: list[Word] = []


def recognise(samples: NDArray[np.float32], offset: float, settings: Settings) -> list[Speech]:
    """The sentences in audio that starts at `offset`. Only what voice detection passes reaches Whisper."""
    words: list[list[Word]] = []
    for first, last in _utterances(samples):
        heard = _words(samples[first:last], offset + first / RATE, settings)
        words.append(heard)
        if settings.language or not heard:
            continue
        # Whisper passes over speech in a second language, so what it left at either end is heard on its own.
        began, ended = (round((time - offset) * RATE) for time in (heard[0].start, heard[-1].end))
        for start, end in (first, began), (ended, last):
            if end - start > _UNHEARD * RATE:
                words.append(_words(samples[start:end], offset + start / RATE, settings))
    return sorted((sentence for run in words for sentence in _sentences(run)), key=lambda sentence: sentence.start)


def _words(samples: NDArray[np.float32], start: float, settings: Settings) -> list[Word]:
    model = _whisper(settings.speech_model, settings.home, settings.device)
    if settings.language and settings.language not in model.supported_languages:
        raise BadInput(f"The speech model has no language {settings.language!r}. Give a code such as en or de.")
    segments, _ = model.transcribe(
        samples,
        language=settings.language or "en",  # With `multilingual`, this only saves a second pass of detection.
        multilingual=settings.language is None and model.model.is_multilingual,
        word_timestamps=True,
        condition_on_previous_text=False,
        beam_size=1,
        temperature=0.0,
        max_new_tokens=min(400, 30 + 12 * len(samples) // RATE),  # Ends a loop of repeats early.
    )
    return [
        Word(start=round(start + word.start, 2), end=round(start + max(word.start, word.end), 2), text=word.word)
        for segment in segments
        if segment.avg_logprob > -1.0 and segment.compression_ratio < 2.4
        for word in segment.words
    ]


def _utterances(samples: NDArray[np.float32]) -> list[tuple[int, int]]:
    if not samples.any():
        return []
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(min_silence_duration_ms=300, min_speech_duration_ms=250, max_speech_duration_s=_WINDOW - 1)
    groups: list[tuple[int, int]] = []
    for voice in get_speech_timestamps(samples, options):
        if groups and voice["start"] - groups[-1][1] < _PAUSE * RATE and voice["end"] - groups[-1][0] < _WINDOW * RATE:
            groups[-1] = groups[-1][0], voice["end"]
        else:
            groups.append((voice["start"], voice["end"]))
    return groups


def _sentences(words: list[Word]) -> Iterator[Speech]:
    held: list[Word] = []
    for word in words:
        held.append(word)
        long = word.end - held[0].start
        if word is words[-1] or word.text.endswith(_SENTENCE_ENDS) or long > (5 if word.text.endswith(",") else 10):
            if text := "".join(word.text for word in held).strip():
                yield Speech(start=held[0].start, end=max(held[0].start, word.end), text=text, words=held)
            held = []


@once
def _whisper(name: str, home: Path, device: str) -> Any:
    from faster_whisper import WhisperModel

    folder = weights(name, home)
    if not (folder / "model.bin").exists():
        folder = _converted(folder, home / "models" / f"{name.replace('/', '--')}.ct2")
    load = partial(WhisperModel, str(folder), compute_type="int8", cpu_threads=SHARE)
    model = load(device=device if device in ("auto", "cuda") else "cpu")
    if model.model.device == "cuda":
        try:  # CTranslate2 looks for CUDA 12's libraries only when it first runs, and torch may bring another CUDA's.
            list(model.transcribe(np.zeros(RATE, np.float32), language="en", max_new_tokens=8, temperature=0.0)[0])
        except RuntimeError as error:
            notice(f"Speech is recognised on the CPU, as Whisper cannot use the GPU ({error}).")
            return load(device="cpu")
    return model


def _converted(source: Path, target: Path) -> Path:
    """A transformers checkpoint in CTranslate2's format. A child process converts it, and takes its memory along."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.exists():
            draft = Path(f"{target}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            converter = [sys.executable, "-m", "ctranslate2.converters.transformers", "--quantization", "int8"]
            copied = ["--copy_files", "tokenizer.json", "preprocessor_config.json"]
            done = subprocess.run(
                [*converter, "--model", source, "--output_dir", draft, *copied],
                capture_output=True,
                stdin=subprocess.DEVNULL,
                text=True,
            )
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise ModelError(f"Cannot convert the speech model in {source}: {cause} Choose a Whisper model.")
            draft.rename(target)
    return target
