"""The boxes of the ISO base media format, which HEIF, AVIF and CR3 share."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from albumtool.photos.formats.layout import cut_short


class Box(NamedTuple):
    kind: bytes
    start: int  # of the content
    end: int  # as stated, so perhaps past the data


def boxes(data: bytes, start: int = 0, end: int | None = None) -> Iterator[Box]:
    """The boxes that begin between `start` and `end`, up to the first that makes no sense."""
    end = len(data) if end is None else min(end, len(data))
    while start + 8 <= end:
        size, kind = struct.unpack_from(">I4s", data, start)
        content = start + 8
        if size == 1:
            size, content = int.from_bytes(data[content : content + 8]), content + 8
        elif size == 0:
            size = end - start
        if start + size < content:
            return
        yield Box(kind, content, start + size)
        start += size


def children(data: bytes, parent: Box | None, skip: int = 0) -> dict[bytes, Box]:
    """The first box of each kind inside `parent`, after `skip` bytes of its own."""
    if parent is None:
        return {}
    return {box.kind: box for box in reversed([*boxes(data, parent.start + skip, parent.end)])}


def top_level(data: bytes) -> dict[bytes, Box]:
    """Refuses a file that ends inside its picture. Makers' trailers need not be boxes at all."""
    found: dict[bytes, Box] = {}
    for box in boxes(data):
        if box.end > len(data) and box.kind in (b"ftyp", b"meta", b"moov", b"mdat"):
            raise cut_short()
        found.setdefault(box.kind, box)
    return found


def brands(data: bytes) -> list[bytes]:
    """The major brand, then the compatible ones; none if this is not such a file."""
    if data[4:8] != b"ftyp":
        return []
    end = min(int.from_bytes(data[:4]), 256)
    return [data[8:12], *(data[at : at + 4] for at in range(16, end, 4))]


class Cursor:
    """Reads big-endian numbers from a box."""

    def __init__(self, data: bytes, box: Box) -> None:
        self._data, self._position, self._end = data, box.start, min(box.end, len(data))

    def take(self, size: int) -> int:
        start, self._position = self._position, self._position + size
        if self._position > self._end:
            raise cut_short()
        return int.from_bytes(self._data[start : self._position])
