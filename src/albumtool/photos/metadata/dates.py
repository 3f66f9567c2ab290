"""Capture times as cameras, editors and file names spell them. Nonsense gives None."""

import re
from datetime import UTC, datetime, timedelta, timezone

EPOCH = datetime(1970, 1, 1)
_NOON = 12  # a date without a time: the hour that is least wrong, and safely inside the day

_STAMP = re.compile(
    r"(\d{4})[-:/. ] ?(\d\d?)[-:/. ] ?(\d\d?)(?!\d)"
    r"(?:[T :_]+(\d\d?)[-:.] ?(\d\d?)(?:[-:.] ?(\d\d?)(?:[.,](\d+))?)? *([AP]M)? *(.*))?",
    re.ASCII | re.IGNORECASE,
)
_OFFSET = re.compile(r"([+-])(\d\d?):?([0-5]\d)?", re.ASCII)
_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_.]?)([01]\d)\2([0-3]\d)"
    r"(?:(?:[-_ T.]|, | [a-zà]{1,5} |_at_| - )?"
    r"(?:([0-2]\d)([0-5]\d)([0-5]\d)(\d{3})?|([0-2]?\d)[-_.:h]([0-5]\d)(?:[-_.:m]([0-5]\d))?)"
    r"(?:[ \u202f]?([AP]M)(?![a-z]))?)?(?!\d)",
    re.ASCII | re.IGNORECASE,
)
_RANDOM_NAME = re.compile(  # UUIDs, hashes, and Flickr's photo and user numbers
    r"[0-9a-f]{8}-[0-9a-f]{4}-|(?=[0-9]*[a-f])[0-9a-f]{16,}"
    r"|\d+_(?=[0-9]*[a-f])[0-9a-f]{10}(?:_[a-z])?$|[0-9_]+@N\d\d",
    re.IGNORECASE,
)


def plausible(time: datetime) -> datetime | None:
    """None for the years and days that stand for "no date" in one program or another."""
    day = time.year, time.month, time.day
    unset = day in ((1970, 1, 1), (1904, 1, 1), (1899, 12, 30))
    return time if 1826 <= time.year < 2100 and not unset else None


def parse_time(text: str, subseconds: str = "", offset: str = "") -> datetime | None:
    """An EXIF or ISO 8601 time; naive unless it or `offset` states an offset."""
    match = _STAMP.match(text.strip("\0 \t\r\n"))
    if not match:
        return None
    year, month, day, hour, minute, second, fraction, half, zone = match.groups()
    fraction = fraction or subseconds.strip("\0 ")
    microseconds = fraction[:6].ljust(6, "0") if fraction.isascii() and fraction.isdigit() else 0
    time = _build(year, month, day, hour, minute, second, half, int(microseconds))
    return time and time.replace(tzinfo=parse_offset(zone or "") or parse_offset(offset))


def parse_offset(text: str) -> timezone | None:
    text = text.strip("\0 ")
    if text in ("Z", "UTC", "GMT"):
        return UTC
    match = _OFFSET.fullmatch(text)
    if not match or int(match[2]) > 14:
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)


def from_unix(seconds: float) -> datetime | None:
    try:
        return plausible(EPOCH.replace(tzinfo=UTC) + timedelta(seconds=seconds))
    except (OverflowError, ValueError):
        return None


def time_in_name(stem: str) -> datetime | None:
    """A year-first date in a file name: local wall time, or UTC for Pixel phones' names."""
    match = _IN_NAME.search(stem)
    if not match or _RANDOM_NAME.match(stem):
        return None
    year, separator, month, day, *clock, half = match.groups()
    hour, minute, second = clock[:3] if clock[0] else clock[4:]
    time = _build(year, month, day, hour, minute, second, half, int(clock[3] or 0) * 1000)
    # Eight bare digits are often a serial number, which is less often a date of the digital age.
    if time is None or (not separator and hour is None and not 1990 <= time.year < 2050):
        return None
    is_utc = hour and stem[: match.start()].upper().endswith("PXL_")
    return time.replace(tzinfo=UTC) if is_utc else time


def _build(
    year: str,
    month: str,
    day: str,
    hour: str | None,
    minute: str | None,
    second: str | None,
    half: str | None,
    microseconds: int,
) -> datetime | None:
    hours = _NOON if hour is None else int(hour)
    if half and hours <= 12:
        hours = hours % 12 + 12 * (half.upper() == "PM")
    if hours == 24:  # some Android cameras write 24:10 for ten past midnight
        hours = 0
    seconds = 59 if second == "60" else int(second or 0)
    try:
        return plausible(
            datetime(
                int(year), int(month), int(day), hours, int(minute or 0), seconds, microseconds
            )
        )
    except ValueError:
        return None
