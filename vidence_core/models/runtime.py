"""Placing weights on the machine, and loading each model once."""

import gc
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..errors import ModelError
from ..meter import idling
from ..settings import Settings
from .weights import base_of, weights

_loading = threading.RLock()
_kept: list[Any] = []
CORES = min(os.process_cpu_count() or 1, 16)
SHARE = max(1, CORES // 2)
"""The threads for one of the models that index side by side. That beats giving each all the cores in turn."""


def once[**P, T](load: Callable[P, T]) -> Callable[P, T]:
    """Keep what a loader returns. Loads take turns, as transformers is not safe to load from two threads."""
    cached: Callable[..., T] = cache(load)
    _kept.append(cached)

    @wraps(load)
    def locked(*args: P.args, **kwargs: P.kwargs) -> T:
        with idling(), _loading:
            return cached(*args, **kwargs)

    return locked


def unload() -> None:
    """Let go of every model. Each loads again when it is next called."""
    with _loading:
        for cached in _kept:
            cached.cache_clear()
    gc.collect()


def placement(settings: Settings) -> tuple[str, str]:
    """The device and precision to run in: the settings' own, or the fastest that this machine has."""
    import torch

    device = settings.device
    if device == "auto":
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        device = accelerator.type if accelerator else "cpu"
    if settings.precision != "auto":
        return device, settings.precision
    if device == "cpu":
        return device, "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"
    return device, "bfloat16"


@contextmanager
def sharing_cores() -> Iterator[None]:
    """Run torch, in this thread, on its share of the cores."""
    import torch

    usual = _usual_threads()
    torch.set_num_threads(min(usual, SHARE))
    try:
        yield
    finally:
        torch.set_num_threads(usual)


@once
def _usual_threads() -> int:
    import torch

    return torch.get_num_threads()


class Tokenizer:
    """A tokenizer that threads can share. Each call to the one inside changes its state."""

    def __init__(self, inner: Any):
        self._inner, self._turn = inner, threading.Lock()

    def __call__(self, *texts: Any, markup: bool = False, **options: Any) -> Any:
        """Tokens. Unless it is `markup`, text that looks like a control token stays text."""
        with self._turn:
            return self._inner(*texts, split_special_tokens=not markup, **options)

    def chat(self, system: str, user: str) -> list[int]:
        """A turn in the model's own template, up to where its reply begins."""
        texts = {role: text for role, text in (("system", system), ("user", user)) if text}
        messages = [{"role": role, "content": f"\0{role}\0"} for role in texts]
        with self._turn:
            frame = self._inner.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        pieces = [(texts.get(piece, piece), piece not in texts) for piece in frame.split("\0")]
        return [n for text, markup in pieces for n in self(text, markup=markup, add_special_tokens=False).input_ids]

    def decode(self, ids: Any) -> str:
        with self._turn:
            return str(self._inner.decode(ids, skip_special_tokens=True)).strip()


def generated(model: Any, max_tokens: int, **inputs: Any) -> tuple[Any, float]:
    """A model's likeliest reply, and the mean log-probability of its tokens."""
    options = {"do_sample": False, "output_scores": True, "return_dict_in_generate": True}
    output = model.generate(**inputs, max_new_tokens=max_tokens, **options)
    certainty = model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True).mean()
    return output.sequences[0], float(certainty)


def load(kind: str, name: str, settings: Settings) -> tuple[Any, Tokenizer]:
    """A transformers model whose class name ends in `kind`, and its tokenizer."""
    folder = weights(name, settings.home)
    base = base_of(folder)
    if base and not find_spec("peft"):
        raise ModelError(f"{name} is an adapter, which needs the extra `train`. Install Vidence with it.")
    saved = max((file.stat().st_mtime_ns for file in folder.glob("*.safetensors")), default=0)
    device, precision = placement(settings)
    return _load(kind, weights(base or name, settings.home), folder if base else None, device, precision, saved)


@once
def _load(
    kind: str, folder: Path, adapter: Path | None, device: str, precision: str, _saved: int
) -> tuple[Any, Tokenizer]:
    """It is loaded anew when `_saved` changes, as more training replaces a planner's weights."""
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = _model(kind, folder, getattr(torch, precision))
        # XLM-RoBERTa's own class rebuilds its 250,000 tokens from this file, which takes three times as long.
        as_saved = model.config.model_type == "xlm-roberta" and (folder / "tokenizer.json").exists()
        tokenizer = (transformers.TokenizersBackend if as_saved else transformers.AutoTokenizer).from_pretrained(folder)
        if adapter:
            from peft import PeftModel

            model = PeftModel.from_pretrained(model, adapter)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise ModelError(f"Cannot load the model in {folder}: {cause} Choose another model.") from error
    # On a CPU the exact GELU is several times faster than the tanh form that approximates it.
    for path, module in list(model.named_modules()):
        if type(module).__name__ in ("GELUTanh", "NewGELUActivation"):
            model.set_submodule(path, torch.nn.GELU())
    if kind == "SiglipModel" and device == "cpu":
        from .int8 import quantise

        quantise(model.vision_model.encoder, ("proj", "fc1"))  # The inputs of fc2 have outliers that 8 bits lose.
    if type(model).__name__.startswith("SmolVLM") and (device, precision) == ("cpu", "bfloat16"):
        from .attention import attend_in_blocks

        attend_in_blocks(model.model.vision_model)
    return model.to(device).eval(), Tokenizer(tokenizer)


def _model(kind: str, folder: Path, dtype: Any) -> Any:
    """Weights that change precision are read one by one. Mapping the file would hold it in memory beside the copy."""
    import torch
    import transformers
    from safetensors import safe_open

    config = transformers.AutoConfig.from_pretrained(folder)
    (name,) = config.architectures or ["unknown"]
    if not (name.endswith(kind) and (loader := getattr(transformers, name, None))):
        raise ValueError(f"its architecture, {name}, does not suit this role.")
    if dtype == torch.float32 or not (folder / "model.safetensors").exists():
        return loader.from_pretrained(folder, dtype=dtype)
    with safe_open(folder / "model.safetensors", "pt", backend="pread") as file:
        tensors = ((name, file.get_tensor(name)) for name in list(file.keys()))
        state = {name: tensor.to(dtype) if tensor.is_floating_point() else tensor for name, tensor in tensors}
    model = loader.from_pretrained(None, config=config, state_dict=state, dtype=dtype)
    if (folder / "generation_config.json").exists():
        model.generation_config = transformers.GenerationConfig.from_pretrained(folder)
    return model
