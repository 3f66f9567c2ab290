"""Where the photographer lived, week by week, judged from the roll's own positions.

Home is where photos are taken in the most weeks, however few they are: a holiday has more photos,
but fewer weeks. Only nearby weeks count, so home can move, and new photos leave the past alone.
"""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Indices
from albumtool.library.roll import Mask, Roll
from albumtool.signals.globe import Points, kilometres

HOME_RADIUS_KM = 40.0
_CELL_KM = 5.0
_SEASON_WEEKS = 17
_YEAR_WEEKS = 52
_LEAST_WEEKS = 3  # with photos, in a season
_LEAST_SPAN_WEEKS = 6  # longer than a holiday
_SECOND_HOME_WEEKS = 8  # of a season
_RETURN_DAYS = 4  # a gap that makes the next photo another visit

_Visits = dict[int, list[int]]  # for each area, the days with a photo in it, in order


@dataclass(frozen=True, eq=False)
class Whereabouts:
    """For each photo. One that is neither at home nor away could be either."""

    home: Mask
    away: Mask
    from_home: NDArray[np.float64]  # km; NaN if unknown


def find_whereabouts(roll: Roll) -> Whereabouts:
    home, away = np.zeros((2, len(roll)), bool)
    from_home = np.full(len(roll), np.nan)
    located = np.flatnonzero(roll.located)
    if len(located):
        days = roll.days[located]
        areas, centres = _areas(roll.points[located], days)
        diary = _Diary(days, areas)
        order = np.argsort(days // 7, kind="stable")
        weeks, starts = np.unique(days[order] // 7, return_index=True)
        for week, members in zip(weeks.tolist(), np.split(order, starts[1:]), strict=True):
            rows = located[members]
            sure = diary.homes(week)
            if homes := sure or diary.likely_home(week):
                from_home[rows] = kilometres(roll.points[rows, None], centres[homes]).min(axis=1)
                away[rows] = from_home[rows] > HOME_RADIUS_KM
                home[rows] = ~away[rows] & bool(sure)
            else:
                away[rows] = np.isin(areas[members], diary.passed_through(week))
    return Whereabouts(home, away, from_home)


class _Diary:
    """Which areas were photographed on which days."""

    def __init__(self, days: NDArray[np.int64], areas: NDArray[np.intp]) -> None:
        self._weeks: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for day, area in sorted(set(zip(days.tolist(), areas.tolist(), strict=True))):
            self._weeks[day // 7].append((day, area))

    def homes(self, week: int) -> list[int]:
        """Those of the season before and of the season after, which differ around a move."""
        homes = set()
        for first in (week - _SEASON_WEEKS, week):
            attendance = {
                area: count
                for area, days in self._visits(first, first + _SEASON_WEEKS).items()
                if (count := len({day // 7 for day in days})) >= _LEAST_WEEKS
                and days[-1] - days[0] >= 7 * _LEAST_SPAN_WEEKS
            }
            enough = min(max(attendance.values(), default=0), _SECOND_HOME_WEEKS)
            homes |= {area for area, count in attendance.items() if count >= enough}
        return sorted(homes)

    def likely_home(self, week: int) -> list[int]:
        """For a thin or short roll: the area that the photographer comes back to most."""
        returns = {
            area: (count, days[-1] - days[0])
            for area, days in self._year_around(week).items()
            if (count := sum(b - a >= _RETURN_DAYS for a, b in itertools.pairwise(days)))
        }
        return [max(returns, key=returns.__getitem__)] if returns else []

    def passed_through(self, week: int) -> list[int]:
        """With no home in sight: the areas whose one visit is a small part of the roll."""
        visits = self._year_around(week)
        whole = max(days[-1] for days in visits.values()) - min(days[0] for days in visits.values())
        return [area for area, days in visits.items() if 2 * (days[-1] - days[0]) < whole]

    def _year_around(self, week: int) -> _Visits:
        return self._visits(week - _YEAR_WEEKS, week + _YEAR_WEEKS)

    def _visits(self, first_week: int, last_week: int) -> _Visits:
        visits: _Visits = defaultdict(list)
        for week in range(first_week, last_week + 1):
            for day, area in self._weeks.get(week, ()):
                visits[area].append(day)
        return visits


def _areas(points: Points, days: NDArray[np.int64]) -> tuple[NDArray[np.intp], Points]:
    """Each point's area, and the areas' centres: the spots photographed on the most days."""
    cells = np.round(points / _CELL_KM).astype(np.int64)
    _, firsts, cell_of = np.unique(_numbered(*cells.T), return_index=True, return_inverse=True)
    days_seen = np.bincount(cell_of[np.unique(_numbered(cell_of, days), return_index=True)[1]])
    spots = (cells[firsts] * _CELL_KM).tolist()
    centres: list[list[float]] = []
    in_box: dict[tuple[int, ...], list[int]] = defaultdict(list)
    area_of_cell = np.empty(len(spots), np.intp)
    for cell in np.argsort(-days_seen, kind="stable").tolist():
        spot = spots[cell]
        box = tuple(int(axis // HOME_RADIUS_KM) for axis in spot)
        around = itertools.product(*((side - 1, side, side + 1) for side in box))
        near = (area for other in around for area in in_box.get(other, ()))
        reached = (area for area in near if math.dist(spot, centres[area]) <= HOME_RADIUS_KM)
        area_of_cell[cell] = area = min(reached, default=len(centres))
        if area == len(centres):
            centres.append(spot)
            in_box[box].append(area)
    return area_of_cell[cell_of], np.array(centres)


def _numbered(*columns: Indices) -> Indices:
    """A number for each row, in their order. numpy sorts numbers many times as fast as rows."""
    from_zero = [column - column.min() for column in columns]
    return np.ravel_multi_index(from_zero, [column.max() + 1 for column in from_zero])
