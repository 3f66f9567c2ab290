"""The options that let only some photos through, such as `--since` and `--person`."""

import calendar
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress
from pathlib import Path
from typing import Literal, Self, TypedDict, get_args

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.photos.columns import column, some
from albumtool.photos.metadata.dates import parse_stamp
from albumtool.photos.metadata.facts import DateSource, KnownTo
from albumtool.photos.metadata.folder_names import in_folder
from albumtool.photos.photo import Catalog, Photo

Orientation = Literal["landscape", "portrait", "square", "panorama"]
Who = str | os.PathLike[str]  # a name, an id from `people`, or a photo with one face
_SQUARE = 0.02


class Filters(TypedDict, total=False):
    """Only these photos. A date is a year, a month or a day, and both ends count."""

    since: str | int | date | None
    until: str | int | date | None
    orientation: Orientation | None
    min_stars: int | None
    min_size: int | None  # the short side, in pixels
    person: Who | Sequence[Who] | None  # all of them together
    without: Who | Sequence[Who] | None


@dataclass(frozen=True)
class Filter:
    since: date | None = None
    until: date | None = None
    orientation: Orientation | None = None
    min_stars: int = 0
    min_size: int = 0
    person: tuple[str, ...] = ()
    without: tuple[str, ...] = ()

    @property
    def asks_who(self) -> bool:
        return bool(self.person or self.without)

    @classmethod
    def of(cls, filters: Filters) -> Self | None:
        """None if it would let every photo through."""
        if unknown := filters.keys() - Filters.__annotations__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        since, until = filters.get("since"), filters.get("until")
        made = cls(
            None if since is None else _days("since", since)[0],
            None if until is None else _days("until", until)[1],
            filters.get("orientation"),
            filters.get("min_stars") or 0,
            filters.get("min_size") or 0,
            _each(filters.get("person")),
            _each(filters.get("without")),
        )
        if made.since and made.until and made.since > made.until:
            raise UsageError(f"--since {since} is after --until {until}")
        if made.orientation not in (None, *get_args(Orientation)):
            raise UsageError(f"--orientation must be {', '.join(get_args(Orientation))}")
        if not 0 <= made.min_stars <= 5:
            raise UsageError(f"--min-stars must be from 0 to 5, not {made.min_stars}")
        if made.min_size < 0:
            raise UsageError(f"--min-size must be 0 or more, not {made.min_size}")
        return None if made == cls() else made

    def passes(self, photo: Photo) -> bool:
        stars = 5 if photo.favourite else max(photo.stars, 0)
        return (
            self.is_in_time(photo)
            and self.orientation in (None, _orientation(photo))
            and stars >= self.min_stars
            and min(photo.width, photo.height) >= self.min_size
        )

    def is_in_time(self, photo: Photo) -> bool:
        """Only if it surely is: all of a photo's month must be, if its day is unknown."""
        if photo.taken is None:
            return not (self.since or self.until)
        first, last = _span(photo.taken.date(), photo.known_to)
        return (self.since or first) <= first and last <= (self.until or last)


def _each(who: Who | Sequence[Who] | None) -> tuple[str, ...]:
    listed = [who] if isinstance(who, str | os.PathLike) else who or ()
    return tuple(os.fspath(each) for each in listed)


def _orientation(photo: Photo) -> Orientation:
    shape = photo.width / photo.height
    if abs(shape - 1) <= _SQUARE:
        return "square"
    return "panorama" if shape > 2 else "landscape" if shape > 1 else "portrait"


def _days(option: str, value: str | int | date) -> tuple[date, date]:
    """The first and last day that `value` covers."""
    text = str(value).strip()
    if re.fullmatch(r"[12][0-9]{3}", text):
        return date(int(text), 1, 1), date(int(text), 12, 31)
    if re.fullmatch(r"[0-9]{4}(?:[-/.:][0-9]{1,2}){1,2}(?:[ T].*)?", text):
        stamps = [*filter(None, [parse_stamp(DateSource.NAME, text)])]
    else:
        stamps = [*in_folder(Path(text.replace("/", "."))).values()]
        if any(s.known_to is KnownTo.MONTH for s in stamps) and len(re.findall(r"\w+", text)) > 2:
            stamps = []  # such as 31 June 2024
    if len(stamps) != 1:
        problem = "could be either of two days" if stamps else "is no date"
        raise UsageError(f"--{option} {text!r} {problem}; write 2024, 2024-06 or 2024-06-15")
    return _span(stamps[0].time.date(), stamps[0].known_to)


def _span(day: date, known_to: KnownTo) -> tuple[date, date]:
    if known_to is not KnownTo.MONTH:
        return day, day
    return day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])


def filtered(catalog: Catalog, only: Filter, among: Sequence[int] | None = None) -> Catalog:
    """Only the photos at the places `among` can pass."""
    photos = catalog.photos
    places = range(len(photos)) if among is None else among
    if not (passing := [*compress(places, map(only.passes, some(photos, places)))]):
        undated = column(photos, "taken").count(None)
        hint = f" ({undated:,} have no date)" if undated and (only.since or only.until) else ""
        raise AlbumtoolError(f"none of the {len(photos):,} photos passes the filters{hint}")
    others = sorted(set(range(len(photos))).difference(passing))
    return replace(catalog, photos=some(photos, passing), filtered_out=some(photos, others))
