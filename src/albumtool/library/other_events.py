"""The photos of a folder that seem to be of other events than its largest."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from albumtool.library.groups import look_of

_PAUSE = timedelta(days=6)  # longer than a trip goes without a photo
_LONGEST_TRIP = timedelta(days=50)
_ALIKE = 0.88
_LEAST_OTHERS = 4
_LEAST_SHARE = 0.15
_MOST_FOLDERS, _LEAST_UNTOLD = 8, 3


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


def unlike_folders(
    embeddings: NDArray[np.floating], times: Sequence[datetime | None], folders: Sequence[Path]
) -> list[list[int]]:
    """The rows of the largest folders that look unlike each other, where dates cannot tell events
    apart: most photos have none, or many of the folders have none or were filled at one time."""
    by_folder = defaultdict(list)
    for row, folder in enumerate(folders):
        by_folder[folder].append(row)
    unlike: list[list[int]] = []
    for rows in sorted(by_folder.values(), key=len, reverse=True)[:_MOST_FOLDERS]:
        look = _look(embeddings[rows])
        if len(rows) >= _LEAST_OTHERS and all(_look(embeddings[u]) @ look < _ALIKE for u in unlike):
            unlike.append(rows)
    if len(unlike) < 2 or sum(map(len, unlike[1:])) < _LEAST_SHARE * len(times):
        return []
    spans = [sorted(t.replace(tzinfo=None) for r in rows if (t := times[r])) for rows in unlike]
    spans = sorted(filter(None, spans))
    overlaps = sum(later[0] < earlier[-1] for earlier, later in itertools.pairwise(spans))
    untold = overlaps + len(unlike) - len(spans)
    return unlike if 2 * times.count(None) >= len(times) or untold >= _LEAST_UNTOLD else []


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
