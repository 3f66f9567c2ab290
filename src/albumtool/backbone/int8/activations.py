"""What each linear layer of the backbone receives. models/int8.md says how it was measured."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from albumtool.backbone.numpy_layers import Array
from albumtool.backbone.siglip import DEPTH
from albumtool.backbone.vector_file import read_vectors, write_vectors
from albumtool.system.storage import shipped

ACTIVATIONS_FILE = "int8.safetensors"
_LAYERS = [
    f"blocks.{depth}.{layer}"
    for depth in range(DEPTH)
    for layer in ("attn.qkv", "attn.proj", "mlp.fc1", "mlp.fc2")
]


class Channels(NamedTuple):
    mean: Array
    spread: Array  # about the mean; nearly the peak, since peaks set the size of an int8 step


def load_activations() -> dict[str, Channels]:
    stored = read_vectors(shipped(ACTIVATIONS_FILE), _LAYERS)
    return {layer: Channels(*rows) for layer, rows in stored.items()}


def save_activations(measured: Mapping[str, Channels], path: Path) -> None:
    write_vectors(path, {layer: np.stack(channels) for layer, channels in measured.items()})
