"""The tree of everyday occasions, and how an album's dates bear on them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from albumtool.arrays import Floats

A_DAY, DAYS, MONTHS = "a day", "days", "months"

# How the odds of an occasion change. None rules it out: clocks are wrong, and calendars differ.
_IN_SEASON, _OUT_OF_SEASON = 2.0, 0.05
_TOO_LONG, _TOO_SHORT = 0.15, 0.4
_SAD = 0.03
# Any lake or boat suggests these, and far more albums show one than were taken on a cruise.
_SELDOM = {"Cruise": 0.1, "River cruise": 0.1}
_LONGEST_DAY = timedelta(hours=60)  # with its eve and the morning after
_SHORTEST_DAYS = timedelta(hours=18)
_LEAST_DATED = 3


@dataclass(frozen=True)
class Occasion:
    name: str
    parent: str = ""  # a wider occasion, which comes earlier in the tree's order
    labels: tuple[str, ...] = ()  # those that its own albums have
    also: tuple[str, ...] = ()  # and those that they often have as well
    lasts: str = ""  # A_DAY, DAYS or MONTHS, if it has a usual length
    dates: tuple[str, ...] = ()  # its season, from one MM-DD to another
    sad: bool = False


def branches_of(occasions: Sequence[Occasion]) -> Floats:
    """(occasions, occasions): a row has a 1 for its own, and for all the narrower ones under it."""
    place = {occasion.name: at for at, occasion in enumerate(occasions)}
    branches = np.eye(len(occasions))
    for at in reversed(range(len(occasions))):
        if parent := occasions[at].parent:
            branches[place[parent]] += branches[at]
    return branches


def log_odds_by_date(occasions: Sequence[Occasion], times: Sequence[datetime | None]) -> Floats:
    """What the length and season of an album add to each occasion's logit."""
    odds = np.array([_SAD if each.sad else _SELDOM.get(each.name, 1.0) for each in occasions])
    dated = sorted(time.replace(tzinfo=None) if time.tzinfo else time for time in times if time)
    if len(dated) < max(_LEAST_DATED, len(times) / 2):
        return np.log(odds)
    strays = len(dated) // 10  # at either end, as from a camera whose clock was never set
    length = dated[-1 - strays] - dated[strays]
    days = [(day.isoformat()[5:], n) for day, n in Counter(map(datetime.date, dated)).items()]
    for at, occasion in enumerate(occasions):
        if occasion.lasts == A_DAY and length > _LONGEST_DAY:
            odds[at] *= _TOO_LONG
        if occasion.lasts == DAYS and length < _SHORTEST_DAYS:
            odds[at] *= _TOO_SHORT
        if occasion.dates:
            inside = sum(count for day, count in days if _is_within(day, *occasion.dates))
            odds[at] *= _IN_SEASON if 3 * inside >= len(dated) else _OUT_OF_SEASON
    return np.log(odds)


def _is_within(day: str, first: str, last: str) -> bool:
    return first <= day <= last if first <= last else not last < day < first
