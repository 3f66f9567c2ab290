"""Paths, names and amounts as they are shown."""

import os
import unicodedata
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from albumtool.photos.photo import Photo
    from albumtool.results import NamedResult


def heading(result: "NamedResult", photos: "Iterable[Photo]" = ()) -> str:
    return (
        (date_span(photos) or "Several events") if result.several else result.occasion or "Unsure"
    )


def openable(path: Path) -> str:
    """The next command in a pipeline must not take a path for an option."""
    name = os.fspath(path)
    return os.path.join(os.curdir, name) if name.startswith("-") else name


def printable(text: str) -> str:
    """Control characters and invalid bytes are spelled out, so they cannot steer a terminal."""
    return "".join(
        ascii(character)[1:-1] if _steers(character) else character for character in text
    )


def _steers(character: str) -> bool:
    reorders = "\u202a" <= character <= "\u202e" or "\u2066" <= character <= "\u2069"
    return reorders or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def when(moment: datetime | None, known_to: str = "time") -> str:
    return (iso(moment, known_to) or "")[:16].replace("T", " ")


def iso(moment: datetime | None, known_to: str = "time") -> str | None:
    """ISO 8601, and no more exact than is known: 2015-08, 2015-08-14 or 2015-08-14T09:30:00."""
    length = {"month": 7, "day": 10}.get(known_to)
    return moment.isoformat(timespec="seconds")[:length] if moment else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def in_bytes(size: int) -> str:
    unit, name = (1e9, "GB") if size >= 1e9 else (1e6, "MB") if size >= 1e5 else (1e3, "kB")
    return f"{size / unit:,.1f} {name}"


def listed(words: "Sequence[str]") -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def date_span(photos: "Iterable[Photo]") -> str:
    """`3 to 5 May 2024`: what the first and last day share is said once."""
    dated = sorted((p.taken.replace(tzinfo=None), p.known_to) for p in photos if p.taken)
    if not dated:
        return ""
    first, last = dated[0][0], dated[-1][0]
    if "month" in (dated[0][1], dated[-1][1]):
        return " to ".join(dict.fromkeys(f"{time:%B %Y}" for time in (first, last)))
    if first.date() == last.date():
        return _day(last)
    if first.year != last.year:
        return f"{_day(first)} to {_day(last)}"
    month = f" {first:%B}" if first.month != last.month else ""
    return f"{first.day}{month} to {_day(last)}"


def _day(time: datetime) -> str:
    return f"{time.day} {time:%B %Y}"
