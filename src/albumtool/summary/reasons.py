"""What is particular to each pick, and which photos it was chosen over."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from albumtool.arrays import Mask
from albumtool.signals.geometry import nearest
from albumtool.signals.near_copies import NearCopies, same_moment

_ONE_SCENE = 0.8  # the least cosine of a photo that could have taken a pick's place, at any time


class Why(Enum):
    KEPT = auto()
    STARS = auto()
    FAVOURITE = auto()
    FITS_SUBJECT = auto()
    MOMENT = auto()
    PEOPLE = auto()
    MOST_PHOTOGRAPHED = auto()
    BEST_NEAR_COPY = auto()
    BEST_OF_ITS_SCENE = auto()
    ITS_DAY = auto()
    ITS_EVENT = auto()
    AMONG_THE_BEST = auto()
    UNLIKE_THE_OTHERS = auto()
    FILLS_A_PLACE = auto()


class Reason(NamedTuple):
    why: Why
    number: int = 0  # of stars or photos
    words: str = ""


def stand_ins(copies: NearCopies, picks: Sequence[int], shown: Mask) -> list[tuple[int, ...]]:
    """For each pick, the other photos of `shown` that are of its scene, nearest first."""
    is_other = shown.copy()  # np.setdiff1d would import numpy.ma, which slows a cached run
    is_other[list(picks)] = False
    others, chosen = np.flatnonzero(is_other), np.array(picks)
    centres, faces = copies.embeddings[chosen], copies.faces
    groups: list[list[tuple[float, int]]] = [[] for _ in picks]
    for block in np.array_split(others, len(others) // 2048 + 1):
        photos = copies.embeddings[block]
        owners = nearest(photos, centres)
        cosines = np.einsum("ij,ij->i", photos, centres[owners])
        apart = copies.seconds[block] - copies.seconds[chosen[owners]]
        for at in np.flatnonzero((cosines >= _ONE_SCENE) | same_moment(cosines, apart)).tolist():
            if not faces.show_others(block[at], faces, chosen[owners[at]]):
                groups[owners[at]].append((-cosines[at], int(block[at])))
    return [tuple(index for _, index in sorted(group)) for group in groups]
