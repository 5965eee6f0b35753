"""Recording the talk: drawn pictures and a synthetic voice, as H.264 and AAC."""

import io
from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np
from piper_tts import PiperVoice, SynthesisConfig

from ..files import publish
from ..models.weights import weights
from .pictures import SIZE, picture
from .script import SCENE_SECONDS, SCENES, Scene

FPS = 10
_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def record(path: Path, home: Path, scenes: Sequence[Scene] = SCENES) -> Path:
    voice = PiperVoice.load(weights("rhasspy/piper-voices", home, [_VOICE, f"{_VOICE}.json"]) / _VOICE)
    rate, buffer = voice.config.sample_rate, io.BytesIO()
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)  # The same sound every time.
    with av.open(buffer, "w", format="mp4") as container:
        video = container.add_stream("libx264", FPS, {"preset": "veryfast", "g": "50"})
        video.codec_context.width, video.codec_context.height = SIZE
        audio = container.add_stream("aac", rate, layout="mono")
        for number, scene in enumerate(scenes):
            for tick in range(SCENE_SECONDS * FPS):
                container.mux(video.encode(av.VideoFrame.from_image(picture(scene, tick / (SCENE_SECONDS * FPS)))))
            spoken = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(scene.speech, steady)])
            samples = np.pad(spoken, (2 * rate, SCENE_SECONDS * rate))[None, : SCENE_SECONDS * rate]
            sound = av.AudioFrame.from_ndarray(samples.astype(np.float32), "fltp", "mono")
            sound.sample_rate, sound.pts = rate, number * SCENE_SECONDS * rate
            container.mux(audio.encode(sound))
        container.mux([*video.encode(None), *audio.encode(None)])
    publish(path, buffer.getvalue())
    return path
