"""HDR pictures in ordinary colours. Shown unmapped they are grey and dull, and clipped they lose their skies."""

from functools import cache

import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Light = NDArray[np.float64]
_WHITE = 203  # Nits: paper white in HDR, by ITU-R BT.2408.
_KNEE = 0.5  # Light above this share of white is compressed.
_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_POINTS = 33


def ordinary(image: Image.Image, transfer: int) -> Image.Image:
    """An image of the file's own RGB codes, as sRGB."""
    return image.filter(_table(transfer)) if transfer in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67) else image


@cache
def _table(transfer: int) -> ImageFilter.Color3DLUT:
    codes = np.indices([_POINTS] * 3).reshape(3, -1)[::-1].T / (_POINTS - 1)
    nits = _pq(codes) if transfer == ColorTrc.SMPTE2084 else _hlg(codes)
    light = (nits / _WHITE @ _TO_BT709.T).clip(1e-9)
    peak = light.max(axis=1, keepdims=True)
    over = (peak - _KNEE).clip(0)
    light *= (peak - over + over / (1 + over / (1 - _KNEE))) / peak
    return ImageFilter.Color3DLUT(_POINTS, (light ** (1 / 2.2)).astype(np.float32))


def _pq(codes: Light) -> Light:
    """SMPTE ST 2084."""
    power = codes ** (1 / 78.84375)
    return np.asarray(10_000 * ((power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125))


def _hlg(codes: Light) -> Light:
    """ITU-R BT.2100, on a display of 1,000 nits."""
    scene = np.where(codes <= 0.5, codes**2 / 3, (np.exp((codes - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return np.asarray(1000 * scene * (scene @ [0.2627, 0.6780, 0.0593])[:, None] ** 0.2)
