"""The cost of indexing.

python benchmarks/indexing.py plain QUESTIONS.jsonl   # the file's first video, beside a plain pipeline
python benchmarks/indexing.py growth VIDEO...         # the first video alone, and all of them joined
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import typer
from joining import joined
from scratch import scratch_home

import vidence
from evolution.datasets import load_questions
from vidence_core.contract import Line
from vidence_core.index.words import terms
from vidence_core.media.audio import read_audio
from vidence_core.models.embeddings import PictureModel, TextModel
from vidence_core.models.ocr import ScreenReader

app = typer.Typer()


def plain_pipeline(video: Path, settings: vidence.Settings) -> tuple[np.ndarray, list[Line]]:
    """A frame a second, OCR on each, and the whole audio at once, each model on all the cores."""
    import av
    from faster_whisper import WhisperModel
    from rapidocr import RapidOCR

    facts, images = vidence.probe(video), []
    with av.open(video) as container:
        for frame in container.decode(video=0):
            if frame.time >= len(images):
                images.append(frame.to_image())
    vectors = PictureModel(settings).pictures(images)
    ocr = RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Det.limit_type": "max",
            "Det.limit_side_len": 960,
        }
    )
    lines = [
        Line(start=n, end=n + 1, text=" ".join(ocr(np.asarray(image)).txts or ())) for n, image in enumerate(images)
    ]
    whisper = WhisperModel(str(next((settings.home / "models").glob("*.ct2"))), compute_type="int8")
    segments, _ = whisper.transcribe(
        read_audio(facts, facts.span()), vad_filter=True, word_timestamps=True, beam_size=1
    )
    lines += [Line(start=segment.start, end=segment.end, text=segment.text) for segment in segments]
    TextModel(settings).texts([line.text for line in lines if line.text])
    return vectors, lines


@app.command()
def plain(questions: Path) -> None:
    """Both sides start with their torch models loaded, and the plain one is not charged for storing anything."""
    from vidence_core.index.video import VideoIndex

    every = load_questions(questions).items
    video = every[0].video
    items = [item for item in every if item.video == video and item.spans]
    with scratch_home() as home:
        settings = vidence.load_settings(home=home)
        model = PictureModel(settings)
        _loaded = model.model, TextModel(settings).model, ScreenReader(settings)
        began, index = time.perf_counter(), VideoIndex(video, settings)
        index.build()
        seconds = {"Vidence": time.perf_counter() - began}
        whole = index.facts.span()
        shots = np.concatenate([index.layers["picture"].read(number).vectors for number in index.parts])
        made = {
            "Vidence": (
                shots,
                [e.time for e in index.entries("picture")],
                index.transcript(whole) + index.screen_text(whole),
            )
        }
        began = time.perf_counter()
        vectors, lines = plain_pipeline(video, settings)
        seconds["plain"], made["plain"] = time.perf_counter() - began, (vectors, list(range(len(vectors))), lines)
    for name, (vectors, times, lines) in made.items():
        seen, worded = [], []
        for item in items:
            if {"visual", "text", "glimpse"} & {*item.kinds}:
                best = times[int((vectors @ model.texts([item.question.text])[0]).argmax())]
                seen.append(any(span.start <= best <= span.end for span in item.spans))
            if {"speech", "text"} & {*item.kinds}:
                held = terms(" ".join(line.text for line in lines if any(map(line.overlaps, item.spans))))
                worded.append(len(terms(item.truth) & held) >= len(terms(item.truth)) / 2)
        print(
            f"{name}: {seconds[name]:.0f} s, {whole.seconds / seconds[name]:.1f}x real time; nearest frame in the span "
            f"{sum(seen)}/{len(seen)}; answer's words in the span's text {sum(worded)}/{len(worded)}"
        )


@app.command()
def growth(videos: list[Path]) -> None:
    """Whole commands, with their start-up."""
    with scratch_home() as home:
        env = os.environ | {"VIDENCE_HOME": str(home)}
        for video in (videos[0], joined(videos, home / "joined.mp4")):
            began = time.perf_counter()
            command = subprocess.Popen([Path(sys.executable).with_name("vidence"), "index", video], env=env)
            _, status, usage = os.wait4(command.pid, 0)
            assert status == 0
            print(f"{time.perf_counter() - began:.0f} s, peak {usage.ru_maxrss / 2**20:.2f} GB")


if __name__ == "__main__":
    app()
