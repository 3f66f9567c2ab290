"""PETA: a transformer over an album's photos, which names the event and weighs each photo.

Glaser et al., "PETA: Photo Albums Event Recognition using Transformers Attention", 2021. This is
the model that runs, in numpy, because importing torch takes longer than a whole cached run.
`training/events/peta_torch.py` is the same model in torch, and a test holds the two together.

In the shapes, B is the number of samples, S the photos in one, D the width and H the heads.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats
from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.backbone.numpy_layers import Array, attention_weights, gelu, linear, norm, softmax
from albumtool.errors import AlbumtoolError
from albumtool.events.occasions import Occasion, branches_of

SCENE_SCALE = 117.0  # SigLIP's own logit scale
_PHOTOS_AT_ONCE = 1024

Weights = Mapping[str, NDArray[np.float32]]


class Calibration(NamedTuple):
    """How the two heads' logits become scores, as fitted on real albums."""

    temperature: float  # of the softmax over occasions
    label_weight: float  # of a label's own logit
    occasion_weight: float  # of the logit of its occasions' share
    shift: float


@dataclass(frozen=True)
class PetaConfig:
    labels: tuple[str, ...]
    backbone: str = SIGLIP_NAME
    embedding_width: int = 768
    width: int = 128  # the paper's is the embedding's; this one fits in a wheel
    mlp_width: int = 256
    depth: int = 6
    heads: int = 8
    sample_size: int = 32
    sampling: str = "random"  # or "uniform": evenly spaced, in the order taken
    positions: bool = True
    scenes: int = 0  # how many captions a photo is projected onto; 0 for none
    scene_scale: float = SCENE_SCALE  # logits per unit of cosine to a caption
    direct: bool = True  # whether the embedding itself also feeds the token
    threshold: float = 0.5
    occasions: tuple[Occasion, ...] = ()  # not in the paper; a second head chooses among them
    calibration: Calibration | None = None  # for a model with occasions

    @cached_property
    def branches(self) -> Floats:
        return branches_of(self.occasions)

    @cached_property
    def labels_of_occasions(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Two of (occasions, labels): where an occasion always has a label, and where often."""
        always, also = np.zeros((2, len(self.occasions), len(self.labels)))
        for row, occasion in enumerate(self.occasions):
            always[row, [*map(self.labels.index, occasion.labels)]] = 1
            also[row, [*map(self.labels.index, occasion.also)]] = 1
        return always, also * (1 - always)


@dataclass(frozen=True, eq=False)
class EventModel:
    config: PetaConfig
    weights: Weights
    # What training keeps for evaluation, such as the per-photo baseline; prediction ignores it.
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)


def tokens_of(model: EventModel, embeddings: NDArray[np.floating]) -> Array:
    """Each photo's token x_s (section 3.2): (photos, embedding width) -> (photos, D).

    The paper feeds the embedding in as it is. A model trained on sentences first compares it with
    its captions, which closes the gap between the embeddings of photos and of sentences.
    """
    config, weights = model.config, model.weights
    if (width := embeddings.shape[1]) != config.embedding_width:
        raise AlbumtoolError(
            f"the model expects {config.embedding_width} numbers a photo, "
            f"but its backbone {config.backbone} gives {width}"
        )
    tokens = np.zeros((len(embeddings), config.width), np.float32)
    for start in range(0, len(embeddings), _PHOTOS_AT_ONCE):
        rows = slice(start, start + _PHOTOS_AT_ONCE)
        photos = embeddings[rows].astype(np.float32, copy=False)  # of unit length
        if config.scenes:
            tokens[rows] += scene_shares(model, photos) @ weights["scene_values"]
        if config.direct:
            tokens[rows] += linear(photos * config.embedding_width**0.5, weights, "direct")
    return tokens


def scene_shares(model: EventModel, photos: Array) -> Array:
    """How far each photo shows each caption: (photos, captions), with rows that sum to 1."""
    centred = photos - model.weights["scene_centre"]
    return softmax(model.config.scene_scale * centred @ model.weights["scene_keys"].T)


def forward(model: EventModel, tokens: Array, appeal: Array) -> tuple[Array, Array]:
    """From tokens (B, S, D) and appeal (B, S) to logits and importance (B, S).

    The logits are the labels', then any occasions' with a last one for no occasion.
    """
    config, weights = model.config, model.weights

    # Section 3.3: z = x + a positional encoding, behind a CLS token. Appeal is not in the paper.
    z = tokens + appeal[..., None] * weights["appeal"]  # (B, S, D)
    if config.positions:
        z += weights["positions"]
    z = np.concatenate([np.tile(weights["cls"], (len(z), 1, 1)), z], axis=1)  # (B, 1 + S, D)

    for depth in range(config.depth):
        block = f"blocks.{depth}"
        qkv = linear(norm(z, weights, f"{block}.norm1"), weights, f"{block}.qkv")
        heads = qkv.reshape(*z.shape[:2], 3, config.heads, -1)
        q, k, v = heads.transpose(2, 0, 3, 1, 4)  # each (B, H, 1 + S, D / H)
        if depth == config.depth - 1:  # only the CLS token is read after the last layer
            z, q = z[:, :1], q[:, :, :1]

        # Equation 1: softmax(Q K^T / sqrt(D / H)) V
        attention = attention_weights(q, k)  # (B, H, queries, 1 + S)
        mixed = (attention @ v).swapaxes(1, 2).reshape(z.shape)  # (B, queries, D)
        z = z + linear(mixed, weights, f"{block}.proj")

        hidden = linear(norm(z, weights, f"{block}.norm2"), weights, f"{block}.fc1")
        z += linear(gelu(hidden), weights, f"{block}.fc2")

    album = norm(z[:, 0], weights, "norm")  # (B, D)
    logits = linear(album, weights, "head")  # (B, labels)
    if config.occasions:
        logits = np.hstack([logits, linear(album, weights, "occasion_head")])
    # Section 4: the last layer's attention from CLS to each photo, averaged over the heads.
    importance = attention[:, :, 0, 1:].mean(1)  # (B, S)
    return logits, importance / importance.sum(-1, keepdims=True)
