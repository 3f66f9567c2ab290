"""A camera roll as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from albumtool.photos.photo import Photo, Video
from albumtool.signals.globe import Points, points_of

HOUR = 3600.0
DAY = 24 * HOUR
DAY_STARTS_AT = 5  # o'clock, so that a party belongs to the evening on which it began

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Roll:
    """Dated photos in the order taken."""

    moments: NDArray[np.float64]  # seconds on one clock
    ends: NDArray[np.float64]  # later than its moment for a video
    days: NDArray[np.int64]  # by the local time
    points: Points  # NaN where the position is unknown
    cameras: NDArray[np.intp]  # equal for photos from one camera
    # By row. They stay where they are, since a large library's take hundreds of megabytes.
    embeddings_of: Callable[[Rows], NDArray[np.floating[Any]]]

    @classmethod
    def of(
        cls, library: Sequence[Photo], embeddings: NDArray[np.floating[Any]], chosen: Rows
    ) -> Self:
        photos = [library[row] for row in chosen.tolist()]
        numbers: dict[str | None, int] = {}
        moments = np.array([photo.moment for photo in photos], float)
        return cls(
            moments,
            moments + np.array([p.seconds if isinstance(p, Video) else 0 for p in photos]),
            np.array([day_of(photo.taken) for photo in photos if photo.taken], np.int64),
            points_of(np.array([(photo.latitude, photo.longitude) for photo in photos], float)),
            np.array([numbers.setdefault(photo.camera, len(numbers)) for photo in photos], np.intp),
            lambda rows: embeddings[chosen[rows]],
        )

    def __len__(self) -> int:
        return len(self.moments)

    @cached_property
    def located(self) -> Mask:
        return ~np.isnan(self.points[:, 0])


def day_of(taken: datetime) -> int:
    """As `date.toordinal`, but the small hours count to the day before."""
    return taken.toordinal() - (taken.hour < DAY_STARTS_AT)
