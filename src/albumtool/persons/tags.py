"""Laying the face regions that the owner named over the faces that albumtool found."""

from collections.abc import Sequence

import numpy as np

from albumtool.arrays import Floats
from albumtool.indexing.face_rows import BOX, ROW_WIDTH
from albumtool.photos.metadata.facts import Region


def tagged(rows: Floats, regions: Sequence[Region], turn: int) -> tuple[Floats, dict[int, str]]:
    """A photo's faces, with one more for each region that has none, and the names by face.

    The standard places regions in the picture as stored, but some programs use the upright one.
    """
    readings = [[_upright(each, turn) for each in regions], regions]
    best = max(readings, key=lambda each: sum(face_at(rows, r.x, r.y) is not None for r in each))
    names = {}
    for name, x, y, width, height in best:
        if (face := face_at(rows, x, y)) is None:
            face, rows = len(rows), np.vstack([rows, np.zeros(ROW_WIDTH, rows.dtype)])
            rows[face, BOX] = x - width / 2, y - height / 2, width, height
        names[face] = name
    return rows, names


def face_at(rows: Floats, x: float, y: float) -> int | None:
    """The face that holds this point, and of several the one that is most nearly centred on it."""
    boxes = rows[:, BOX].astype(float)
    offsets = np.abs(((x, y) - boxes[:, :2]) / boxes[:, 2:].clip(1e-6) - 0.5).max(axis=1)
    return int(offsets.argmin()) if (offsets <= 0.5).any() else None


def _upright(region: Region, turn: int) -> Region:
    name, x, y, width, height = region
    if turn >= 5:
        x, y, width, height = y, x, height, width
    x, y = 1 - x if turn in (2, 3, 6, 7) else x, 1 - y if turn in (3, 4, 7, 8) else y
    return Region(name, x, y, width, height)
