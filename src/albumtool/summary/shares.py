"""How many of k picks each part of a library gets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_EVERYDAY_WEIGHT = 0.5
_FIRST_OF_AN_EVENT, _FIRST_OF_A_YEAR = 1e3, 1e6


class Part(NamedTuple):
    size: int  # photos that may be picked
    year: int
    is_event: bool
    owed: int = 0  # picks that it must get
    interest: float = 1.0  # what one of its photos counts for


def share_out(parts: Sequence[Part], k: int) -> list[int]:
    """The part of each pick, in the order given out.

    Each year gets one, and then each event. After that a part's share grows with the root of its
    size and interest (Sainte-Laguë), and a year's more slowly than the sum of its parts'.
    """
    sizes, years, is_event, owed, interest = (
        np.array(column) for column in zip(*parts, strict=True)
    )
    weights = np.sqrt(sizes * interest) * np.where(is_event, 1, _EVERYDAY_WEIGHT)
    years = np.unique(years, return_inverse=True)[1]
    has_event = np.bincount(years, is_event)[years] > 0
    order: list[int] = np.repeat(np.arange(len(parts)), owed).tolist()
    given = owed.copy()
    while len(order) < k and (given < sizes).any():
        of_year = np.bincount(years, given)[years]
        claims = weights / (2 * given + 1) / (of_year + 1) ** 0.25
        claims *= np.where(is_event & (given == 0), _FIRST_OF_AN_EVENT, 1)
        claims *= np.where(has_event & (of_year == 0), _FIRST_OF_A_YEAR, 1)
        order.append(int(np.where(given < sizes, claims, -1).argmax()))
        given[order[-1]] += 1
    return order
