"""The model that is trained: whether it can be, and loading it."""

from pathlib import Path
from typing import Any

import psutil
import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, set_seed

from vidence_core.errors import BadInput
from vidence_core.models.runtime import placement
from vidence_core.models.weights import base_of, weights
from vidence_core.settings import Settings
from vidence_core.storage import GB

_HEADROOM = 1.25  # For activations.
_BYTES_TO_TRAIN_A_WEIGHT = 20  # The weight, its gradient, Adam's two moments, and the reference's copy.


def check_fit(name: str, rank: int, settings: Settings) -> None:
    """Refuse a model that cannot be trained here, from its configuration, before its weights are fetched."""
    local = Path(name).expanduser()
    adapted = base_of(local)
    base = adapted or (str(local) if local.is_dir() else name)
    if adapted and (own := LoraConfig.from_pretrained(str(local)).r) != rank:
        raise BadInput(f"{name} is an adapter of rank {own}, and can go on only as one. Give --rank {own}.")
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
            f"Training {name} takes about {needed / GB:,.0f} GB, and the {device} has {free / GB:,.0f} GB free. "
            f"Choose a smaller --model{'' if rank else ', LoRA (a --rank above 0)'} or a larger machine."
        )
    if not AutoTokenizer.from_pretrained(base).chat_template:
        raise BadInput(f"{name} has no chat template. Choose its instruction-tuned version.")


def load(name: str, rank: int, seed: int, settings: Settings) -> tuple[Any, Any]:
    """A copy of the model to train, and its tokenizer. An adapter goes on being trained as one."""
    set_seed(seed)  # LoRA begins at random.
    folder = weights(name, settings.home)
    base = base_of(folder)
    dtype = getattr(torch, placement(settings)[1]) if rank else torch.float32
    model = AutoModelForCausalLM.from_pretrained(weights(base or name, settings.home), dtype=dtype)
    if base:
        model = PeftModel.from_pretrained(model, folder, is_trainable=True)
    elif rank:
        model = get_peft_model(model, LoraConfig("CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear"))
        # By the name that it was given, so that the adapter can move to another machine.
        local = Path(name).expanduser()
        model.peft_config["default"].base_model_name_or_path = str(local.absolute()) if local.is_dir() else name
    return model, AutoTokenizer.from_pretrained(folder)
