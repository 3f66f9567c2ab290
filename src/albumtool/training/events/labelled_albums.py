"""Labelled albums as arrays, and which of them to hold back for validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from albumtool.training.events.event_measures import Truth

LEAST_TO_LEARN_FROM = 2  # albums that a label keeps, whatever is held back


@dataclass(frozen=True, eq=False)
class LabelledAlbum:
    embeddings: NDArray[np.floating]  # (photos, width), unit length, in the order taken
    labels: frozenset[str]


def truth_of(examples: Sequence[LabelledAlbum], labels: Sequence[str]) -> Truth:
    return np.array([[label in example.labels for label in labels] for example in examples], bool)


def mean_and_deviation(examples: Sequence[LabelledAlbum]) -> tuple[NDArray[np.float32], float]:
    """The mean embedding, and the deviation of one number from it. Albums count equally."""
    means = [example.embeddings.mean(0, dtype=np.float32) for example in examples]
    mean = np.mean(means, axis=0)
    variance = np.mean([np.square(example.embeddings - mean).mean() for example in examples])
    return mean, max(float(variance) ** 0.5, 1e-4)


def hold_back(truth: Truth, share: float, seed: int) -> list[int]:
    """About `share` of each label's albums, or none if too few labels can spare one."""
    counts = truth.sum(0)
    spare = (counts - LEAST_TO_LEARN_FROM).clip(0)
    wanted = np.maximum(np.round(share * counts), share > 0)
    order = np.random.default_rng(seed).permutation(len(truth))
    held, taken = np.zeros(len(truth), bool), np.zeros_like(counts)
    for label in np.argsort(counts, kind="stable"):  # rare labels choose first
        for album in order[truth[order, label]]:
            if taken[label] >= wanted[label]:
                break
            if not held[album] and (taken + truth[album] <= spare).all():
                held[album] = True
                taken += truth[album]
    # A validation loss that is blind to most labels would stop before those are learnt.
    telling = np.count_nonzero(taken) >= max(2, len(counts) / 2)
    return np.flatnonzero(held).tolist() if telling else []
