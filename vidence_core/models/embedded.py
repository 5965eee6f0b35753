"""What the in-process models share: they load on first use, and their calls go through the cache."""

import inspect
from collections.abc import Callable
from functools import cache, cached_property, wraps
from importlib.metadata import version
from threading import RLock
from typing import Any, Concatenate

import safetensors.torch
import torch

from ..cache import Codec, remembered
from ..settings import Settings
from .runtime import Tokenizer, load, placement
from .weights import weights

_cores = RLock()  # Each call uses every core, so calls made at once would only slow each other.
TENSOR: Codec[torch.Tensor] = Codec(
    lambda tensor: safetensors.torch.save({"": tensor.contiguous()}), lambda data: safetensors.torch.load(data)[""]
)


class Embedded:
    kind = ""
    """How the name of the model's class must end."""

    def __init__(self, name: str, settings: Settings):
        self.name, self.settings = name, settings

    @cached_property
    def model(self) -> Any:
        return load(self.kind, self.name, self.settings)[0]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return load(self.kind, self.name, self.settings)[1]

    @cached_property
    def recipe(self) -> object:
        """The code, libraries and weights that a result depends on."""
        wrapper: type = type(self)
        folder = weights(self.name, self.settings.home)
        files = {file.name: file.stat() for file in folder.iterdir()}
        stamps = {name: (status.st_size, status.st_mtime_ns) for name, status in files.items()}
        return (*_code(wrapper), str(folder), stamps), placement(self.settings)


@cache
def _code(wrapper: Any) -> tuple[str, list[str]]:
    return inspect.getsource(wrapper), [version(name) for name in ("vidence", "torch", "transformers")]


def cached[M: Embedded, **P, T](
    codec: Codec[Any],
) -> Callable[[Callable[Concatenate[M, P], T]], Callable[Concatenate[M, P], T]]:
    def decorate(method: Callable[Concatenate[M, P], T]) -> Callable[Concatenate[M, P], T]:
        @wraps(method)
        def through_cache(self: M, /, *args: P.args, **kwargs: P.kwargs) -> T:
            def compute() -> T:
                with torch.inference_mode():
                    return method(self, *args, **kwargs)

            call = self.recipe, method.__name__, args, kwargs
            result: T = remembered(self.settings, call, compute, codec, _cores)
            return result

        return through_cache

    return decorate
