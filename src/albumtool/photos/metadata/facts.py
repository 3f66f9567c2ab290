"""What one source of metadata says about a photo."""

from dataclasses import dataclass
from datetime import datetime

Position = tuple[float, float]  # latitude and longitude; south and west are negative


@dataclass(frozen=True, slots=True)
class Facts:
    taken: datetime | None = None  # local wall time, with its offset if stated
    utc: datetime | None = None  # an instant whose local time is not stated
    position: Position | None = None
    camera: str | None = None
    stars: int | None = None  # None is unsaid; 0 is a rating taken away
    favourite: bool = False
    archived: bool = False
    trashed: bool | None = None  # None from a source that knows no bin


def position_of(latitude: float, longitude: float) -> Position | None:
    """None for NaN, for what is off the globe, and for the (0, 0) of a receiver with no fix."""
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return latitude, longitude
    return None


def stars_of(rating: float) -> int | None:
    return round(rating) if -1 <= rating <= 5 else None
