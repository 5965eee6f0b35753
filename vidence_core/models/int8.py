"""Linear layers in 8-bit integers, which an x86 CPU multiplies about twice as fast as floats."""

import torch


class Int8Linear(torch.nn.Module):
    """For a CPU with VNNI. Weights are scaled for each output, and inputs for each token as they come."""

    def __init__(self, linear: torch.nn.Linear):
        super().__init__()
        self.weight, scales = _quantised(linear.weight.detach().float())
        self.scales, self.bias = scales.T, linear.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        codes, scales = _quantised(states.flatten(0, -2))
        product = torch._int_mm(codes, self.weight.T).to(states.dtype).mul_(scales)
        return torch.addcmul(self.bias, product, self.scales.to(states.dtype)).view(*states.shape[:-1], -1)


class Int7Linear(torch.nn.Module):
    """The same for AVX2, which adds pairs of products in 16 bits. Weights give up a bit so that no sum overflows."""

    def __init__(self, linear: torch.nn.Linear):
        super().__init__()
        codes, scales = _quantised(linear.weight.detach().float(), 63)
        self.packed = (
            torch.ops.onednn.qlinear_prepack(codes, None),
            scales[:, 0],
            torch.zeros(len(codes), dtype=torch.long),
        )
        self.bias = linear.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        codes, scales = _quantised(states.flatten(0, -2))
        unsigned, multiply = codes.view(torch.uint8).bitwise_xor_(128), torch.ops.onednn.qlinear_pointwise
        product = multiply(unsigned, 1.0, 128, *self.packed, None, 1.0, 0, torch.float32, "none", [], "")
        return torch.addcmul(self.bias, product, scales).to(states.dtype).view(*states.shape[:-1], -1)


def _quantised(rows: torch.Tensor, largest: int = 126) -> tuple[torch.Tensor, torch.Tensor]:
    scales = rows.abs().amax(1, keepdim=True).clamp(min=1e-6) / largest
    return (rows / scales).round_().to(torch.int8), scales


def quantise(module: torch.nn.Module, names: tuple[str, ...]) -> None:
    """Replace the layers whose names end so, on a CPU that gains by it."""
    if not torch.cpu._is_avx2_supported():
        return
    layer = Int8Linear if torch.cpu._is_vnni_supported() else Int7Linear
    for path, child in list(module.named_modules()):
        if isinstance(child, torch.nn.Linear) and path.endswith(names):
            module.set_submodule(path, layer(child))
