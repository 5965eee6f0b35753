"""Linear layers in 8-bit integers, which a CPU with VNNI multiplies twice as fast as bfloat16."""

import torch


class Int8Linear(torch.nn.Module):
    """Weights are scaled for each output, and inputs for each token as they come."""

    def __init__(self, linear: torch.nn.Linear):
        super().__init__()
        self.weight, scales = _quantised(linear.weight.detach().float())
        self.scales, self.bias = scales.T, linear.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        codes, scales = _quantised(states.flatten(0, -2))
        product = torch._int_mm(codes, self.weight.T).to(states.dtype).mul_(scales)
        return torch.addcmul(self.bias, product, self.scales.to(states.dtype)).view(*states.shape[:-1], -1)


def _quantised(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    scales = rows.abs().amax(1, keepdim=True).clamp(min=1e-6) / 126
    return (rows / scales).round_().to(torch.int8), scales


def quantise(module: torch.nn.Module, names: tuple[str, ...]) -> None:
    for path, child in list(module.named_modules()):
        if isinstance(child, torch.nn.Linear) and path.endswith(names):
            module.set_submodule(path, Int8Linear(child))
