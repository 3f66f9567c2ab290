"""Choosing k rows that make a set function large. Ties go to the lower row.

This is equation 1 of Tschiatschek et al. (2014), by the algorithms that their section 3 names.
"""

import numpy as np

from albumtool.arrays import Mask
from albumtool.summary.functions import SetFunction

# Re-scoring one row at a time spends its time in Python, and all of them wastes the bounds.
RESCORED_AT_ONCE = 64


class LazyGreedy:
    """Minoux's accelerated greedy, one step at a time. The function must be submodular:
    then a row's last gain bounds its next, and most rows need no second look."""

    def __init__(self, function: SetFunction) -> None:
        self._function = function
        self._state = function.empty()
        self._bounds = np.full(len(function), np.inf)
        self._stale = np.ones(len(function), bool)

    def best(self, pool: Mask) -> int:
        """The row of largest gain in `pool`, which holds at least one."""
        while True:
            bounds = np.where(pool, self._bounds, -np.inf)
            leader = int(bounds.argmax())
            if not self._stale[leader]:
                return leader
            rows = np.flatnonzero(pool & self._stale)
            if len(rows) > 2 * RESCORED_AT_ONCE:
                rows = rows[np.argpartition(-bounds[rows], RESCORED_AT_ONCE)[:RESCORED_AT_ONCE]]
            self._bounds[rows] = self._function.gains(self._state, rows)
            self._stale[rows] = False

    def add(self, row: int) -> float:
        """Take `row`, and return its gain."""
        if self._stale[row]:
            self._bounds[row] = self._function.gains(self._state, np.array([row]))[0]
        self._state = self._function.added(self._state, row)
        self._stale[:] = True
        return float(self._bounds[row])


def lazy_greedy(function: SetFunction, k: int) -> list[int]:
    """Plain greedy's answer, sooner, for a submodular function."""
    if len(function) <= 2 * RESCORED_AT_ONCE:
        return plain_greedy(function, k)
    greedy, pool, chosen = LazyGreedy(function), np.ones(len(function), bool), []
    for _ in range(min(k, len(function))):
        row = greedy.best(pool)
        greedy.add(row)
        pool[row] = False
        chosen.append(row)
    return chosen


def plain_greedy(function: SetFunction, k: int) -> list[int]:
    """Within 1 - 1/e of the best k rows if the function is monotone and submodular."""
    state, rows = function.empty(), np.arange(len(function))
    chosen: list[int] = []
    for _ in range(min(k, len(function))):
        gains = function.gains(state, rows)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        state = function.added(state, chosen[-1])
    return chosen
