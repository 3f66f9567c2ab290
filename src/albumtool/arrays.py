"""Names for the kinds of numpy array that pass between the parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def standardised(values: Floats) -> Floats:
    deviations = values - values.mean(dtype=np.float64)  # so that equal values give exactly 0
    return deviations / max(float(deviations.std()), 1e-6)


@dataclass(frozen=True, eq=False)
class Ragged:
    """Item i is the rows from `starts[i]` to `starts[i + 1]`."""

    rows: NDArray[Any]
    starts: Indices

    def __getitem__(self, items: Indices | Sequence[int]) -> "Ragged":
        counts = np.diff(self.starts)[items]
        starts = np.concatenate([[0], np.cumsum(counts)])
        rows = np.repeat(self.starts[:-1][items] - starts[:-1], counts) + np.arange(starts[-1])
        return Ragged(self.rows[rows], starts)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self.rows[start:end] for start, end in pairwise(self.starts))
