"""The four losses, each with its search for the summary that most violates the margin.

All but the overlap loss are from section 3 of Tschiatschek et al. (2014).
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from albumtool.arrays import Floats, Indices
from albumtool.summary.functions import Coverage, SetFunction, Total, modular
from albumtool.summary.greedy import lazy_greedy, plain_greedy
from albumtool.training.summaries.non_monotone import randomized_greedy
from albumtool.training.summaries.summary_measures import References, v_rouge

_MOST_ROUNDS = 5


class Loss(ABC):
    """How wrong a summary of k photos is, from 0 to 1."""

    def __init__(self, words: Floats, references: References, k: int) -> None:
        self.k = k

    @abstractmethod
    def value(self, summary: Sequence[int]) -> float: ...

    @abstractmethod
    def rival(self, mixture: SetFunction, margin: float, random: np.random.Generator) -> list[int]:
        """Equation 4's inner maximum: k photos that make mixture + margin * loss large."""


class VRougeLoss(Loss):
    """1 - r(S). It is supermodular, so mixture + loss is a difference of submodular functions."""

    def __init__(self, words: Floats, references: References, k: int) -> None:
        super().__init__(words, references, k)
        self._rouge = v_rouge(words, references)

    def value(self, summary: Sequence[int]) -> float:
        return 1 - self._rouge.value(summary)

    def rival(self, mixture: SetFunction, margin: float, random: np.random.Generator) -> list[int]:
        return submodular_supermodular(mixture, self._rouge.times(margin), self.k)


def submodular_supermodular(plus: SetFunction, minus: Coverage, k: int) -> list[int]:
    """A local maximum of plus - minus, both submodular (Iyer and Bilmes).

    From greedy's answer, `minus` is replaced by each of two modular upper bounds that touch it at
    the current set. What is left is submodular, and is maximised, until no bound helps.
    """
    difference = Total([plus, minus.times(-1)])
    current = plain_greedy(difference, k)
    for _ in range(_MOST_ROUNDS):
        bounds = upper_bounds(minus, current)
        found = [lazy_greedy(Total([plus, modular(-slopes)]), k) for slopes in bounds]
        best = max(found, key=difference.value)
        if difference.value(best) <= difference.value(current) + 1e-7:
            break
        current = best
    return current


def upper_bounds(function: Coverage, at: Sequence[int]) -> tuple[Floats, Floats]:
    """Two m with f(Y) <= f(at) + m(Y) - m(at) for every Y; `function` must pool by sum."""
    everyone, inside = np.arange(len(function)), np.array(at)
    state = function.amounts[inside].sum(axis=0)
    first, second = function.gains(function.empty(), everyone), function.gains(state, everyone)
    for slopes, held in ((first, state), (second, function.amounts.sum(axis=0))):
        slopes[inside] = function.gains((held - function.amounts[inside]).clip(0), inside)
    return first, second


@dataclass(frozen=True, eq=False)
class Complement:
    """r(V - S) - r(V) for a V-ROUGE r: submodular, and never rising."""

    rouge: Coverage

    def __len__(self) -> int:
        return len(self.rouge)

    def empty(self) -> Floats:
        return self.rouge.amounts.sum(axis=0)

    def added(self, state: Floats, row: int) -> Floats:
        return state - self.rouge.amounts[row]

    def gains(self, state: Floats, rows: Indices) -> Floats:
        after = np.minimum(state - self.rouge.amounts[rows], 1)
        return (after - np.minimum(state, 1)) @ self.rouge.weights

    def value(self, rows: Sequence[int]) -> float:
        everyone = range(len(self))
        return self.rouge.value(sorted(set(everyone) - set(rows))) - self.rouge.value(everyone)


class ComplementLoss(Loss):
    """r(V - S), a submodular upper bound on 1 - r(S)."""

    def __init__(self, words: Floats, references: References, k: int) -> None:
        super().__init__(words, references, k)
        self._rouge = v_rouge(words, references)

    def value(self, summary: Sequence[int]) -> float:
        return 1 + Complement(self._rouge).value(summary)

    def rival(self, mixture: SetFunction, margin: float, random: np.random.Generator) -> list[int]:
        augmented = Total([mixture, Complement(self._rouge.times(margin))])
        return randomized_greedy(augmented, self.k, random)


class _ModularLoss(Loss):
    _per_photo: Floats

    def value(self, summary: Sequence[int]) -> float:
        return float(self._per_photo[list(summary)].sum())

    def rival(self, mixture: SetFunction, margin: float, random: np.random.Generator) -> list[int]:
        return lazy_greedy(Total([mixture, modular(margin * self._per_photo)]), self.k)


class SurrogateLoss(_ModularLoss):
    """How much of a summary is words that a reference lacks; 1 for the worst k photos.

    Soft encodings give every word a trace, so a reference lacks a word if it holds under a tenth
    of an even share.
    """

    def __init__(self, words: Floats, references: References, k: int) -> None:
        super().__init__(words, references, k)
        counts = np.stack([words[list(reference)].sum(axis=0) for reference in references])
        foreign = words @ (counts < 0.1 * counts.mean(axis=1, keepdims=True)).sum(axis=0)
        self._per_photo = foreign / max(np.sort(foreign)[-k:].sum(), 1e-12)


class OverlapLoss(_ModularLoss):
    """The share of a summary's photos that a reference lacks, averaged over the references."""

    def __init__(self, words: Floats, references: References, k: int) -> None:
        super().__init__(words, references, k)
        votes = np.bincount(np.concatenate(references), minlength=len(words))
        self._per_photo = (1 - votes / len(references)) / k


LOSSES: dict[str, type[Loss]] = {
    "overlap": OverlapLoss,
    "v-rouge": VRougeLoss,
    "complement": ComplementLoss,
    "surrogate": SurrogateLoss,
}
