"""WebP chunks."""

import struct

from albumtool.photos.formats.layout import Layout, cut_short
from albumtool.photos.metadata.exif import Exif


def read_layout(data: bytes) -> Layout:
    end = 8 + int.from_bytes(data[4:8], "little")
    if end > len(data):
        raise cut_short()
    chunks: dict[bytes, memoryview] = {}
    position = 12
    while position + 8 <= end:
        kind, length = struct.unpack_from("<4sI", data, position)
        if not any(kind):
            raise cut_short()
        chunks.setdefault(kind, memoryview(data)[position + 8 : position + 8 + length])
        position += 8 + length + length % 2
    exif = Exif.parse(bytes(chunks.get(b"EXIF", b"")))
    return Layout(_size(chunks), exif.orientation or 1, exif, bytes(chunks.get(b"XMP ", b"")))


def _size(chunks: dict[bytes, memoryview]) -> tuple[int, int]:
    if b"VP8X" in chunks:
        bits = int.from_bytes(chunks[b"VP8X"][4:10], "little")
        return (bits & 0xFFFFFF) + 1, (bits >> 24) + 1
    if b"VP8L" in chunks:
        bits = int.from_bytes(chunks[b"VP8L"][1:5], "little")
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    bits = int.from_bytes(chunks.get(b"VP8 ", b"")[6:10], "little")
    return bits & 0x3FFF, bits >> 16 & 0x3FFF
