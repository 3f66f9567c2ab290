"""What is particular to each pick, and which photos it was chosen over."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from albumtool.arrays import Floats, Mask
from albumtool.signals.geometry import nearest


class Why(Enum):
    KEPT = auto()
    STARS = auto()
    FAVOURITE = auto()
    FITS_SUBJECT = auto()
    BEST_NEAR_COPY = auto()
    ONLY_OF_ITS_DAY = auto()


class Reason(NamedTuple):
    why: Why
    number: int = 0  # of stars or shots


def stand_ins(embeddings: Floats, picks: Sequence[int], shown: Mask) -> list[tuple[int, ...]]:
    """For each pick, the other photos of `shown` that are nearest to it, nearest first."""
    is_other = shown.copy()  # np.setdiff1d would import numpy.ma, which slows a cached run
    is_other[list(picks)] = False
    others = np.flatnonzero(is_other)
    centres = embeddings[list(picks)]
    groups: list[list[tuple[float, int]]] = [[] for _ in picks]
    for block in np.array_split(others, len(others) // 2048 + 1):
        photos = embeddings[block]
        owners = nearest(photos, centres)
        cosines = np.einsum("ij,ij->i", photos, centres[owners])
        for owner, cosine, index in zip(owners, cosines.tolist(), block.tolist(), strict=True):
            groups[owner].append((-cosine, index))
    return [tuple(index for _, index in sorted(group)) for group in groups]
