"""Which photos are one shot taken again, and which were taken at one moment."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from albumtool.arrays import Floats, Indices, Mask
from albumtool.photos.photo import Photo
from albumtool.photos.shots import Still
from albumtool.signals.copies.evidence import Evidence
from albumtool.signals.faces import Faces
from albumtool.signals.geometry import reduced

# The least cosine of one shot taken again. From 0.91 to 0.95 lie both a slightly reframed copy and
# the same scene with other people in it, so the time between two photos helps to decide.
_IN_A_BURST, _BURST_SECONDS = 0.88, 3.0
_SOON_OR_UNDATED, _SOON_SECONDS = 0.925, 30.0
_LATER = 0.945
_ALIKE = _SOON_OR_UNDATED
_AT_ONCE, _AT_ONCE_SECONDS = 0.7, 120.0
_ONE_SCENE, _ONE_SCENE_SECONDS = 0.85, 900.0  # undated photos have only this
_RETAKE_SECONDS = 10  # for `duplicates`, which also confirms each on its pixels
_COMPARED_IN_FULL = 2000  # photos; a larger album is first compared in fewer dimensions
_DIMENSIONS = 48
_BLOCK = 4096
_MOST_FOLLOWED = 100  # look-alikes whose near-copies are sought; each costs a pass over the album


def least_cosines(seconds_apart: Floats) -> Floats:
    least = np.where(seconds_apart > _SOON_SECONDS, _LATER, _SOON_OR_UNDATED)
    least[seconds_apart <= _BURST_SECONDS] = _IN_A_BURST
    return least


def same_moment(cosines: Floats, seconds_apart: Floats) -> Mask:
    """Though they may be framed differently."""
    apart = np.abs(seconds_apart)
    at_once = (cosines >= _AT_ONCE) & (apart <= _AT_ONCE_SECONDS)
    return at_once | ((cosines >= _ONE_SCENE) & ~(apart > _ONE_SCENE_SECONDS))


class NearCopies:
    """Answers for one photo at a time. Nothing is grouped, so a slow pan or a whole concert
    never chains into one shot, and the cost is linear in the album. Shots of other people are
    never alike, however much of the picture a backdrop fills."""

    def __init__(self, embeddings: Floats, seconds: Floats, faces: Faces | None = None) -> None:
        self.faces = Faces.none(len(embeddings)) if faces is None else faces
        self.embeddings = embeddings = embeddings.astype(np.float32, copy=False)
        self.seconds = seconds
        self._points = embeddings[:, :0]
        if len(embeddings) > _COMPARED_IN_FULL:
            self._points = reduced(embeddings, _DIMENSIONS)
        self._lengths = np.einsum("ij,ij->i", self._points, self._points)

    def of(self, index: int) -> Indices:
        """The photo's near-copies, itself included, ascending."""
        return self._within(index, least_cosines(np.abs(self.seconds - self.seconds[index])))

    def look_alikes(self, index: int) -> Indices:
        """Those that show its scene in much the same way, whenever they were taken."""
        return self._within(index, np.full(len(self.seconds), _ALIKE))

    def resembling(self, others: "NearCopies") -> Mask:
        """The look-alikes of some photos from elsewhere, and their near-copies.

        Without those, the frame of a burst that happens to lie furthest off would pass for new.
        """
        blocks = np.array_split(self.embeddings, len(self.embeddings) // _BLOCK + 1)
        is_close = np.concatenate([block @ others.embeddings.T >= _ALIKE for block in blocks])
        is_alike = is_close.sum(axis=1) > 0
        for index in np.flatnonzero(is_alike & (self.faces.widest > 0)).tolist():
            close = np.flatnonzero(is_close[index]).tolist()
            is_alike[index] = not all(self.faces.show_others(index, others.faces, i) for i in close)
        for index in np.flatnonzero(is_alike)[:_MOST_FOLLOWED]:
            is_alike[self.of(int(index))] = True
        return is_alike

    def _within(self, index: int, least: Floats) -> Indices:
        close = self._close_to(index, least)
        if len(close) == 1 or not self.faces.widest[index]:
            return close
        return close[[not self.faces.show_others(index, self.faces, other) for other in close]]

    def _close_to(self, index: int, least: Floats) -> Indices:
        if not self._points.size:
            is_close = self.embeddings @ self.embeddings[index] >= least
            is_close[index] = True
            return np.flatnonzero(is_close)
        # Reducing never lengthens a distance, so this first look misses nothing.
        gaps = self._lengths + self._lengths[index] - 2 * (self._points @ self._points[index])
        close = np.flatnonzero(gaps <= 2 * (1 - least) + 0.01)
        photo = self.embeddings[index]
        if len(close) > len(gaps) // 8:
            cosines = (self.embeddings @ photo)[close]
        else:
            cosines = self.embeddings[close] @ photo
        return close[(cosines >= least[close]) | (close == index)]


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
    faces: Faces,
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
        first = np.searchsorted(moments, moments[best] - _RETAKE_SECONDS)
        last = np.searchsorted(moments, moments[best] + _RETAKE_SECONDS, "right")
        near = first + np.flatnonzero(is_free[first:last])
        cosines = embeddings[near].astype(np.float32) @ embeddings[best].astype(np.float32)
        alike = (row for row in near[cosines >= _IN_A_BURST].tolist())
        alike = (row for row in alike if not faces.show_others(best, faces, row))
        rows = {stills[row]: row for row in alike if _at_once(photos[best], photos[row])}
        if retakes := [rows[b] for _, b in evidence.retakes([(stills[best], b) for b in rows])]:
            is_free[retakes] = False
            yield best, retakes


def _at_once(first: Photo, second: Photo) -> bool:
    pause = abs((first.moment or 0) - (second.moment or 0))
    return first.camera == second.camera and pause <= _RETAKE_SECONDS
