"""SigLIP's image tower: its shape, and its published weights under timm's names."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from albumtool.backbone.weights import WEIGHTS_FILE, damaged_weights

DEPTH = 12
HEADS = 12
WIDTH = 768
PATCH = 16
TOKENS = 14 * 14
MIDDLE_BLOCKS = 7  # after so many, the tokens still say how a photo looks as well as what it shows
EPSILON = 1e-6  # of its layer norms

_IN_BLOCK = {
    "norm1": "layer_norm1",
    "attn.proj": "self_attn.out_proj",
    "norm2": "layer_norm2",
    "mlp.fc1": "mlp.fc1",
    "mlp.fc2": "mlp.fc2",
}
_RENAMED = {
    "patch_embed.proj": "embeddings.patch_embedding",
    "norm": "post_layernorm",
    "attn_pool.proj": "head.attention.out_proj",
    "attn_pool.norm": "head.layernorm",
    "attn_pool.mlp.fc1": "head.mlp.fc1",
    "attn_pool.mlp.fc2": "head.mlp.fc2",
} | {
    f"blocks.{block}.{ours}": f"encoder.layers.{block}.{theirs}"
    for block in range(DEPTH)
    for ours, theirs in _IN_BLOCK.items()
}


def image_weights(folder: Path) -> dict[str, NDArray[np.float32]]:
    try:
        file = safe_open(folder / WEIGHTS_FILE, "np")
    except (SafetensorError, OSError) as error:
        raise damaged_weights(folder, error) from error

    def read(name: str) -> NDArray[np.float32]:
        return file.get_tensor(f"vision_model.{name}")

    with file:
        weights = {
            "pos_embed": read("embeddings.position_embedding.weight")[None],
            "attn_pool.latent": read("head.probe"),
        }
        for part in ("weight", "bias"):
            for ours, theirs in _RENAMED.items():
                weights[f"{ours}.{part}"] = read(f"{theirs}.{part}")
            for block in range(DEPTH):
                weights[f"blocks.{block}.attn.qkv.{part}"] = np.concatenate(
                    [read(f"encoder.layers.{block}.self_attn.{x}_proj.{part}") for x in "qkv"]
                )
            query, key_value = np.split(read(f"head.attention.in_proj_{part}"), [WIDTH])
            weights[f"attn_pool.q.{part}"] = query
            weights[f"attn_pool.kv.{part}"] = key_value
    return weights


def patches_of(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(224, 224, 3) -> (1, 196, 768), scaled to [-1, 1] and ordered as the first layer reads."""
    grid = pixels.reshape(14, PATCH, 14, PATCH, 3).transpose(0, 2, 4, 1, 3)
    return grid.reshape(1, TOKENS, -1).astype(np.float32) / 127.5 - 1
