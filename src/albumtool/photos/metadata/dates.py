"""Capture times as cameras and editors store them. Nonsense gives None."""

import re
from datetime import UTC, datetime, timedelta, timezone

from albumtool.photos.metadata.facts import DateSource, KnownTo, Stamp

EPOCH = datetime(1970, 1, 1)
_NOON, _MID_MONTH = 12, 15  # the least wrong guesses, and safely inside the day and the month

_STAMP = re.compile(
    r"(\d{4})[-:/. ] ?(\d\d?)(?:\Z|[-:/. ] ?(\d\d?)(?!\d)"
    r"(?:[T :_]+(\d\d?)[-:.] ?(\d\d?)(?:[-:.] ?(\d\d?)(?:[.,](\d+))?)? *([AP]M)? *(.*))?)",
    re.ASCII | re.IGNORECASE,
)
_OFFSET = re.compile(r"([+-])(\d\d?):?([0-5]\d)?", re.ASCII)

Number = str | int


def plausible(time: datetime) -> datetime | None:
    """None for the years and days that stand for "no date" in one program or another."""
    day = time.year, time.month, time.day
    unset = day in ((1970, 1, 1), (1904, 1, 1), (1899, 12, 30))
    return time if 1826 <= time.year < 2100 and not unset else None


def parse_stamp(
    source: DateSource, text: str, subseconds: str = "", offset: str = ""
) -> Stamp | None:
    """An EXIF or ISO 8601 time, day or month. "Z" says that the local time is not stated."""
    match = _STAMP.match(text.strip("\0 \t\r\n"))
    if not match:
        return None
    year, month, day, hour, minute, second, fraction, half, zone = match.groups()
    stamp = stamp_at(source, year, month, day, hour, minute, second, half)
    if stamp is None or hour is None:
        return stamp
    fraction = fraction or subseconds.strip("\0 ")
    microseconds = fraction[:6].ljust(6, "0") if fraction.isascii() and fraction.isdigit() else 0
    is_utc = zone.strip("\0 ").upper() in ("Z", "UTC", "GMT")
    tzinfo = UTC if is_utc else _parse_offset(zone) or _parse_offset(offset)
    time = stamp.time.replace(microsecond=int(microseconds), tzinfo=tzinfo)
    return Stamp(source, time, is_utc=is_utc)


def _parse_offset(text: str) -> timezone | None:
    text = text.strip("\0 ")
    if text == "Z":
        return UTC
    match = _OFFSET.fullmatch(text)
    if not match or int(match[2]) > 14:
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)


def from_unix(source: DateSource, seconds: float) -> Stamp | None:
    try:
        time = plausible(EPOCH.replace(tzinfo=UTC) + timedelta(seconds=seconds))
    except (OverflowError, ValueError):
        return None
    return Stamp(source, time, is_utc=True) if time else None


def stamp_at(
    source: DateSource,
    year: Number,
    month: Number,
    day: Number | None = None,
    hour: str | None = None,
    minute: str | None = None,
    second: str | None = None,
    half: str | None = None,
) -> Stamp | None:
    """As exact as the parts that are given. `half` is AM or PM."""
    hours = _NOON if hour is None else int(hour)
    if half and hours <= 12:
        hours = hours % 12 + 12 * (half.upper() == "PM")
    if hours == 24:  # some Android cameras write 24:10 for ten past midnight
        hours = 0
    clock = hours, int(minute or 0), 59 if second == "60" else int(second or 0)
    try:
        time = datetime(int(year), int(month), _MID_MONTH if day is None else int(day), *clock)
    except ValueError:
        return None
    known_to = KnownTo.MONTH if day is None else KnownTo.DAY if hour is None else KnownTo.TIME
    return Stamp(source, time, known_to) if plausible(time) else None


def seconds_between(first: datetime, second: datetime) -> float:
    """How far the first's clock is ahead of the second's, whatever offsets they state."""
    if first.tzinfo is second.tzinfo is None:  # `replace` takes longer than all the rest
        return (first - second).total_seconds()
    return (first.replace(tzinfo=None) - second.replace(tzinfo=None)).total_seconds()
