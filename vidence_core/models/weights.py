"""Where a model's files are, and fetching them once."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import ModelError
from ..files import publish
from ..news import notice
from ..units import in_bytes

_FILES = ("*.json", "*.safetensors", "*.model", "*.txt", "*.jinja", "model.bin")
LONGEST_TIMEOUT = 2_000_000
"""Seconds. The HTTP client fails to connect under a timeout that does not fit 31 bits of milliseconds."""


def weights(name: str, home: Path, files: Sequence[str] = _FILES) -> Path:
    """The folder of a model given by folder or by Hugging Face name. A finished download needs no network again."""
    if folder := at_hand(name, home):
        return folder
    with suppress(ModelError):  # With no network, the hub's own cache may still have it.
        if size := download_size(name, files):
            notice(f"Downloading {name} ({in_bytes(size)}), once.")
    with _hub(name) as download:
        folder = Path(download(name, allow_patterns=list(files), ignore_patterns="onnx/*"))
    publish(_record(name, home), str(folder).encode())
    return folder


def at_hand(name: str, home: Path) -> Path | None:
    local = Path(name).expanduser()
    return local if local.is_dir() else _recorded(_record(name, home))


def download_size(name: str, files: Sequence[str] = _FILES) -> int:
    """The bytes that are not yet on this machine."""
    with _hub(name) as download:
        planned = download(name, allow_patterns=list(files), ignore_patterns="onnx/*", dry_run=True)
    return sum(file.file_size or 0 for file in planned if file.will_download)


def fetched(home: Path) -> list[Path]:
    return list(filter(None, map(_recorded, home.glob("models/*.fetched"))))


def base_of(folder: Path) -> str | None:
    """The model that a folder adapts, if it holds an adapter."""
    file = folder / "adapter_config.json"
    return json.loads(file.read_bytes())["base_model_name_or_path"] if file.exists() else None


def reads_only_text(name: str, home: Path) -> bool:
    folder = weights(name, home)
    config = folder / "config.json"
    kinds = json.loads(config.read_bytes()).get("architectures") if config.exists() else None
    return bool(base_of(folder) or (kinds and kinds[0].endswith("ForCausalLM")))


def _record(name: str, home: Path) -> Path:
    return home / "models" / f"{name.replace('/', '--')}.fetched"


def _recorded(record: Path) -> Path | None:
    return folder if record.exists() and (folder := Path(record.read_text("utf-8"))).is_dir() else None


@contextmanager
def _hub(name: str) -> Iterator[Any]:
    import httpx2
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.errors import GatedRepoError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_TIMEOUT)
    try:
        yield snapshot_download
    except GatedRepoError as error:
        raise ModelError(f"The model {name} is gated. Accept its terms on Hugging Face, and set HF_TOKEN.") from error
    except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:  # A failed Xet transfer is a RuntimeError.
        raise ModelError(
            f"Cannot download the model {name} ({type(error).__name__}). "
            "Check the name and the network, or set the model to a local folder."
        ) from error
