"""What one source of metadata says about a photo."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

Position = tuple[float, float]  # latitude and longitude; south and west are negative


class DateSource(StrEnum):
    """Where a time taken comes from, the most trusted first."""

    SIDECAR = "sidecar"
    EXIF = "exif"
    XMP = "xmp"
    IPTC = "iptc"
    QUICKTIME = "quicktime"  # Apple's creationdate
    TAKEOUT = "takeout"
    ICLOUD = "icloud"
    FACEBOOK = "facebook"
    INSTAGRAM = "instagram"
    FLICKR = "flickr"
    VIDEO = "video"  # the time in its header
    THUMBNAIL = "thumbnail"  # a THM file's EXIF
    DIGITIZED = "digitized"
    GPS = "gps"
    NAME = "name"
    FOLDER = "folder"


class KnownTo(StrEnum):
    """How exactly a time is known, the most exact first."""

    TIME = "time"
    DAY = "day"  # held as its noon
    MONTH = "month"  # held as noon on its 15th


@dataclass(frozen=True, slots=True)
class Stamp:
    """One source's word on when a photo was taken."""

    source: DateSource
    time: datetime  # local wall time, with its offset if stated
    known_to: KnownTo = KnownTo.TIME
    is_utc: bool = False  # `time` is then an instant, whose local time is not stated


class Region(NamedTuple):
    """A face that the owner named: its centre and size, as shares of the picture as stored."""

    name: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Facts:
    """None is unsaid, and leaves the word to another source."""

    stamps: tuple[Stamp, ...] = ()
    position: Position | None = None
    camera: str | None = None
    stars: int | None = None  # 0 is a rating taken away, and -1 a rejection
    rejected: bool | None = None  # by a flag, whatever the stars
    favourite: bool = False
    archived: bool = False
    trashed: bool | None = None  # in Google's bin, and so no part of the album
    hidden: bool = False
    deleted: bool = False
    no_media: bool = False  # under a .nomedia file, which keeps it out of a phone's gallery
    version_of: str = ""  # darktable's sidecars of one file share this
    unread: bool = False  # the source is there, might hide or reject the photo, and is unreadable
    regions: tuple[Region, ...] = ()
    words: tuple[str, ...] = ()  # the owner's title, caption, keywords and places
    turn: int = 1  # as EXIF's orientation


UNREAD = Facts(unread=True)


def stated(*stamps: Stamp | None) -> tuple[Stamp, ...]:
    return tuple(filter(None, stamps))


def position_of(latitude: float, longitude: float) -> Position | None:
    """None for NaN, for what is off the globe, and for the (0, 0) of a receiver with no fix."""
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return latitude, longitude
    return None


def stars_of(rating: float) -> int | None:
    return round(rating) if -1 <= rating <= 5 else None
