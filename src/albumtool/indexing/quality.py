"""Sharpness, exposure and flatness, measured on a photo's pixels in a few milliseconds."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

QUALITY_VERSION = 2  # part of the cache's key: raise it when any column changes

_SHORT_SIDE = 224  # every decode offers this much, so all photos are judged at one scale
_LONG_SIDE_LIMIT = 896
_TILE = 32
_MOST_GRAIN = 5.0  # more than this in every tile is texture, such as foliage
_ANGLES = np.linspace(0, np.pi, 16, endpoint=False)
_PROJECTION = np.stack([np.cos(_ANGLES) ** 2, np.sin(2 * _ANGLES), np.sin(_ANGLES) ** 2])

Floats = NDArray[np.float32]


class Quality(IntEnum):
    """The columns of a quality vector. All lie between 0 and 1."""

    SHARPNESS = 0  # of the sharpest part, in its worst direction
    OVERALL_SHARPNESS = 1  # of all edges together, in their worst direction
    BRIGHTNESS = 2  # mean luma
    HIGHLIGHT = 3  # what the brightest 0.5% of the picture reaches, in any colour
    CONTRAST = 4  # standard deviation of luma
    DARK = 5  # share of nearly black pixels
    BLOWN = 6  # share of nearly white pixels
    COLOURFULNESS = 7  # mean chroma
    FLAT = 8  # share of pixels that equal their neighbours exactly, black aside


def measure_quality(image: Image.Image) -> Floats:
    """The `Quality` columns of an RGB picture of any size."""
    scale = _SHORT_SIDE / min(image.size)
    width, height = (min(round(side * scale), _LONG_SIDE_LIMIT) for side in image.size)
    grey = image.convert("L").resize((width, height), Image.Resampling.BICUBIC)
    luma = np.asarray(grey, np.float32)
    # Sampled, not averaged: averaging would smooth away the noise that tells a photo from a screen.
    sample = np.asarray(image.resize((width // 2, height // 2), Image.Resampling.NEAREST))
    red, green, blue = np.ascontiguousarray(sample.transpose(2, 0, 1))
    peak = np.maximum(np.maximum(red, green), blue)
    trough = np.minimum(np.minimum(red, green), blue)
    colour = (red.astype(np.int32) << 16) | (green.astype(np.int32) << 8) | blue
    flat = (colour[1:, 1:] == colour[:-1, 1:]) & (colour[1:, 1:] == colour[1:, :-1])
    brightest = np.searchsorted(np.bincount(peak.ravel()).cumsum(), 0.995 * peak.size)

    values = np.empty(len(Quality), np.float32)
    values[[Quality.SHARPNESS, Quality.OVERALL_SHARPNESS]] = _sharpness(grey, luma)
    values[Quality.BRIGHTNESS] = luma.mean() / 255
    values[Quality.HIGHLIGHT] = brightest / 255
    values[Quality.CONTRAST] = luma.std() / 255
    values[Quality.DARK] = (peak < 24).mean()
    values[Quality.BLOWN] = (trough > 245).mean()
    values[Quality.COLOURFULNESS] = (peak - trough).mean() / 255
    values[Quality.FLAT] = (flat & (peak[1:, 1:] > 8)).mean()
    return values


def outline(image: Image.Image) -> bytes:
    """8 x 8 levels of grey, by which most look-alikes are told apart without decoding them."""
    return image.convert("L").resize((8, 8), Image.Resampling.BOX).tobytes()


def _sharpness(grey: Image.Image, luma: Floats) -> tuple[float, float]:
    """The share of edge energy that a slight blur removes: little, if already blurred.

    A share does not depend on exposure, and a plain sky adds to neither side of it. Taking the
    worst direction catches motion blur, and the best tiles forgive a soft background.
    """
    fine = _edge_energy(luma)
    coarse = _edge_energy(np.asarray(grey.filter(ImageFilter.BoxBlur(1)), np.float32))
    # Grain is sharp even in a blurred photo. The quieter tiles show how much of it there is.
    grain = min(float(np.quantile((fine - coarse).min(axis=1), 0.3)), _MOST_GRAIN)
    edges = (fine - grain).clip(0)
    detail = (edges - coarse).clip(0)
    floor = 1.0 + grain  # keeps tiles that hold next to nothing from counting
    tiles = (detail / (edges + floor + 0.1 * edges.mean())).min(axis=1)
    best = np.sort(tiles)[-3:].mean()
    overall = (detail.mean(axis=0) / (edges.mean(axis=0) + floor)).min()
    return float(best), float(overall)


def _edge_energy(luma: Floats) -> NDArray[np.float64]:
    """Mean squared slope, tiles x directions, from each tile's structure tensor."""
    falling, rising = luma[1:, 1:] - luma[:-1, :-1], luma[1:, :-1] - luma[:-1, 1:]
    rows, columns = (side // _TILE for side in falling.shape)
    top, left = (side % _TILE // 2 for side in falling.shape)
    u, v = (
        slope[top : top + rows * _TILE, left : left + columns * _TILE].reshape(
            rows, _TILE, columns, _TILE
        )
        for slope in (falling, rising)
    )
    tensor = [np.einsum("iajb,iajb->ij", a, b).ravel() for a, b in ((u, u), (u, v), (v, v))]
    return np.stack(tensor, axis=1) @ _PROJECTION / _TILE**2
