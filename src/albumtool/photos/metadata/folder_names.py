"""The day or month that a photo's folders spell."""

import re
from functools import cache
from pathlib import Path

from albumtool.photos.bundles import bundle_around
from albumtool.photos.metadata.dates import stamp_at
from albumtool.photos.metadata.facts import DateSource, Facts, Stamp
from albumtool.photos.metadata.spelled_dates import (
    GAP,
    MONTH_NAME,
    YEAR,
    Neighbours,
    Order,
    Readings,
    month_of,
    readings_of,
)
from albumtool.photos.metadata.surroundings import Finding, Findings, Surroundings
from albumtool.photos.set_aside import SET_ASIDE
from albumtool.system.spelling import lowered

_SOURCE = DateSource.FOLDER
# The date in such a name is that of the copying.
COPYING = re.compile(
    r"(?<![a-z])(?:takeout|back[- ]?ups?|(?:ex|im)port(?:ed|s)?|(?:down|up)load(?:ed|s)?|dump"
    r"|scan(?:ned|s)?|restored?|recovered|snapshot|facebook|instagram|icloud|sync|transfer)(?![a-z])"
)
_SEASON = re.compile(r"season|saison|school|year|term|winter")  # 2010-11 is then two years
_MONTH_NUMBER = r"(?P<month>0[1-9]|1[0-2])"
_MONTHS = (
    rf"{YEAR}[-_.]{_MONTH_NUMBER}(?![0-9]|[-_.](?!00|xx)[0-9])",
    rf"(?<![0-9])(?<![0-9][-_.]){_MONTH_NUMBER}[-_.]{YEAR}(?![0-9])",
    rf"{MONTH_NAME}{GAP}{YEAR}(?![0-9])",
    rf"{YEAR}{GAP}{MONTH_NAME}",
)
_UNTIL = r" ?(?:to|until|bis|au|\u2013|\u2014|-|\.\.) ?"
_ISO_DAY = r"[0-9]{4}[-_.][0-9]{2}[-_.][0-9]{2}"
_RANGE = rf"({_ISO_DAY}){_UNTIL}({_ISO_DAY})"
# Inside a year's folder: "03", "03 March", "March" or "03-26 Picnic". In a month's: "26 Picnic".
_IN_A_YEAR = (
    rf"{_MONTH_NUMBER}[-_.](?P<day>[0-3][0-9])(?![0-9])",
    rf"(?:[01]?[0-9][-_. ]+)?{MONTH_NAME}\Z",
    r"(?P<month>0?[1-9]|1[0-2])\Z",
)
_IN_A_MONTH = r"(?P<day>[0-3][0-9](?![^-_ ])|[1-9]\Z)"


def read(around: Surroundings) -> Findings:
    spelled = cache(in_folder)

    @cache
    def siblings(parent: Path) -> list[Readings]:
        return [spelled(parent / name) for name in around.names_in(parent)]

    for folder, subjects in () if around.ignores_folders else around.folders.items():
        undated = [subject for subject in subjects if not subject.own_time]
        if not undated or bundle_around(folder):  # a bundle's folders are named for the import
            continue
        named = next((each for each in around.below_root(folder) if spelled(each)), None)
        if named is None:
            continue
        readings, times = spelled(named), [s.own_time for s in subjects if s.own_time]
        neighbours = Neighbours(siblings(named.parent) if len(readings) > 1 else (), times)
        if stamp := neighbours.settle(readings):
            facts = Facts((stamp,))
            yield from (Finding(subject, facts) for subject in undated)


def in_folder(folder: Path) -> Readings:
    """What its own name says, with the year and month from around it if it has only the rest."""
    name = lowered(folder.name)
    if COPYING.search(name) or folder.parent.name == SET_ASIDE:
        return {}
    if span := re.search(_RANGE, name):  # no one day, but perhaps one month
        name = span[1][:7] if span[1][:7] == span[2][:7] else ""
    if readings := readings_of(name, _SOURCE):
        days = {o: stamp_at(_SOURCE, *s.time.timetuple()[:3]) for o, s in readings.items()}
        return {order: day for order, day in days.items() if day}
    stamp = _month_in(name) or _completed(folder)
    return {Order.PLAIN: stamp} if stamp else {}


def _month_in(name: str) -> Stamp | None:
    match = next(filter(None, (re.search(pattern, name) for pattern in _MONTHS)), None)
    if match is None or (
        match["month"] == str(int(match["year"]) + 1)[2:] and _SEASON.search(name)
    ):
        return None
    return stamp_at(_SOURCE, match["year"], month_of(match["month"]))


def _completed(folder: Path) -> Stamp | None:
    name, outer = lowered(folder.name), folder.parent
    if re.fullmatch(YEAR, outer.name):
        match = next(filter(None, (re.match(pattern, name) for pattern in _IN_A_YEAR)), None)
        day = match and match.groupdict().get("day")
        return match and stamp_at(_SOURCE, outer.name, month_of(match["month"]), day)
    if day_match := re.match(_IN_A_MONTH, name):
        is_bare = re.fullmatch(rf"{YEAR}[-_.]{_MONTH_NUMBER}", outer.name)
        is_month = not re.match(_IN_A_YEAR[0], outer.name) and re.fullmatch(YEAR, outer.parent.name)
        month = _month_in(outer.name) if is_bare else _completed(outer) if is_month else None
        return month and stamp_at(_SOURCE, month.time.year, month.time.month, day_match["day"])
    return None
