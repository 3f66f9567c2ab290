"""Retakes: one camera, seconds apart, with nearly the same picture."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from albumtool.arrays import Floats
from albumtool.photos.photo import Photo
from albumtool.photos.shots import Still
from albumtool.signals.copies.evidence import Evidence

LONGEST_PAUSE = 10  # seconds
_LEAST_COSINE = 0.88


def with_a_neighbour(photos: Sequence[Photo]) -> list[int]:
    """Those that the same camera took within seconds of another. `photos` all have a time."""
    order = sorted(
        range(len(photos)), key=lambda row: (photos[row].camera or "", photos[row].moment)
    )
    pairs = ((a, b) for a, b in pairwise(order) if _at_once(photos[a], photos[b]))
    return sorted({row for pair in pairs for row in pair})


def find_bursts(
    photos: Sequence[Photo],
    stills: Sequence[Still],
    embeddings: Floats,
    best_first: Sequence[int],
    evidence: Evidence,
) -> Iterator[tuple[int, list[int]]]:
    """Each shot to keep, with its retakes. Rows are in the order taken.

    A retake is compared with the shot that stays for it, so that a slow pan does not chain.
    """
    moments = np.array([photo.moment for photo in photos], float)
    is_free = np.ones(len(photos), bool)
    for best in best_first:
        if not is_free[best]:
            continue
        is_free[best] = False
        first = np.searchsorted(moments, moments[best] - LONGEST_PAUSE)
        last = np.searchsorted(moments, moments[best] + LONGEST_PAUSE, "right")
        near = first + np.flatnonzero(is_free[first:last])
        cosines = embeddings[near].astype(np.float32) @ embeddings[best].astype(np.float32)
        alike = (row for row in near[cosines >= _LEAST_COSINE].tolist())
        rows = {stills[row]: row for row in alike if _at_once(photos[best], photos[row])}
        if retakes := [rows[b] for _, b in evidence.retakes([(stills[best], b) for b in rows])]:
            is_free[retakes] = False
            yield best, retakes


def _at_once(first: Photo, second: Photo) -> bool:
    pause = abs((first.moment or 0) - (second.moment or 0))
    return first.camera == second.camera and pause <= LONGEST_PAUSE
