"""Photos that belong together so far, and how alike two such groups look."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from albumtool.library.homes import Whereabouts
from albumtool.library.roll import Roll, Rows
from albumtool.signals.globe import Points

# The mean cosine between photos of one event. It steadies the estimate for a group of a few.
_USUAL_COHESION = 0.7
_USUAL_WEIGHT = 2


def look_of(total: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """The mean of `count` embeddings, scaled to the length that it would have with very many.

    Two groups' looks have a dot product near 1 if they show one event and near 0.68 if they
    do not, whatever their sizes and however varied each is.
    """
    between_pairs = float(total @ total) - count
    pairs = count * (count - 1)
    cohesion = (between_pairs + _USUAL_WEIGHT * _USUAL_COHESION) / (pairs + _USUAL_WEIGHT)
    return total / np.float32(count * math.sqrt(max(cohesion, 0.1)))


@dataclass(eq=False, slots=True)
class Group:
    parts: list[Rows]  # in the order taken
    count: int
    total: NDArray[np.float32]  # the sum of the embeddings
    start: float
    end: float
    first_day: int
    last_day: int
    first_point: Points | None
    last_point: Points | None
    home: bool  # some photo is known to be from home
    away: bool

    @classmethod
    def of(cls, rows: Rows, roll: Roll, where: Whereabouts) -> Self:
        located = rows[roll.located[rows]]
        return cls(
            [rows],
            len(rows),
            roll.embeddings_of(rows).astype(np.float32, copy=False).sum(axis=0),
            float(roll.moments[rows[0]]),
            float(roll.ends[rows].max()),
            int(roll.days[rows[0]]),
            int(roll.days[rows[-1]]),
            roll.points[located[0]] if len(located) else None,
            roll.points[located[-1]] if len(located) else None,
            bool(where.home[located].any()),
            bool(where.away[located].any()),
        )

    @property
    def rows(self) -> Rows:
        return np.concatenate(self.parts)

    @property
    def look(self) -> NDArray[np.float32]:
        return look_of(self.total, self.count)

    def likeness(self, other: "Group") -> float:
        return float(self.look @ other.look)

    def absorb(self, later: "Group") -> None:
        self.parts += later.parts
        self.count += later.count
        self.total = self.total + later.total
        self.end, self.last_day = later.end, later.last_day
        if later.last_point is not None:
            self.last_point = later.last_point
        if self.first_point is None:
            self.first_point = later.first_point
        self.home |= later.home
        self.away |= later.away
