"""Approximating a large album: a shortlist to choose from, and weighted groups to cover."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from albumtool.arrays import Floats, Indices
from albumtool.signals.geometry import evenly_spaced, group_means, nearest, reduced

EXACT_UP_TO = 2000
LANDMARKS = 1024
_DIMENSIONS = 128


@dataclass(frozen=True, eq=False)
class Sketch:
    candidates: Indices  # the photos that may be chosen, ascending
    landmarks: Indices  # an even sample of the photos, for time, place and words
    cells: Floats  # (cells, d) mean embeddings: a dot product with one is a mean cosine
    cell_sizes: Indices
    own_cells: Indices | None = None  # each candidate's cell, where cells are means


def whole(embeddings: Floats) -> Sketch:
    """No approximation: every photo is a candidate and a landmark."""
    everyone = np.arange(len(embeddings))
    return Sketch(everyone, everyone, embeddings, np.ones_like(everyone))


def sketch(embeddings: Floats, merits: Sequence[Floats], needed: Indices) -> Sketch:
    """Split the album into cells of similar photos. The shortlist has `needed`, each cell's most
    typical photo, and by each of `merits` the best of each cell and of the album."""
    if len(embeddings) <= EXACT_UP_TO:
        return whole(embeddings)
    points = reduced(embeddings, _DIMENSIONS)
    landmarks = evenly_spaced(len(points), LANDMARKS)
    centres = group_means(points, nearest(points, points[landmarks]))[0]
    cell_of = np.unique(nearest(points, centres), return_inverse=True)[1]
    cells, sizes = group_means(embeddings, cell_of)

    typical = np.empty(len(points))
    for block in np.array_split(np.arange(len(points)), len(points) // 1024):
        typical[block] = np.einsum("ij,ij->i", embeddings[block], cells[cell_of[block]])
    shortlist = [needed, best_of_each(cell_of, typical)]
    for merit in merits:
        shortlist += [best_of_each(cell_of, merit), np.argsort(-merit, kind="stable")[:LANDMARKS]]
    candidates = np.unique(np.concatenate(shortlist))
    return Sketch(candidates, landmarks, cells, sizes, cell_of[candidates])


def best_of_each(groups: Indices, merit: Floats) -> Indices:
    order = np.argsort(-merit, kind="stable")
    return order[np.unique(groups[order], return_index=True)[1]]
