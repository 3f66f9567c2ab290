"""PETA's forward pass in numpy: importing torch takes longer than a whole cached run."""

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.numpy_layers import Array, gelu, linear, norm, softmax
from albumtool.events.model_file import SCENE_SCALE, EventModel

_PHOTOS_AT_ONCE = 1024


def tokens_of(model: EventModel, embeddings: NDArray[np.floating]) -> Array:
    """(photos, embedding width), unit length -> (photos, width)"""
    config, weights = model.config, model.weights
    tokens = np.zeros((len(embeddings), config.width), np.float32)
    for start in range(0, len(embeddings), _PHOTOS_AT_ONCE):
        rows = slice(start, start + _PHOTOS_AT_ONCE)
        photos = embeddings[rows].astype(np.float32)
        if config.scenes:
            scenes = softmax(SCENE_SCALE * photos @ weights["scene_keys"].T)
            tokens[rows] += scenes @ weights["scene_values"]
        if config.direct:
            tokens[rows] += linear(photos * config.embedding_width**0.5, weights, "direct")
    return tokens


def forward(model: EventModel, tokens: Array, appeal: Array) -> tuple[Array, Array]:
    """Logits (samples, labels), and the CLS token's attention (samples, photos), summing to 1."""
    config, weights = model.config, model.weights
    samples = len(tokens)
    x = tokens + appeal[..., None] * weights["appeal"]  # (samples, photos, width)
    if config.positions:
        x += weights["positions"]
    x = np.concatenate([np.tile(weights["cls"], (samples, 1, 1)), x], axis=1)
    for depth in range(config.depth):
        block = f"blocks.{depth}"
        qkv = linear(norm(x, weights, f"{block}.norm1"), weights, f"{block}.qkv")
        q, k, v = qkv.reshape(*x.shape[:2], 3, config.heads, -1).transpose(2, 0, 3, 1, 4)
        if depth == config.depth - 1:  # nothing reads the last layer's photo tokens
            x, q = x[:, :1], q[:, :, :1]
        attention = softmax(q * q.shape[-1] ** -0.5 @ k.swapaxes(-1, -2))
        x = x + linear((attention @ v).swapaxes(1, 2).reshape(x.shape), weights, f"{block}.proj")
        hidden = linear(norm(x, weights, f"{block}.norm2"), weights, f"{block}.fc1")
        x += linear(gelu(hidden), weights, f"{block}.fc2")
    on_photos = attention[:, :, 0, 1:].mean(1)
    logits = linear(norm(x[:, 0], weights, "norm"), weights, "head")
    return logits, on_photos / on_photos.sum(-1, keepdims=True)
