"""Which photos are one shot taken again."""

import numpy as np

from albumtool.arrays import Floats, Indices, Mask
from albumtool.signals.geometry import reduced

# The least cosine of one shot taken again. From 0.91 to 0.95 lie both a slightly reframed copy and
# the same scene with other people in it, so the time between two photos helps to decide.
_IN_A_BURST, _BURST_SECONDS = 0.88, 3.0
_SOON_OR_UNDATED, _SOON_SECONDS = 0.925, 30.0
_LATER = 0.945
_ALIKE = _SOON_OR_UNDATED
_COMPARED_IN_FULL = 2000  # photos; a larger album is first compared in fewer dimensions
_DIMENSIONS = 48
_BLOCK = 4096
_MOST_FOLLOWED = 100  # look-alikes whose near-copies are sought; each costs a pass over the album


def least_cosines(seconds_apart: Floats) -> Floats:
    least = np.where(seconds_apart > _SOON_SECONDS, _LATER, _SOON_OR_UNDATED)
    least[seconds_apart <= _BURST_SECONDS] = _IN_A_BURST
    return least


class NearCopies:
    """Answers for one photo at a time. Nothing is grouped, so a slow pan or a whole concert
    never chains into one shot, and the cost is linear in the album."""

    def __init__(self, embeddings: Floats, seconds: Floats) -> None:
        self._embeddings = embeddings
        self._seconds = seconds
        self._points = embeddings[:, :0]
        if len(embeddings) > _COMPARED_IN_FULL:
            self._points = reduced(embeddings, _DIMENSIONS)
        self._lengths = np.einsum("ij,ij->i", self._points, self._points)

    def of(self, index: int) -> Indices:
        """The photo's near-copies, itself included, ascending."""
        return self._within(index, least_cosines(np.abs(self._seconds - self._seconds[index])))

    def look_alikes(self, index: int) -> Indices:
        """Those that show its scene in much the same way, whenever they were taken."""
        return self._within(index, np.full(len(self._seconds), _ALIKE))

    def resembling(self, others: Floats) -> Mask:
        """The look-alikes of some photos from elsewhere, and their near-copies.

        Without those, the frame of a burst that happens to lie furthest off would pass for new.
        """
        others = others.astype(np.float32)
        blocks = np.array_split(self._embeddings, len(self._embeddings) // _BLOCK + 1)
        is_alike = np.concatenate([(block @ others.T >= _ALIKE).any(axis=1) for block in blocks])
        for index in np.flatnonzero(is_alike)[:_MOST_FOLLOWED]:
            is_alike[self.of(int(index))] = True
        return is_alike

    def _within(self, index: int, least: Floats) -> Indices:
        if not self._points.size:
            is_close = self._embeddings @ self._embeddings[index] >= least
            is_close[index] = True
            return np.flatnonzero(is_close)
        # Reducing never lengthens a distance, so this first look misses nothing.
        gaps = self._lengths + self._lengths[index] - 2 * (self._points @ self._points[index])
        close = np.flatnonzero(gaps <= 2 * (1 - least) + 0.01)
        photo = self._embeddings[index]
        if len(close) > len(gaps) // 8:
            cosines = (self._embeddings @ photo)[close]
        else:
            cosines = self._embeddings[close] @ photo
        return close[(cosines >= least[close]) | (close == index)]
