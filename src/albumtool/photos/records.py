"""What the rest of albumtool knows about a photo."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Omission:
    """A file that is not used, and why."""

    path: Path
    reason: str


@dataclass(frozen=True, slots=True)
class Photo:
    """One picture, with the files that travel with it."""

    path: Path  # opens from the caller's working directory
    digest: str  # SHA-256 of the file, in hex
    width: int  # upright
    height: int
    taken: datetime | None = None  # local wall time, with an offset only if the photo states one
    moment: float | None = None  # seconds on one clock for the whole album: use it to order
    latitude: float | None = None
    longitude: float | None = None
    camera: str | None = None
    stars: int = 0  # the user's rating, 1 to 5; -1 is rejected and 0 unrated
    favourite: bool = False
    archived: bool = False
    companions: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Catalog:
    """Every file of an album, each accounted for once."""

    photos: tuple[Photo, ...]  # in the order taken, then the undated in natural name order
    skipped: tuple[Omission, ...] = ()  # damaged, vanished, unreadable or past a limit
    left_out: tuple[Omission, ...] = ()  # videos, exact copies, trashed photos, other files
