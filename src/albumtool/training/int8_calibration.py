"""Measuring what each linear layer of the backbone receives, on drawn pictures."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from albumtool.backbone.int8.activations import Channels
from albumtool.backbone.numpy_layers import Array, attention_weights, gelu, linear, norm
from albumtool.backbone.siglip import DEPTH, EPSILON, HEADS, TOKENS, WIDTH, patches_of

_PICTURES = 4


def calibrate(weights: Mapping[str, Array]) -> dict[str, Channels]:
    """The input channels of every block's four layers, by the layer's name."""
    measured = {}

    def measure(x: Array, layer: str) -> Array:
        mean = x.mean((0, 1))
        eighth_powers = np.square(np.square(np.square(x - mean)))
        measured[layer] = Channels(mean, eighth_powers.mean((0, 1)) ** (1 / 8))
        return linear(x, weights, layer)

    patches = np.concatenate([patches_of(picture) for picture in _pictures()])
    x = patches @ weights["patch_embed.proj.weight"].reshape(WIDTH, -1).T
    x += weights["patch_embed.proj.bias"] + weights["pos_embed"]
    for depth in range(DEPTH):
        block = f"blocks.{depth}"
        qkv = measure(norm(x, weights, f"{block}.norm1", EPSILON), f"{block}.attn.qkv")
        q, k, v = qkv.reshape(-1, TOKENS, 3, HEADS, WIDTH // HEADS).transpose(2, 0, 3, 1, 4)
        mixed = attention_weights(q, k) @ v
        x += measure(mixed.swapaxes(1, 2).reshape(x.shape), f"{block}.attn.proj")
        hidden = measure(norm(x, weights, f"{block}.norm2", EPSILON), f"{block}.mlp.fc1")
        x += measure(gelu(hidden), f"{block}.mlp.fc2")
    return measured


def _pictures() -> list[NDArray[np.uint8]]:
    """Overlapping discs of all sizes, which have a photo's statistics and need no licence."""
    rng = np.random.default_rng(0)
    pictures = []
    for number in range(_PICTURES):
        picture = Image.new("RGB", (448, 448), "grey")
        draw = ImageDraw.Draw(picture)
        radii = np.sort(np.minimum(200, 4 / rng.random(1500) ** 0.6))[::-1]
        for radius in radii[: 100 * 3**number]:
            colour = np.clip(rng.uniform(0, 255) + rng.normal(0, 35, 3), 0, 255).astype(int)
            draw.circle(rng.uniform(0, 448, 2).tolist(), radius, tuple(colour.tolist()))
        picture = picture.filter(ImageFilter.GaussianBlur(number % 2 * 1.5))
        pictures.append(np.asarray(picture.reduce(2)))
    return pictures
