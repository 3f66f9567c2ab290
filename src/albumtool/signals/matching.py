"""Which photos show what a sentence says, or what another photo shows."""

import math

import numpy as np

from albumtool.arrays import Floats, Mask
from albumtool.system.workers import map_ahead

_LEAST_FOR_WORDS = 0.06  # set on the `tuning` half of benchmarks/queries.toml
# The more photos, the nearer the best of them comes to an absent thing.
_FEW, _PER_LOG_PHOTOS, _SURELY_THERE = 60, 0.0075, 0.095
_BEHIND_THE_BEST = 0.035
_LEAST_FOR_A_PHOTO = 0.8
_BLOCK = 1024


def cosines_to(vector: Floats, embeddings: Floats) -> Floats:
    return products(vector.astype(np.float32)[None], embeddings)[0]


def products(directions: Floats, embeddings: Floats) -> Floats:
    """(directions, photos). einsum, unlike BLAS, gives equal rows equal scores in any place."""

    def of_block(start: int) -> Floats:
        block = embeddings[start : start + _BLOCK].astype(np.float32, copy=False)
        return np.einsum("ij,dj->di", block, directions)

    starts = range(0, len(embeddings), _BLOCK)
    return np.hstack([*(map_ahead if len(starts) > 4 else map)(of_block, starts)])


def matches_words(cosines: Floats) -> Mask:
    """What is far behind the best match has only its setting in common with it."""
    best = float(cosines.max(initial=0))
    by_chance = _LEAST_FOR_WORDS + _PER_LOG_PHOTOS * math.log(max(len(cosines) / _FEW, 1))
    is_there = best >= min(by_chance, _SURELY_THERE)
    return is_there & (cosines >= max(_LEAST_FOR_WORDS, best - _BEHIND_THE_BEST))


def matches_a_photo(cosines: Floats) -> Mask:
    return cosines >= _LEAST_FOR_A_PHOTO
