"""What components are made of: similarities, rewards, words and clusters of one album."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from albumtool.arrays import Floats, Indices, standardised
from albumtool.signals.album_signals import Signals
from albumtool.signals.geometry import evenly_spaced, k_means, nearest
from albumtool.signals.globe import points_of
from albumtool.summary.sketch import LANDMARKS, Sketch, whole

SCENE_WORDS = "scene"
_MOST_CLUSTERS = 256
_SCENE_WIDTH = 0.1  # in cosine about the album's mean: how fast a neighbour's weight falls
_SCENE_SHARE = 0.45
_TRAIT_SHARE = 0.4

# How much each photo is worth taking; never negative. Appeal is not turned into a rank or a
# probability: those flatten at the top, where a large album's picks are.
REWARDS: dict[str, Callable[["GroundSet"], Floats]] = {
    "plain": lambda ground: np.ones(len(ground.rows)),
    "appeal": lambda ground: (ground.appeal + 2).clip(0.05),
    "high_appeal": lambda ground: np.logaddexp(0, 2 * ground.appeal),
    "best_of_scene": lambda ground: np.logaddexp(0, 2 * ground.appeal_within_scene),
    "key_moment": lambda ground: np.logaddexp(0, 2 * ground.appeal_leaning_to("highlight")),
    "together": lambda ground: np.logaddexp(0, 2 * ground.appeal_leaning_to("together")),
    "attention": lambda ground: np.sqrt(ground.signals.attention[ground.rows]),
}


@dataclass(frozen=True, eq=False)
class Similarity:
    matrix: Floats  # (candidates, landmarks), from 0 to 1
    counts: Floats  # (landmarks,) how many photos each stands for


class GroundSet:
    """The ground set for summaries of k photos. Rows are the sketch's candidates.

    Each part is computed when first asked for, and kept.
    """

    def __init__(self, signals: Signals, k: int, sketch: Sketch | None = None) -> None:
        self.signals: Signals = signals
        self.k = min(k, len(signals))
        self.sketch = sketch or whole(signals.embeddings.astype(np.float32, copy=False))
        self.rows: Indices = self.sketch.candidates
        self._rewards: dict[str, Floats] = {}
        self._neighbourhoods: dict[float, Floats] = {}
        self._similarities: dict[tuple[str, float], Similarity] = {}
        self._clusterings: dict[tuple[str, float], Floats] = {}

    def reward(self, name: str) -> Floats:
        if name not in self._rewards:
            self._rewards[name] = REWARDS[name](self).astype(np.float32)
        return self._rewards[name]

    @cached_property
    def appeal(self) -> Floats:
        return self.signals.appeal[self.rows]

    @cached_property
    def appeal_within_scene(self) -> Floats:
        """Appeal, less a share of that of the most similar photos.

        People show the best shot of a dull scene before the third best of a lovely one.
        """
        landmarks = self.sketch.landmarks
        if len(landmarks) < 2:
            return self.appeal
        cosines = self._centred_cosines_to(landmarks)
        cosines[self.rows[:, None] == landmarks] = -np.inf  # a photo is not its own neighbour
        closeness = np.exp(
            (cosines - cosines.max(axis=1, keepdims=True)) / np.float32(_SCENE_WIDTH)
        )
        around = closeness @ self.signals.appeal[landmarks] / closeness.sum(axis=1)
        return (self.appeal - _SCENE_SHARE * around) / (1 - _SCENE_SHARE / 2)

    def _centred_cosines_to(self, photos: Indices) -> Floats:
        others = self.signals.embeddings[photos].astype(np.float32, copy=False)
        mean = others.mean(axis=0)
        others = _unit(others - mean)
        # One array times itself takes half as long.
        own = others if np.array_equal(photos, self.rows) else _unit(self._embeddings - mean)
        return own @ others.T

    def appeal_leaning_to(self, trait: str) -> Floats:
        """Appeal, in the album and in the scene, plus a share of one of `Signals.traits`."""
        scores = self.signals.traits.get(trait)
        leaning = 0 if scores is None else standardised(scores)[self.rows]
        return (self.appeal + self.appeal_within_scene) / 2 + _TRAIT_SHARE * leaning

    def similarity(self, feature: str, width: float) -> Similarity:
        """How alike two photos are in `feature`; a smaller `width` asks for a closer match."""
        if (feature, width) not in self._similarities:
            self._similarities[feature, width] = self._similarity(feature, width)
        return self._similarities[feature, width]

    def neighbourhoods(self, least: float) -> Floats:
        """(candidates, cells), each row summing to 1: by how far a cosine is over `least`."""
        if least not in self._neighbourhoods:
            excess = np.maximum(self._cosines, np.float32(least))
            excess -= np.float32(least)
            excess[np.arange(len(excess)), self._cosines.argmax(axis=1)] += 1e-6  # if none is over
            excess /= excess.sum(axis=1, keepdims=True)
            self._neighbourhoods[least] = excess
        return self._neighbourhoods[least]

    def words(self, kind: str) -> Floats:
        """(candidates, words), each row summing to 1."""
        if kind == SCENE_WORDS:
            return self._scene_words
        return self.signals.words[kind][self.rows].astype(np.float32)

    def clusters(self, feature: str, per_pick: float) -> Floats:
        """(candidates, clusters): 1 where a photo belongs. One without the feature is in none."""
        if (feature, per_pick) not in self._clusterings:
            self._clusterings[feature, per_pick] = self._clusters(feature, per_pick)
        return self._clusterings[feature, per_pick]

    def _similarity(self, feature: str, width: float) -> Similarity:
        counts = self.sketch.cell_sizes
        if feature == "cosine":
            matrix = self._cosines.clip(0)
        elif feature == "scene":
            matrix = np.exp((self._cosines - 1) / np.float32(width))
            if (own := self.sketch.own_cells) is not None:
                # A photo covers itself fully, which the kernel of a mean cosine would miss.
                places, sizes = (np.arange(len(own)), own), counts[own]
                to_others = (sizes * self._cosines[places] - 1) / np.maximum(sizes - 1, 1)
                matrix[places] = (1 + (sizes - 1) * np.exp((to_others - 1) / width)) / sizes
        elif feature == "contrast":
            matrix = self._centred_cosines.clip(0, 1) ** np.float32(1 / width)
        else:
            landmarks = self.sketch.landmarks
            counts = np.full(len(landmarks), len(self.signals) / len(landmarks))
            if feature in self.signals.words:
                words = self.signals.words[feature].astype(np.float32)
                matrix = intersections(words[self.rows], words[landmarks]) ** (1 / width)
            else:
                points = self._points(feature)
                squares = sum((axis[self.rows, None] - axis[landmarks]) ** 2 for axis in points.T)
                matrix = np.nan_to_num(np.exp(-np.sqrt(squares) / width))
        return Similarity(matrix.astype(np.float32, copy=False), counts.astype(np.float32))

    def _clusters(self, feature: str, per_pick: float) -> Floats:
        points = self._points(feature)
        known = ~np.isnan(points[:, 0])
        if not known.any():
            return np.zeros((len(self.rows), 1), np.float32)
        sample: Indices = np.flatnonzero(known)[evenly_spaced(int(known.sum()), LANDMARKS)]
        count = min(max(2, round(per_pick * self.k)), _MOST_CLUSTERS)
        centres = k_means(points[sample].astype(np.float32), count)
        labels = nearest(np.nan_to_num(points[self.rows]).astype(np.float32), centres)
        return np.eye(len(centres), dtype=np.float32)[labels] * known[self.rows, None]

    def _points(self, feature: str) -> Floats:
        """(n, dimensions), NaN for a photo that lacks the feature."""
        seconds = self.signals.seconds
        if feature == "scene":
            return self.signals.embeddings
        if feature == "hours":
            return (seconds - np.fmin.reduce(seconds))[:, None] / 3600
        if feature == "story":
            # The share of the dated photos taken before this one, in units of one pick's share.
            dated = np.sort(seconds[~np.isnan(seconds)])
            before = np.searchsorted(dated, seconds) * self.k / max(len(dated), 1)
            return np.where(np.isnan(seconds), np.nan, before)[:, None]
        if feature == "km":
            return points_of(self.signals.positions)
        return np.sqrt(self.signals.words[feature].astype(np.float32))

    @cached_property
    def _embeddings(self) -> Floats:
        return self.signals.embeddings[self.rows].astype(np.float32, copy=False)

    @cached_property
    def _scene_words(self) -> Floats:
        return scene_words(self._embeddings)

    @cached_property
    def _cosines(self) -> Floats:
        return self._embeddings @ self.sketch.cells.T

    @cached_property
    def _centred_cosines(self) -> Floats:
        """Cosines once the album's mean is taken away, which tell a concert's photos apart
        as well as a trip's."""
        sizes = self.sketch.cell_sizes
        mean = (sizes / sizes.sum()).astype(np.float32) @ self.sketch.cells
        row_part, cell_part = self._embeddings @ mean, self.sketch.cells @ mean
        both = np.float32(mean @ mean)
        # The photos behind a cell's mean have unit length too.
        row_length, cell_length = (
            np.sqrt((1 - 2 * part + both).clip(1e-4)) for part in (row_part, cell_part)
        )
        products = self._cosines - row_part[:, None] - (cell_part - both)
        return products / row_length[:, None] / cell_length


def _unit(rows: Floats) -> Floats:
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1e-6)[:, None]


def intersections(first: Floats, second: Floats) -> Floats:
    """Histogram intersection, sum_w min(a_w, b_w), of each row of `first` with each of `second`."""
    return np.stack([np.minimum(row, second).sum(axis=1) for row in first])


def scene_words(embeddings: Floats) -> Floats:
    """Words that need no pixels: kernel codebook encoding, with the album's photos as codebook."""
    embeddings = embeddings.astype(np.float32, copy=False)
    codebook = embeddings[evenly_spaced(len(embeddings), 256)]
    closeness = np.exp((embeddings @ codebook.T - 1) / np.float32(0.07))
    return closeness / closeness.sum(axis=1, keepdims=True)
