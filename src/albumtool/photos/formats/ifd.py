"""TIFF directories, which hold EXIF and describe TIFF and most RAW files.

A tag is decoded only when asked for, so that an odd or damaged one costs nothing else. Pillow's
reader gives up the block on such a tag, and refuses the magic numbers of ORF and RW2.
"""

import math
import struct
from collections.abc import Iterator

WIDTH, HEIGHT, PHOTOMETRIC, ORIENTATION = 256, 257, 262, 274
SUB_IFDS, XMP, DNG_VERSION = 330, 700, 50706
_STRIPS, _TILES = (273, 279), (324, 325)  # offsets and byte counts
_BIG_TIFF = 43
_MAX_DIRECTORIES = 64

# By TIFF type: the struct code of one number, and the numbers in one value.
_TYPES = {
    1: ("B", 1),
    2: ("B", 1),
    3: ("H", 1),
    4: ("I", 1),
    5: ("I", 2),
    6: ("b", 1),
    7: ("B", 1),
    8: ("h", 1),
    9: ("i", 1),
    10: ("i", 2),
    11: ("f", 1),
    12: ("d", 1),
    13: ("I", 1),
    16: ("Q", 1),
    18: ("Q", 1),
    129: ("B", 1),
}


class Directory:
    """One directory. What is missing or out of bounds reads as empty."""

    def __init__(self, data: bytes, offset: int | None = None) -> None:
        """The directory at `offset` of the TIFF stream `data`, or its first."""
        self._data = data
        self._order = order = "<" if data[:2] == b"II" else ">"
        self._entries: dict[int, tuple[int, int, bytes]] = {}
        self._next = 0
        big = data[2:4] == struct.pack(order + "H", _BIG_TIFF)
        self._pointer = pointer = struct.Struct(order + ("Q" if big else "I"))
        counter = struct.Struct(order + ("Q" if big else "H"))
        entry = struct.Struct(order + ("HHQ8s" if big else "HHI4s"))
        if data[:2] not in (b"II", b"MM") or len(data) < 2 * pointer.size:
            return
        if offset is None:
            offset = pointer.unpack_from(data, pointer.size)[0]
        start = offset + counter.size
        if offset < 8 or start > len(data):
            return
        count = min(counter.unpack_from(data, offset)[0], (len(data) - start) // entry.size, 4096)
        end = start + count * entry.size
        for tag, kind, length, value in entry.iter_unpack(data[start:end]):
            if kind in _TYPES:
                self._entries.setdefault(tag, (kind, length, value))
        if end + pointer.size <= len(data):
            self._next = pointer.unpack_from(data, end)[0]

    def __contains__(self, tag: int) -> bool:
        return tag in self._entries

    def raw(self, tag: int) -> bytes:
        if tag not in self._entries:
            return b""
        kind, length, value = self._entries[tag]
        code, parts = _TYPES[kind]
        size = length * parts * struct.calcsize(self._order + code)
        if size <= len(value):
            return value[:size]
        (offset,) = self._pointer.unpack(value)
        return self._data[offset : offset + size] if offset + size <= len(self._data) else b""

    def text(self, tag: int) -> str:
        return self.raw(tag)[:256].split(b"\0")[0].decode(errors="replace").strip()

    def numbers(self, tag: int, limit: int = 3) -> list[float]:
        """The first `limit` values; a fraction over zero is NaN."""
        raw = self.raw(tag)
        if not raw or self._entries[tag][0] == 2:
            return []
        kind, length, _ = self._entries[tag]
        code, parts = _TYPES[kind]
        values = struct.unpack_from(f"{self._order}{min(length, limit) * parts}{code}", raw)
        if parts == 1:
            return list(values)
        return [a / b if b else math.nan for a, b in zip(values[::2], values[1::2], strict=True)]

    def integer(self, tag: int) -> int:
        values = self.numbers(tag, 1)
        return int(values[0]) if values and math.isfinite(values[0]) else 0

    def child(self, tag: int) -> "Directory":
        return Directory(self._data, self.integer(tag))

    def tree(self) -> Iterator["Directory"]:
        """This directory, those after it, and their sub-pictures'."""
        pending, seen = [self], {0}
        while pending and len(seen) < _MAX_DIRECTORIES:
            directory = pending.pop()
            yield directory
            for offset in (directory._next, *directory.numbers(SUB_IFDS, 16)):
                if isinstance(offset, int) and offset not in seen:
                    seen.add(offset)
                    pending.append(Directory(self._data, offset))

    def runs_past_end(self) -> bool:
        """Whether the pixels that this directory describes end beyond the data."""
        for offsets, counts in (_STRIPS, _TILES):
            extents = zip(
                self.numbers(offsets, 1 << 20), self.numbers(counts, 1 << 20), strict=False
            )
            if any(offset + count > len(self._data) for offset, count in extents):
                return True
        return False
