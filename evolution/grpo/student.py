"""The model that is trained: whether it fits, and loading and saving it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from vidence_core.errors import BadInput
from vidence_core.models.runtime import base_of, placement, weights
from vidence_core.settings import Settings

_GB = 1e9
_HEADROOM = 1.25  # For activations.
_BYTES_TO_TRAIN_A_WEIGHT = 20  # The weight, its gradient, Adam's two moments, and the reference's copy.


def check_fit(name: str, rank: int, settings: Settings) -> None:
    """Refuse a model that cannot be trained here, from its configuration, before its weights are fetched."""
    local = Path(name).expanduser()
    base = base_of(local) or (str(local) if local.is_dir() else name)
    try:
        config = AutoConfig.from_pretrained(base)
        if not (config.architectures or [""])[0].endswith("ForCausalLM"):
            raise ValueError("it is not a chat model that reads only text.")
        with torch.device("meta"):
            count = AutoModelForCausalLM.from_config(config).num_parameters()
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot train {name}: {str(error).splitlines()[0]} Choose another --model.") from error
    device, precision = placement(settings)
    needed = _HEADROOM * count * (getattr(torch, precision).itemsize if rank else _BYTES_TO_TRAIN_A_WEIGHT)
    free = torch.cuda.mem_get_info()[0] if device.startswith("cuda") else psutil.virtual_memory().available
    if needed > free:
        raise BadInput(
            f"Training {name} takes about {needed / _GB:,.0f} GB, and the {device} has {free / _GB:,.0f} GB free. "
            f"Choose a smaller --model{'' if rank else ', LoRA (a --rank above 0)'} or a larger machine."
        )


def load(name: str, rank: int, settings: Settings) -> tuple[Any, Any]:
    """A copy of the model to train, and its tokenizer. An adapter goes on being trained as one."""
    folder = weights(name, settings.home)
    base = base_of(folder)
    dtype = getattr(torch, placement(settings)[1]) if rank or base else torch.float32
    model = AutoModelForCausalLM.from_pretrained(weights(base or name, settings.home), dtype=dtype)
    if base:
        model = PeftModel.from_pretrained(model, folder, is_trainable=True)
    elif rank:
        model = get_peft_model(model, LoraConfig("CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear"))
        # By the name that it was given, so that the adapter can move to another machine.
        local = Path(name).expanduser()
        model.peft_config["default"].base_model_name_or_path = str(local.absolute()) if local.is_dir() else name
    return model, AutoTokenizer.from_pretrained(folder)


def save(model: Any, tokenizer: Any, folder: Path) -> None:
    """Each file is replaced whole, and the configuration, which makes the folder a model, comes last."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as staging:
        only = {"selected_adapters": ["default"], "save_embedding_layers": False}
        model.save_pretrained(staging, **(only if isinstance(model, PeftModel) else {}))
        tokenizer.save_pretrained(staging)
        for file in sorted(
            Path(staging).iterdir(), key=lambda file: file.name in ("adapter_config.json", "config.json")
        ):
            if file.suffix != ".md":
                file.replace(folder / file.name)
