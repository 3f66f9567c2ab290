"""Neighbours and clusters among vectors, in time and memory linear in their number."""

import numpy as np

from albumtool.arrays import Floats, Indices

_BLOCK = 2048
_ROUNDS = 12


def evenly_spaced(count: int, wanted: int) -> Indices:
    """At most `wanted` of range(count), one from each equal stretch, in order."""
    if count <= wanted:
        return np.arange(count)
    edges = np.linspace(0, count, wanted + 1).astype(np.intp)
    # An even stride would fall in step with bursts of a regular length.
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def nearest(points: Floats, centres: Floats) -> Indices:
    """For each point, the closest centre."""
    offsets = np.einsum("ij,ij->i", centres, centres) / 2
    found = np.empty(len(points), np.intp)
    for start in range(0, len(points), _BLOCK):
        scores = points[start : start + _BLOCK] @ centres.T
        scores -= offsets
        found[start : start + _BLOCK] = scores.argmax(axis=1)
    return found


def group_means(points: Floats, labels: Indices) -> tuple[Floats, Indices]:
    """The mean and size of each group that has members, in the order of their labels."""
    order = np.argsort(labels, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    means = np.stack([points[members].mean(axis=0) for members in groups])
    return means, np.array([len(members) for members in groups])


def k_means(points: Floats, count: int) -> Floats:
    """At most `count` centres, by Lloyd's rounds from a seeded k-means++ start."""
    random = np.random.default_rng(0)
    points, middle = points - points.mean(axis=0), points.mean(axis=0)
    lengths = np.einsum("ij,ij->i", points, points)
    seeds, gaps = [int(lengths.argmin())], np.full(len(points), np.inf)
    while len(seeds) < min(count, len(points)):
        to_last = lengths + lengths[seeds[-1]] - 2 * (points @ points[seeds[-1]])
        gaps = np.minimum(gaps, to_last.clip(0))
        if not gaps.any():
            break
        seeds.append(int(random.choice(len(points), p=gaps / gaps.sum())))
    centres, before = points[seeds], None
    for _ in range(_ROUNDS):
        labels = nearest(points, centres)
        if before is not None and (labels == before).all():
            break
        centres, before = group_means(points, labels)[0], labels
    return centres + middle


def reduced(points: Floats, dimensions: int) -> Floats:
    """The points along about their main axes. The axes are orthonormal, so no distance grows."""
    sample = points[evenly_spaced(len(points), 2048)]
    sample = sample - sample.mean(axis=0)
    axes = sample[evenly_spaced(len(sample), dimensions)].T
    for _ in range(2):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    return points @ axes
