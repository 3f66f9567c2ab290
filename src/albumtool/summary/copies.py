"""Which photos are one shot taken again."""

import numpy as np

from albumtool.summary.geometry import reduced
from albumtool.summary.signals import Floats, Indices
from albumtool.summary.sketch import EXACT_UP_TO

SAME_SHOT = 0.95  # cosine; just below it is the same scene, often with other people in it
SAME_BURST = 0.88  # enough for photos taken within BURST_SECONDS of each other
BURST_SECONDS = 3.0
_DIMENSIONS = 48


class NearCopies:
    """Answers for one photo at a time. Nothing is grouped, so a slow pan or a whole concert
    never chains into one shot, and the cost is linear in the album."""

    def __init__(self, embeddings: Floats, seconds: Floats) -> None:
        self._embeddings = embeddings
        self._seconds = seconds
        self._points = embeddings[:, :0]
        if len(embeddings) > EXACT_UP_TO:
            self._points = reduced(embeddings, _DIMENSIONS)
        self._lengths = np.einsum("ij,ij->i", self._points, self._points)

    def of(self, index: int) -> Indices:
        """The photo's near-copies, itself included, ascending."""
        in_burst = np.abs(self._seconds - self._seconds[index]) <= BURST_SECONDS
        least = np.where(in_burst, SAME_BURST, SAME_SHOT)
        # Reducing never lengthens a distance, so this first look misses nothing.
        gaps = self._lengths + self._lengths[index] - 2 * (self._points @ self._points[index])
        close = np.flatnonzero(gaps <= 2 * (1 - least) + 0.01)
        photo = self._embeddings[index]
        if len(close) > len(gaps) // 8:
            cosines = (self._embeddings @ photo)[close]
        else:
            cosines = self._embeddings[close] @ photo
        return close[(cosines >= least[close]) | (close == index)]
