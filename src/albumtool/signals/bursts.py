"""Runs of near-identical shots."""

from collections.abc import Iterator

import numpy as np

from albumtool.arrays import Floats
from albumtool.signals.near_copies import least_cosines

_AHEAD = 60


def find_bursts(embeddings: Floats, seconds: Floats) -> Iterator[list[int]]:
    """Rows are in the order taken. Each shot is compared with its burst's first, so that a slow
    pan does not chain, and only with those soon after it, so that the cost is linear."""
    free = np.ones(len(embeddings), bool)
    for first in range(len(embeddings)):
        if free[first]:
            later = slice(first + 1, first + 1 + _AHEAD)
            cosines = embeddings[later].astype(np.float32) @ embeddings[first].astype(np.float32)
            least = least_cosines(np.abs(seconds[later] - seconds[first]))
            shots = first + 1 + np.flatnonzero(free[later] & (cosines >= least))
            free[shots] = False
            if len(shots):
                yield [first, *shots.tolist()]
