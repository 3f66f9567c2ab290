"""Which photos of an album PETA sees, and in which groups (section 3.1 of its paper)."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from albumtool.photos.columns import column
from albumtool.photos.photo import Photo

LABEL_PHOTOS = 128


def spread(photos: Sequence[Photo], limit: int = LABEL_PHOTOS) -> list[int]:
    """At most `limit` photos from all over the album, in an order that only content decides.

    Every minute of shooting gives one photo before any gives a second, so bursts do not outvote
    the rest; the content's hash decides among equals. Dropping a photo that is not chosen changes
    nothing, so a command that decodes only these agrees with one that finds damage elsewhere.
    """
    drawn: Counter[object] = Counter()
    turns: list[list[int]] = [[] for _ in range(min(limit, len(photos)))]
    for index in sorted(range(len(photos)), key=column(photos, "digest").__getitem__):
        photo = photos[index]
        minute = _minute(photo.taken) if photo.taken and photo.is_timed else photo.digest
        if drawn[minute] < len(turns):
            turns[drawn[minute]].append(index)
        drawn[minute] += 1
        if len(turns[0]) == limit:
            break
    return [*chain.from_iterable(turns)][:limit]


def _minute(time: datetime) -> tuple[int, int, int]:
    return time.toordinal(), time.hour, time.minute


def covering_samples(
    count: int, size: int, passes: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Rows of `size` photo numbers; each pass is a new permutation that shows every photo.

    A pass that does not fill its last row is padded by repetition, as a short album is.
    """
    rows = -(-count // size)
    padded = [np.resize(rng.permutation(count), (rows, size)) for _ in range(passes)]
    return rng.permuted(np.concatenate(padded), axis=1)


def uniform_samples(count: int, size: int) -> NDArray[np.intp]:
    """Section 6.3.6's alternative: evenly spaced photos in order, from each starting point."""
    rows = -(-count // size)
    return (np.arange(rows * size) * count // (rows * size)).reshape(size, rows).T
