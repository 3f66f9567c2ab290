"""A penalty for similar photos, and the greedy algorithm for functions that can fall."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from albumtool.arrays import Floats, Indices
from albumtool.summary.functions import SetFunction


@dataclass(frozen=True, eq=False)
class Penalty:
    """Section 4.2's penalty: f(S) = -sum_{i < j in S} similarity[i, j], for a symmetric matrix.

    Submodular and never rising if similarities are not negative.
    """

    similarity: Floats

    def __len__(self) -> int:
        return len(self.similarity)

    def empty(self) -> Floats:
        return np.zeros(len(self), self.similarity.dtype)

    def added(self, state: Floats, row: int) -> Floats:
        return state + self.similarity[row]

    def gains(self, state: Floats, rows: Indices) -> Floats:
        return -state[rows]

    def value(self, rows: Sequence[int]) -> float:
        return -float(np.triu(self.similarity[list(rows)][:, list(rows)], 1).sum())


def randomized_greedy(function: SetFunction, k: int, random: np.random.Generator) -> list[int]:
    """Section 3, after Buchbinder et al.: each step takes one of the k largest gains at random.
    That suits a submodular function that is not monotone.

    They may skip a step whose gain is negative. A summary has k photos, so this never skips.
    """
    state, rows = function.empty(), np.arange(len(function))
    chosen: list[int] = []
    for _ in range(min(k, len(function))):
        leaders = np.argsort(-function.gains(state, rows), kind="stable")[:k]
        place = random.choice(leaders)
        chosen.append(int(rows[place]))
        state = function.added(state, chosen[-1])
        rows = np.delete(rows, place)
    return chosen
