"""A home that lacks what a benchmark is to time."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import vidence


@contextmanager
def scratch_home(*kept: str) -> Iterator[Path]:
    """A temporary home that shares the usual one's models, and the folders that are named."""
    usual = vidence.load_settings().home
    with tempfile.TemporaryDirectory() as folder:
        for name in ("models", *kept):
            (usual / name).mkdir(parents=True, exist_ok=True)
            Path(folder, name).symlink_to(usual / name)
        yield Path(folder)
