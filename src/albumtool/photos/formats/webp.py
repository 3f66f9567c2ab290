"""WebP chunks."""

import struct
from collections.abc import Iterator

from albumtool.photos.formats.layout import Layout, Span, cut_short
from albumtool.photos.metadata.exif import Exif

_TAGS = (b"VP8X", b"ICCP", b"EXIF", b"XMP ")  # the first says which of the others there are


def read_layout(data: bytes) -> Layout:
    chunks: dict[bytes, memoryview] = {}
    for kind, start, end in _chunks(data):
        chunks.setdefault(kind, memoryview(data)[start:end])
    exif = Exif.parse(bytes(chunks.get(b"EXIF", b"")))
    return Layout(_size(chunks), exif.orientation or 1, exif, bytes(chunks.get(b"XMP ", b"")))


def picture_spans(data: bytes) -> Iterator[Span]:
    return ((start, end) for kind, start, end in _chunks(data) if kind not in _TAGS)


def _chunks(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    end = 8 + int.from_bytes(data[4:8], "little")
    if end > len(data):
        raise cut_short()
    position = 12
    while position + 8 <= end:
        kind, length = struct.unpack_from("<4sI", data, position)
        if not any(kind):
            raise cut_short()
        yield kind, position + 8, position + 8 + length
        position += 8 + length + length % 2


def _size(chunks: dict[bytes, memoryview]) -> tuple[int, int]:
    if b"VP8X" in chunks:
        bits = int.from_bytes(chunks[b"VP8X"][4:10], "little")
        return (bits & 0xFFFFFF) + 1, (bits >> 24) + 1
    if b"VP8L" in chunks:
        bits = int.from_bytes(chunks[b"VP8L"][1:5], "little")
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    bits = int.from_bytes(chunks.get(b"VP8 ", b"")[6:10], "little")
    return bits & 0x3FFF, bits >> 16 & 0x3FFF
