"""Joining groups of faces, the most alike first."""

import numpy as np

from albumtool.arrays import Floats, Indices, Mask

_DOUBT_OF_ONE = 0.1  # a lone face matches a stranger's by chance more often than a group does


def looks(sums: Floats, sizes: Floats | Indices) -> Floats:
    """For each group of faces, a vector whose product with another's says how alike they are.

    That lies between their faces' mean cosine, which is low for someone seen from all sides, and
    the cosine of their centres, which is high for any two large groups.
    """
    lengths = np.sqrt(np.einsum("...i,...i", sums, sums)).clip(1e-6)
    return (sums / np.sqrt(lengths * (sizes + _DOUBT_OF_ONE))[..., None]).astype(np.float32)


def sums_by(labels: Indices, vectors: Floats, count: int) -> Floats:
    sums = np.zeros((count, vectors.shape[1]), np.float32)
    if len(labels):
        order = np.argsort(labels, kind="stable")
        firsts = np.flatnonzero(np.diff(labels[order], prepend=-1))
        sums[labels[order[firsts]]] = np.add.reduceat(vectors[order], firsts)
    return sums


def link(sums: Floats, sizes: Floats, apart: Mask, least: float) -> Indices:
    """For each group, the first of those that it is joined with. That one's `sums`, `sizes` and
    `apart` become those of them all. Groups that are `apart`, as each is from itself, never join.
    """
    look = looks(sums, sizes)
    bounds = np.where(apart, -1, look @ look.T).max(axis=1, initial=-1)
    into = np.arange(len(sums))
    while len(bounds) and bounds[one := int(bounds.argmax())] >= least:
        likeness = look @ look[one]
        likeness[apart[one]] = -1
        other = int(likeness.argmax())
        if likeness[other] < max(least, bounds[one] - 1e-4):  # its partner has joined another
            bounds[one] = likeness[other]
            continue
        first, second = sorted((one, other))
        sums[first] += sums[second]
        sizes[first] += sizes[second]
        apart[first] = apart[:, first] = apart[first] | apart[second]
        look[first], look[second] = looks(sums[first], sizes[first]), 0
        bounds[first], bounds[second] = 2, -1  # above any likeness, so that it is worked out next
        into[second] = first
    return roots(into)


def roots(into: Indices) -> Indices:
    while not np.array_equal(further := into[into], into):
        into = further
    return into


def top_two(scores: Floats) -> Floats:
    """(2, rows): each row's second highest score, or 0 if it has only one, and its highest."""
    return np.sort(np.pad(scores, ((0, 0), (2, 0))), axis=1)[:, -2:].T
