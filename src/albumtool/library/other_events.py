"""The photos of a folder that seem to be of other events than its largest."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from albumtool.library.groups import look_of

_PAUSE = timedelta(days=6)  # longer than a trip goes without a photo
_LONGEST_TRIP = timedelta(days=50)
_ALIKE = 0.88
_LEAST_OTHERS = 4
_LEAST_SHARE = 0.15


def main_and_others(
    embeddings: NDArray[np.floating], times: Sequence[datetime | None]
) -> tuple[list[int], list[int]] | None:
    """The largest event's rows and those both long apart from it and unlike it, if they are many.

    Dates alone would not do: a second camera's clock may be years out.
    """
    parts = parts_in_time(times)
    if len(parts) < 2:
        return None
    main = max(parts, key=len)
    look = _look(embeddings[main])
    unlike = (p for p in parts if p is not main and _look(embeddings[p]) @ look < _ALIKE)
    others = sorted(row for part in unlike for row in part)
    return (main, others) if len(others) >= max(_LEAST_OTHERS, _LEAST_SHARE * len(times)) else None


def parts_in_time(times: Sequence[datetime | None]) -> list[list[int]]:
    """The dated photos' rows, cut at each long pause and wherever a part grows too long."""
    dated = sorted((time.replace(tzinfo=None), row) for row, time in enumerate(times) if time)
    parts: list[list[int]] = []
    start = last = datetime.min
    for time, row in dated:
        if not parts or time - last > _PAUSE or time - start > _LONGEST_TRIP:
            parts.append([])
            start = time
        parts[-1].append(row)
        last = time
    return parts


def _look(embeddings: NDArray[np.floating]) -> NDArray[np.float32]:
    return look_of(embeddings.sum(axis=0, dtype=np.float32), len(embeddings))
