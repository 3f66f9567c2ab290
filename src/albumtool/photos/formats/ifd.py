"""The parts of a TIFF directory that exifread cannot give; `tests/photos/test_ifd.py` shows each.

Those are BigTIFF, UTF-8 text, and lists of 1,000 values or more: a large picture's strips, which
show whether the file is cut short, and an XMP packet.
"""

import struct
from collections.abc import Collection, Iterator

WIDTH, HEIGHT, PHOTOMETRIC, ORIENTATION = 256, 257, 262, 274
SUB_IFDS, XMP, DNG_VERSION = 330, 700, 50706
_STRIPS, _TILES = (273, 279), (324, 325)  # offsets and byte counts
_BIG_TIFF = (b"II+\0", b"MM\0+")
MAX_DIRECTORIES = 64

_UTF8 = 129
# By TIFF type: the struct code of one value. Only bytes and whole numbers are read here.
_TYPES = {
    1: "B",
    2: "B",
    3: "H",
    4: "I",
    7: "B",
    8: "h",
    9: "i",
    13: "I",
    16: "Q",
    18: "Q",
    _UTF8: "B",
}


def is_big_tiff(data: bytes) -> bool:
    return data.startswith(_BIG_TIFF)


class Directory:
    """One directory. What is missing or out of bounds reads as empty."""

    def __init__(self, data: bytes, offset: int | None = None) -> None:
        """The directory at `offset` of the TIFF stream `data`, or its first."""
        self._data = data
        self._order = order = "<" if data[:2] == b"II" else ">"
        self._entries: dict[int, tuple[int, int, bytes]] = {}
        self._next = 0
        self._starts: list[tuple[int, int]] = []  # each entry's tag, and where it lies
        big = is_big_tiff(data)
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
        for number, (tag, kind, length, value) in enumerate(entry.iter_unpack(data[start:end])):
            self._starts.append((tag, start + number * entry.size))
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
        size = length * struct.calcsize(self._order + _TYPES[kind])
        if size <= len(value):
            return value[:size]
        (offset,) = self._pointer.unpack(value)
        return self._data[offset : offset + size] if offset + size <= len(self._data) else b""

    def utf8(self, tag: int) -> str:
        is_utf8 = tag in self._entries and self._entries[tag][0] == _UTF8
        return (
            self.raw(tag)[:256].split(b"\0")[0].decode(errors="replace").strip() if is_utf8 else ""
        )

    def numbers(self, tag: int, limit: int) -> list[int]:
        """The first `limit` values."""
        raw = self.raw(tag)
        if not raw:
            return []
        kind, length, _ = self._entries[tag]
        return [*struct.unpack_from(f"{self._order}{min(length, limit)}{_TYPES[kind]}", raw)]

    def integer(self, tag: int) -> int:
        return next(iter(self.numbers(tag, 1)), 0)

    def without(self, tags: Collection[int]) -> bytes:
        """The stream with this directory's `tags` renumbered, so that no reader knows them."""
        view, position = memoryview(self._data), 0
        parts: list[bytes | memoryview] = []
        for tag, start in self._starts:
            if tag in tags:
                parts += view[position:start], b"\xfe\xfe"
                position = start + 2
        return b"".join((*parts, view[position:]))

    def tree(self) -> Iterator["Directory"]:
        """This directory, those after it, and their sub-pictures'."""
        pending, seen = [self], {0}
        while pending and len(seen) <= MAX_DIRECTORIES:
            directory = pending.pop()
            yield directory
            for offset in (directory._next, *directory.numbers(SUB_IFDS, 16)):
                if offset not in seen:
                    seen.add(offset)
                    pending.append(Directory(self._data, offset))

    def pixel_spans(self) -> Iterator[tuple[int, int]]:
        """Where each of its strips or tiles starts and ends."""
        for offsets, counts in (_STRIPS, _TILES):
            extents = self.numbers(offsets, 1 << 20), self.numbers(counts, 1 << 20)
            yield from ((offset, offset + count) for offset, count in zip(*extents, strict=False))

    def runs_past_end(self) -> bool:
        """Whether the pixels that this directory describes end beyond the data."""
        return any(end > len(self._data) for _, end in self.pixel_spans())
