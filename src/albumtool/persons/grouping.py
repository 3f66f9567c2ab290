"""Which faces are of one person, in time and memory linear in their number.

Faces are first grouped within each occasion, where light and age are the same and few people are
present. Those groups are then joined across occasions, in the order taken and more warily. So
later photos leave the earlier occasions' groups whole. Joining two people is worse than splitting
one, and two faces of one photo are never joined.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from albumtool.arrays import Floats, Indices, Mask
from albumtool.persons.linkage import link, roots, sums_by, top_two
from albumtool.signals.faces import NOBODY, Faces

GROUPING_VERSION = 1  # raise it when the same faces would give other groups

_PAUSE_SECONDS = 8 * 3600  # between two occasions
_AT_ONCE = 1500  # faces of an occasion, new groups, and earlier groups that are still compared
_WITHIN, _ACROSS = 0.42, 0.52  # the least likeness, as in `looks`
_UNCLEAR = 0.8  # small and blurred faces of strangers resemble each other
# Someone who is in many of the similar photos is the likely owner of a doubtful face. The bar
# rises as that person's share of the faces falls, which keeps wrong faces to a like share of each.
_FOR_ALL, _PER_LOG_SHARE, _REGULAR, _LEAD = 0.32, 0.0375, 3, 0.05
_SIMILAR = 30  # photos


def group_faces(faces: Faces, scenes: Floats, seconds: Floats, is_shown: Mask) -> Indices:
    """For each face, the first face of its group, or NOBODY.

    The other arrays have a row for each photo, in the order taken; `scenes` are their embeddings.
    """
    known = np.flatnonzero(faces.has_vector & is_shown[faces.photos])
    into, library = np.arange(len(faces)), _Library()
    for members in _occasions(known, faces.photos[known], seconds):
        photos = faces.photos[members]
        sums = faces.vectors(members) * np.where(faces.is_clear[members], 1, _UNCLEAR)[:, None]
        sums, sizes = sums.astype(np.float32), np.ones(len(members), np.float32)
        apart = photos[:, None] == photos
        labels = link(sums, sizes, apart, _WITHIN)
        labels = _with_doubtful(labels, faces, members, sums, apart, scenes)
        into[members] = members[labels]
        firsts = np.flatnonzero(labels == np.arange(len(labels)))
        library.add(
            members[firsts], sums[firsts], sizes[firsts], apart[np.ix_(firsts, firsts)], into
        )
    library.join(into)
    groups = np.full(len(faces), NOBODY)
    groups[known] = known[_first_of_each(roots(into)[known])]
    return groups


def _first_of_each(labels: Indices) -> Indices:
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[places]


def _occasions(known: Indices, photos: Indices, seconds: Floats) -> Iterator[Indices]:
    """A long one comes in parts, each of whole photos. The undated photos count as one."""
    times = np.nan_to_num(seconds[photos], nan=-1e18)
    edges = [0, *(np.flatnonzero(np.abs(np.diff(times)) > _PAUSE_SECONDS) + 1), len(known)]
    for start, end in pairwise(edges):
        cuts = np.searchsorted(photos, photos[start:end:_AT_ONCE])
        yield from (known[first:last] for first, last in pairwise([*cuts, end]))


def _with_doubtful(
    labels: Indices, faces: Faces, members: Indices, sums: Floats, apart: Mask, scenes: Floats
) -> Indices:
    """Gives lone faces and pairs to the occasion's regulars. They do not change a group's look."""
    sizes = np.bincount(labels, minlength=len(labels))
    regulars = np.flatnonzero(sizes >= _REGULAR)
    strays = np.flatnonzero((sizes > 0) & (sizes < _REGULAR))
    if not (len(regulars) and len(strays)):
        return labels
    own = sums_by(labels, faces.vectors(members), len(labels))[strays] / sizes[strays, None]
    cosines = own @ (sums[regulars] / np.linalg.norm(sums[regulars], axis=1, keepdims=True)).T
    likeliest, (second, best) = regulars[cosines.argmax(axis=1)], top_two(cosines)
    photos, places = np.unique(faces.photos[members], return_inverse=True)
    around = _similar_scenes(scenes[photos].astype(np.float32))[places[strays]][:, places]
    shares = (around & (labels == likeliest[:, None])).sum(axis=1).clip(0.1) / around.sum(axis=1)
    margins = np.where(
        best - second >= _LEAD, best - _FOR_ALL + _PER_LOG_SHARE * np.log(shares), -1
    )
    into = np.arange(len(labels))
    for row in np.argsort(-margins, kind="stable")[: np.count_nonzero(margins >= 0)]:
        stray, regular = strays[row], likeliest[row]
        if not apart[stray, regular]:
            into[stray] = regular
            apart[regular] = apart[:, regular] = apart[regular] | apart[stray]
    return into[labels]


def _similar_scenes(embeddings: Floats) -> Mask:
    """(photos, photos): for each, those that look most like it, itself included."""
    cosines = embeddings @ embeddings.T
    return cosines >= np.sort(cosines, axis=1)[:, -min(_SIMILAR, len(cosines)), None]


class _Library:
    """The groups that new ones are compared with: the largest, and among equals the latest."""

    def __init__(self) -> None:
        self._parts: list[tuple[Any, ...]] = []
        self._new = 0

    def add(self, firsts: Indices, sums: Floats, sizes: Floats, apart: Mask, into: Indices) -> None:
        self._parts.append((firsts, sums, sizes, apart))
        self._new += len(firsts)
        if self._new >= _AT_ONCE:
            self.join(into)

    def join(self, into: Indices) -> None:
        """Notes in `into` which of the groups are one person."""
        if not self._new:
            return
        firsts, sums, sizes = (
            np.concatenate([part[at] for part in self._parts]) for at in range(3)
        )
        apart, start = np.zeros((len(firsts),) * 2, bool), 0
        for *_, block in self._parts:
            apart[start : start + len(block), start : start + len(block)] = block
            start += len(block)
        labels = link(sums, sizes, apart, _ACROSS)
        into[firsts] = firsts[labels]
        left = np.flatnonzero(labels == np.arange(len(labels)))
        kept = np.sort(left[np.argsort(sizes[left], kind="stable")[-_AT_ONCE:]])
        self._parts = [(firsts[kept], sums[kept], sizes[kept], apart[np.ix_(kept, kept)])]
        self._new = 0
