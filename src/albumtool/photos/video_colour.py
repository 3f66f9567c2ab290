"""Colours that a file names by codes, as video does (ITU-T H.273): wide gamut, and HDR."""

from typing import Any

import numpy as np
from PIL import Image

DISPLAY_P3 = ((12, 13), (12, 1), (12, 2))  # primaries, and a transfer that is shown as sRGB's
ADOBE_RGB = (-1, -1)  # H.273 has no codes for it

_PQ, _HLG = 16, 18
_TO_SRGB = {  # in linear light, by the code of the primaries
    9: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),
    12: ((1.2249, -0.2249, 0.0), (-0.0421, 1.0421, 0.0), (-0.0196, -0.0786, 1.0983)),
    ADOBE_RGB[0]: ((1.3983, -0.3983, 0.0), (0.0, 1.0, 0.0), (0.0, -0.0429, 1.0429)),
}  # 9 is BT.2020, and 12 Display P3
_KNEE = 0.6  # above it, HDR highlights are squeezed into what is left below white
_STEPS = 4095

Array = np.ndarray[Any, Any]


def to_srgb(image: Image.Image, primaries: int, transfer: int) -> Image.Image:
    """Read as sRGB, such a picture would look grey and flat. Converts the RGB `image` in place."""
    is_hdr = transfer in (_PQ, _HLG)
    if not is_hdr and primaries not in _TO_SRGB:
        return image
    to_light = _light(np.arange(256) / 255, transfer).astype(np.float32)
    matrix = np.array(_TO_SRGB.get(primaries, np.eye(3)), np.float32).T
    levels = np.arange(_STEPS + 1) / _STEPS
    signal = np.where(levels <= 0.0031308, 12.92 * levels, 1.055 * levels ** (1 / 2.4) - 0.055)
    to_signal = (signal * 255 + 0.5).astype(np.uint8)
    for top in range(0, image.height, 64):
        box = 0, top, image.width, min(top + 64, image.height)
        light = to_light[np.asarray(image.crop(box))] @ matrix
        if is_hdr:
            over = np.maximum(light - _KNEE, 0)
            light = light - over + over / (1 + over / (1 - _KNEE))
        steps = (light.clip(0, 1) * _STEPS + 0.5).astype(np.uint16)
        image.paste(Image.fromarray(to_signal[steps]), box)
    return image


def _light(signal: Array, transfer: int) -> Array:
    """Linear light with white paper at 1, which for HDR is 203 cd/m2 (ITU-R BT.2100, BT.2408)."""
    if transfer == ADOBE_RGB[1]:
        return signal ** (563 / 256)
    if transfer == _PQ:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        return ratio ** (1 / 0.1593017578125) * 10000 / 203
    if transfer == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2 * 1000 / 203
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
