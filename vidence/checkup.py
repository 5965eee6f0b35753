"""`vidence doctor`: whether this machine and these settings can answer a question, and how to mend what cannot."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from tempfile import TemporaryFile
from typing import Literal

from PIL import Image

from vidence_core import storage
from vidence_core.contract import Record
from vidence_core.errors import VidenceError
from vidence_core.models.weights import at_hand, base_of, download_size
from vidence_core.settings import Role, Settings, load_settings
from vidence_core.units import in_bytes

State = Literal["ok", "note", "problem"]
_COLOURS = {"red": (220, 20, 20), "green": (20, 170, 40), "blue": (20, 50, 220), "yellow": (245, 225, 20)}
_SPARE = 2 * storage.GB


class Check(Record):
    name: str
    state: State
    detail: str


def doctor(*, settings: Settings | None = None) -> list[Check]:
    """It downloads nothing. Each endpoint gets one small request, and the inspector's has an image."""
    return list(_Checkup(settings or load_settings()).checks())


class _Checkup:
    def __init__(self, settings: Settings):
        self.settings, self.to_download = settings, 0

    def checks(self) -> Iterator[Check]:
        settings = self.settings
        roles = {"planner": settings.planner, "inspector": settings.inspector}
        roles |= {name: role for name, role in (("judge", settings.judge), ("editor", settings.editor)) if role}
        embedded = [role.model for role in roles.values() if not role.base_url]
        embedded += [settings.picture_model, settings.text_model, settings.rerank_model, settings.speech_model]
        embedded += [] if settings.inspector.base_url else [settings.reader_model]
        for model in dict.fromkeys(embedded):
            yield _checked(model, partial(self._model, model))
        for name, role in roles.items():
            if role.base_url:
                yield _checked(f"{name} endpoint", partial(self._endpoint, name, role))
        yield _checked("torch", self._torch)
        yield _checked("sandbox", _sandbox)
        yield _checked("disk", self._disk)

    def _model(self, name: str) -> tuple[State, str]:
        if not (folder := at_hand(name, self.settings.home)):
            self.to_download += (size := download_size(name))
            return ("note", f"It will be downloaded when first needed: {in_bytes(size)}.") if size else ("ok", "Here.")
        if not any(file.is_file() for pattern in ("*.safetensors", "model.bin") for file in folder.glob(pattern)):
            return (
                "problem",
                f"{folder} has no weights. Name another model or, if it was downloaded, delete that folder.",
            )
        return "ok", f"An adapter of {base}." if (base := base_of(folder)) else "Here."

    def _endpoint(self, name: str, role: Role) -> tuple[State, str]:
        from vidence_core.models.endpoint import Endpoint

        endpoint = Endpoint(name, role.model_copy(update={"retries": min(1, role.retries)}), self.settings)
        if name != "inspector":
            endpoint.complete(["Reply with the word ready."], "")
            return "ok", f"{role.model} replied."
        left, right = secrets.SystemRandom().sample(sorted(_COLOURS), 2)
        image = Image.new("RGB", (448, 224), _COLOURS[left])
        image.paste(_COLOURS[right], (224, 0, 448, 224))
        reply = endpoint.complete([image, "This image has two colours. Name them, and no others."], "").text
        if {colour for colour in _COLOURS if colour in reply.casefold()} == {left, right}:
            return "ok", f"{role.model} saw a test image."
        said = " ".join(reply.split())[:80]
        return (
            "problem",
            f'Shown {left} and {right}, it said "{said}". Set VIDENCE_INSPECTOR__MODEL to one that sees images.',
        )

    def _torch(self) -> tuple[State, str]:
        import torch

        from vidence_core.models.runtime import placement

        device, precision = placement(self.settings)
        try:
            torch.ones(2, device=device, dtype=getattr(torch, precision)).sum().item()
        except (RuntimeError, AssertionError) as error:
            return "problem", f"It cannot run on {device}: {str(error).splitlines()[0]} Set VIDENCE_DEVICE to auto."
        runs = f"{version('torch')} runs on {device}, in {precision}."
        if torch.version.cuda and not torch.cuda.is_available():
            return (
                "note",
                f"{runs} It is a CUDA build with no GPU to use. Installing with --torch-backend auto saves 3 GB.",
            )
        return "ok", runs

    def _disk(self) -> tuple[State, str]:
        home = self.settings.home
        try:
            home.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=home).close()
        except OSError as error:
            return "problem", f"Cannot write to {home}: {error.strerror}. Set VIDENCE_HOME to another folder."
        free, needed = shutil.disk_usage(home).free, self.to_download + _SPARE
        held = f"{in_bytes(free)} is free at {home}"
        if free < needed:
            return (
                "problem",
                f"{held}, and {in_bytes(needed)} is needed. Run `vidence cache prune`, or move VIDENCE_HOME.",
            )
        return "ok", f"{held}."


def _sandbox() -> tuple[State, str]:
    from graphs.sandbox.runner import check

    try:
        check()
    except VidenceError as error:
        return "note", f"Only evolution and --harness need it. {error}"
    return "ok", "Landlock and seccomp work."


def _checked(name: str, check: Callable[[], tuple[State, str]]) -> Check:
    try:
        state, detail = check()
    except VidenceError as error:
        state, detail = "problem", str(error)
    return Check(name=name, state=state, detail=detail)
