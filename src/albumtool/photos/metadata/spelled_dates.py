"""Dates as people and apps write them into names."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta
from enum import Enum, auto
from functools import cache

from albumtool.photos.metadata.dates import stamp_at
from albumtool.photos.metadata.facts import DateSource, Stamp
from albumtool.system.spelling import lowered


class Order(Enum):
    PLAIN = auto()  # year first, a month's name, or the same either way
    DAY_FIRST = auto()
    MONTH_FIRST = auto()


Readings = dict[Order, Stamp]

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero gennaio janeiro januari",
    "february feb februar février févr febrero febbraio fevereiro februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet juil julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dicembre dezembro",
)
MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

YEAR = r"(?<![0-9])(?P<year>(?:19|20)[0-9][0-9])"
MONTH_NAME = rf"(?<![^\W\d_])(?P<month>{'|'.join(MONTHS)})(?![^\W\d_])"
GAP = r"[-_., ]{0,3}(?:(?:de|of) )?"
_DAY = r"(?<![0-9])(?P<day>[0-3]?[0-9])(?:st|nd|rd|th|er)?"
_CLOCK = (
    r"(?:(?:[-_ t.]|, | [a-zà]{1,5} |_at_| - )?"
    r"(?:(?P<h>[0-2][0-9])(?P<m>[0-5][0-9])(?P<s>[0-5][0-9])(?P<ms>[0-9]{3})?"
    r"|(?P<hour>[0-2]?[0-9])[-_.:h](?P<minute>[0-5][0-9])(?:[-_.:m](?P<second>[0-5][0-9]))?)"
    r"(?:[ \u202f]?(?P<half>[ap]m)(?![a-z]))?)?(?![0-9])"
)
_SPELLINGS = (
    YEAR + r"(?P<gap>[-_. ]?)(?P<month>[01][0-9])(?P=gap)(?P<day>[0-3][0-9])",
    YEAR + r"(?P<gap>[-.])(?P<month>[01]?[0-9])(?P=gap)(?P<day>[0-3]?[0-9])",
    r"(?<![0-9])(?P<first>[0-3][0-9])(?P<gap>[-_. ]?)(?P<next>[0-3][0-9])(?P=gap)"
    + YEAR.removeprefix("(?<![0-9])"),
    r"(?<![0-9])(?P<first>[0-3]?[0-9])(?P<gap>[-.])(?P<next>[0-3]?[0-9])(?P=gap)" + YEAR,
    _DAY + GAP + MONTH_NAME + GAP + YEAR,
    MONTH_NAME + GAP + _DAY + GAP + YEAR,
    YEAR + GAP + MONTH_NAME + GAP + _DAY,
)
_ANY_YEAR = re.compile(r"(?:19|20)[0-9][0-9]")
_NEAR = timedelta(days=7)


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(spelling + _CLOCK) for spelling in _SPELLINGS]


def month_of(text: str) -> int:
    return MONTHS.get(text) or int(text)


def readings_of(text: str, source: DateSource) -> Readings:
    """The day, with its time if one follows, that `text` spells: once, twice or not at all."""
    if _ANY_YEAR.search(text):
        text = lowered(text)
        for pattern in _patterns():
            for match in pattern.finditer(text):
                if readings := _readings(match.groupdict(), source):
                    return readings
    return {}


def _readings(parts: dict[str, str], source: DateSource) -> Readings:
    keys = ("h", "m", "s") if parts["h"] else ("hour", "minute", "second")
    clock = [parts[key] for key in (*keys, "half")]
    is_bare = parts.get("gap") == ""
    if "first" in parts:
        if is_bare and not parts["h"]:
            return {}  # eight digits that end in a year are far more often a serial number
        first, second = int(parts["first"]), int(parts["next"])
        orders = {Order.DAY_FIRST: (second, first), Order.MONTH_FIRST: (first, second)}
        orders = {Order.PLAIN: (first, first)} if first == second else orders
    else:
        orders = {Order.PLAIN: (month_of(parts["month"]), int(parts["day"]))}
    readings = {}
    for order, (month, day) in orders.items():
        stamp = stamp_at(source, parts["year"], month, day, *clock)
        # A serial number is less often a past date of the digital age.
        if stamp and not (is_bare and not 1990 <= stamp.time.year <= date.today().year + 1):
            time = stamp.time.replace(microsecond=int(parts["ms"] or 0) * 1000)
            readings[order] = replace(stamp, time=time)
    return readings


class Neighbours:
    """What the dates around an ambiguous one, such as 03.04.2019, say about how to read it."""

    def __init__(self, spelled: Iterable[Readings], times: Collection[datetime]) -> None:
        self._orders = {order for each in spelled if len(each) == 1 for order in each}
        self._orders.discard(Order.PLAIN)
        days = [time.date() for time in times]
        self._span = (min(days) - _NEAR, max(days) + _NEAR) if days else None

    def settle(self, readings: Readings) -> Stamp | None:
        """By the one order in which they are written, else by their span. Never a guess."""
        fitting = [*readings.values()]
        if len(fitting) > 1 and len(self._orders) == 1:
            fitting = [readings[order] for order in self._orders]
        elif len(fitting) > 1 and self._span:
            first, last = self._span
            fitting = [stamp for stamp in fitting if first <= stamp.time.date() <= last]
        return fitting[0] if len(fitting) == 1 else None
