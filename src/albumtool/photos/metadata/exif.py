"""The few EXIF tags that albumtool uses."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from albumtool.photos.formats.ifd import ORIENTATION, Directory
from albumtool.photos.metadata import dates
from albumtool.photos.metadata.facts import Facts, Position, position_of, stars_of

MAKE, MODEL, RATING, EXIF_IFD, GPS_IFD = 271, 272, 18246, 34665, 34853
TIME_ORIGINAL, OFFSET_ORIGINAL, SUBSECONDS_ORIGINAL = 36867, 36881, 37521
_PIXEL_WIDTH, _PIXEL_HEIGHT = 40962, 40963
_LATITUDE, _LONGITUDE, _GPS_TIME, _GPS_DATE = 2, 4, 7, 29


@dataclass(frozen=True)
class Exif:
    main: Directory
    photo: Directory
    gps: Directory

    @classmethod
    def parse(cls, block: bytes = b"") -> "Exif":
        """From a TIFF stream, with or without the prefix that it has in a JPEG."""
        start = 0
        while block.startswith(b"Exif\0", start):
            start += 6
        main = Directory(block[start:])
        return cls(main, main.child(EXIF_IFD), main.child(GPS_IFD))

    @property
    def orientation(self) -> int | None:
        value = self.main.integer(ORIENTATION)
        return value if 1 <= value <= 8 else None

    @property
    def stated_size(self) -> tuple[int, int]:
        return self.photo.integer(_PIXEL_WIDTH), self.photo.integer(_PIXEL_HEIGHT)

    def facts(self) -> Facts:
        return Facts(
            taken=_taken(self.photo) or _taken(self.main),  # TIFF/EP keeps it in the first
            utc=_gps_time(self.gps),
            position=_position(self.gps),
            camera=camera_name(self.main.text(MAKE), self.main.text(MODEL)),
            stars=stars_of(self.main.integer(RATING)) or None,
        )


def camera_name(make: str, model: str) -> str | None:
    """Such as "NIKON D750": the maker is not said twice."""
    make, model = ("".join(filter(str.isprintable, text)) for text in (make, model))
    makers = make.split()
    repeats = makers and makers[0].lower() in model.lower()
    return " ".join(model.split() if repeats else makers + model.split()) or None


def _taken(tags: Directory) -> datetime | None:
    return dates.parse_time(
        tags.text(TIME_ORIGINAL), tags.text(SUBSECONDS_ORIGINAL), tags.text(OFFSET_ORIGINAL)
    )


def _gps_time(gps: Directory) -> datetime | None:
    day, clock = dates.parse_time(gps.text(_GPS_DATE)), gps.numbers(_GPS_TIME)
    if day is None or len(clock) != 3 or not all(0 <= part <= 60 for part in clock):
        return None
    since_midnight = timedelta(hours=clock[0], minutes=clock[1], seconds=clock[2])
    if since_midnight > timedelta(days=1):
        return None
    return datetime(day.year, day.month, day.day, tzinfo=UTC) + since_midnight


def _position(gps: Directory) -> Position | None:
    return position_of(_degrees(gps, _LATITUDE, "S"), _degrees(gps, _LONGITUDE, "W"))


def _degrees(gps: Directory, tag: int, negative: str) -> float:
    parts = gps.numbers(tag)
    if len(parts) == 3 and math.isnan(parts[2]):
        parts.pop()  # decimal minutes, with 0/0 for the seconds
    if not parts:
        return math.nan
    degrees = sum(abs(part) / 60**index for index, part in enumerate(parts))
    is_negative = parts[0] < 0 or gps.text(tag - 1).upper().startswith(negative)
    return -degrees if is_negative else degrees
