"""Within a day: the longer the pause between two runs of photos, the more alike they must look."""

import math
from collections.abc import Iterable

import numpy as np

from albumtool.library.groups import Group
from albumtool.library.roll import HOUR, Roll, Rows
from albumtool.signals.globe import kilometres

SHORT_PAUSE = HOUR / 3  # a pause this short never separates two photos

_PAUSES = np.log([SHORT_PAUSE, HOUR, 2 * HOUR, 5 * HOUR])
_LIKENESS_NEEDED = (0.6, 0.74, 0.83, 0.89)
_LONGEST_PAUSE = 5 * HOUR
_LONGEST_PAUSE_AWAY = 12 * HOUR
_AWAY_DISCOUNT = 0.05  # a day out is one event more often than a day in town is
_MOVES_KM = np.log([0.2, 2, 20])
_MOVE_SURCHARGE = (-0.04, 0.0, 0.04)
_STRAY = 2  # a run this small does not separate the runs around it


def runs_of(rows: Rows, roll: Roll) -> list[Rows]:
    """`rows`, cut at every pause."""
    pauses = roll.moments[rows[1:]] - np.maximum.accumulate(roll.ends[rows[:-1]])
    cuts = np.flatnonzero(pauses > SHORT_PAUSE) + 1
    return np.split(rows, cuts) if len(rows) else []


def join_outings(groups: Iterable[Group]) -> list[Group]:
    """Works forward in time, so that later photos cannot change an earlier day."""
    joined: list[Group] = []
    for group in groups:
        joined.append(group)
        while count := _joinable(joined):
            first, *rest = joined[-count:]
            for later in rest:
                first.absorb(later)
            del joined[1 - count :]
    return joined


def _joinable(groups: list[Group]) -> int:
    """How many of the last groups are one outing, or 0."""
    if len(groups) > 1 and _is_one_outing(groups[-2], groups[-1]):
        return 2
    if len(groups) > 2 and groups[-2].count <= _STRAY and _is_one_outing(groups[-3], groups[-1]):
        return 3
    return 0


def _is_one_outing(first: Group, second: Group) -> bool:
    pause = second.start - first.end
    if (first.home and second.first_day < second.last_day and second.away) or (
        second.home and first.first_day < first.last_day and first.away
    ):
        return False  # a day out ends on coming home
    if pause <= SHORT_PAUSE:
        return True
    out = first.away and second.away and first.last_day == second.first_day
    if pause > (_LONGEST_PAUSE_AWAY if out else _LONGEST_PAUSE):
        return False
    needed = np.interp(math.log(pause), _PAUSES, _LIKENESS_NEEDED)
    if out:
        needed -= _AWAY_DISCOUNT
    elif first.last_point is not None and second.first_point is not None:
        moved = max(float(kilometres(first.last_point, second.first_point)), 0.01)
        needed += np.interp(math.log(moved), _MOVES_KM, _MOVE_SURCHARGE)
    return bool(first.likeness(second) >= needed)
