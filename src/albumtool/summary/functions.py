"""Submodular set functions over the rows of a matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from albumtool.arrays import Floats, Indices

# Each is concave, never falls, and is 0 at 0.
CONCAVE: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda x: x,
    "sqrt": np.sqrt,
    "log": np.log1p,
    "capped": lambda x: np.minimum(x, 1),
}
BEST = "best"


class SetFunction(Protocol):
    """A function of a set of rows that is 0 on the empty set. A state stands for one set."""

    def __len__(self) -> int:
        """How many rows there are to choose from."""

    def empty(self) -> Any: ...

    def added(self, state: Any, row: int) -> Any: ...

    def gains(self, state: Any, rows: Indices) -> Floats:
        """f(S + j) - f(S) for each j of `rows`. It means nothing for a j already in S."""

    def value(self, rows: Sequence[int]) -> float: ...


@dataclass(frozen=True, eq=False)
class Coverage:
    """f(S) = sum_u weights[u] * g(sum_{j in S} amounts[j, u]), with g = CONCAVE[pooling],
    or sum_u weights[u] * max_{j in S} amounts[j, u] if pooling is BEST.

    Monotone and submodular if amounts and weights are not negative. Every family in the bank
    has this form; a column is a photo to represent, a visual word or a cluster.
    """

    amounts: Floats  # (rows, columns)
    weights: Floats  # (columns,)
    pooling: str

    def __len__(self) -> int:
        return len(self.amounts)

    def empty(self) -> Floats:
        return np.zeros(len(self.weights), self.amounts.dtype)

    def added(self, state: Floats, row: int) -> Floats:
        if self.pooling == BEST:
            return np.maximum(state, self.amounts[row])
        return state + self.amounts[row]

    def gains(self, state: Floats, rows: Indices) -> Floats:
        after = self.amounts.take(rows, axis=0)  # a copy, so it may be written to
        if self.pooling == BEST:
            np.maximum(after, state, out=after)
            after -= state
        elif self.pooling == "capped":  # the general case, in half the passes over memory
            np.minimum(after, np.maximum(1 - state, 0), out=after)
        else:
            after += state
            after = CONCAVE[self.pooling](after)
            after -= CONCAVE[self.pooling](state)
        return after.dot(self.weights)

    def column_values(self, rows: Sequence[int]) -> Floats:
        chosen = self.amounts[list(rows)]
        if self.pooling == BEST:
            return chosen.max(axis=0, initial=0) * self.weights
        return CONCAVE[self.pooling](chosen.sum(axis=0)) * self.weights

    def value(self, rows: Sequence[int]) -> float:
        return float(self.column_values(rows).sum(dtype=np.float64))

    def times(self, factor: float) -> "Coverage":
        return replace(self, weights=self.weights * np.float32(factor))


def modular(scores: Floats) -> Coverage:
    """f(S) = sum_{j in S} scores[j]. Scores may be negative."""
    return Coverage(scores.astype(np.float32)[:, None], np.ones(1, np.float32), "linear")


@dataclass(frozen=True, eq=False)
class Total:
    """The sum of one or more functions over the same rows."""

    terms: Sequence[SetFunction]

    def __len__(self) -> int:
        return len(self.terms[0])

    def empty(self) -> list[Any]:
        return [term.empty() for term in self.terms]

    def added(self, state: list[Any], row: int) -> list[Any]:
        return [term.added(part, row) for term, part in zip(self.terms, state, strict=True)]

    def gains(self, state: list[Any], rows: Indices) -> Floats:
        total = np.zeros(len(rows))
        for term, part in zip(self.terms, state, strict=True):
            total += term.gains(part, rows)
        return total

    def value(self, rows: Sequence[int]) -> float:
        return sum(term.value(rows) for term in self.terms)
