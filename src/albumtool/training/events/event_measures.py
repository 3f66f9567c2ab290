"""The paper's measures of event recognition. They equal scikit-learn's, an optional extra."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Truth = NDArray[np.bool_]  # (albums, labels)
Scores = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class ClassMeasures:
    label: str
    albums: int
    average_precision: float
    accuracy: float  # over this label's albums


@dataclass(frozen=True)
class Confusion:
    label: str
    taken_for: str
    albums: int


@dataclass(frozen=True)
class EventMeasures:
    mean_average_precision: float  # over the labels that some album has
    accuracy: float  # the share of albums whose best label is one of theirs
    mean_class_accuracy: float
    classes: tuple[ClassMeasures, ...]
    confusions: tuple[Confusion, ...]  # most frequent first


def measure_events(labels: Sequence[str], truth: Truth, scores: Scores) -> EventMeasures:
    best = scores.argmax(1)
    right = truth[np.arange(len(truth)), best]
    classes = tuple(
        ClassMeasures(label, int(has.sum()), average_precision(has, own), float(right[has].mean()))
        for label, has, own in zip(labels, truth.T, scores.T, strict=True)
        if has.any()
    )
    wrong = Counter(
        (labels[label], labels[best[album]])
        for album, label in np.argwhere(truth & ~right[:, None])
    )
    confusions = sorted(wrong.items(), key=lambda entry: (-entry[1], entry[0]))
    return EventMeasures(
        float(np.mean([row.average_precision for row in classes])),
        float(right.mean()),
        float(np.mean([row.accuracy for row in classes])),
        classes,
        tuple(Confusion(*pair, count) for pair, count in confusions),
    )


def average_precision(truth: Truth, scores: Scores) -> float:
    """The mean, over the true albums, of the precision among all that score at least as high."""
    true_scores = np.sort(scores[truth])
    true_above = len(true_scores) - np.searchsorted(true_scores, true_scores)
    all_above = len(scores) - np.searchsorted(np.sort(scores), true_scores)
    return float(np.mean(true_above / all_above))
