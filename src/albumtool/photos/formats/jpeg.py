"""JPEG markers. MPO and Ultra HDR files are a JPEG with more after its end."""

import re
import struct
from collections.abc import Iterator

from albumtool.errors import PhotoError
from albumtool.photos.exif import Exif
from albumtool.photos.formats.layout import Layout, cut_short

END = b"\xff\xd9"
_APP1, _ADOBE, _SCAN, _END = 0xE1, 0xEE, 0xDA, 0xD9
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_PROGRESSIVE = frozenset({0xC2, 0xCA})
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")  # those with a length, and the end


def segments(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Each marker, with where its content starts and ends. Stray bytes between them are passed."""
    position = 2
    while match := _MARKER.search(data, position):
        marker, start = data[match.start() + 1], match.end() + 2
        if marker == _END:
            return
        position = max(start, start - 2 + int.from_bytes(data[start - 2 : start]))
        if position > len(data):
            raise cut_short()
        yield marker, start, position


def read_layout(data: bytes) -> Layout:
    size, exif, xmp = None, b"", b""
    for marker, start, end in segments(data):
        if marker == _APP1 and data.startswith(b"Exif\0", start):
            exif = exif or data[start:end]
        elif marker == _APP1 and data.startswith(_XMP, start):
            xmp = xmp or data[start + len(_XMP) : end]
        elif marker in _FRAMES and end - start >= 5:
            height, width = struct.unpack_from(">HH", data, start + 1)
            size = width, height
        elif marker == _SCAN:
            if size is None:
                raise PhotoError("damaged: the JPEG states no size")
            if end == len(data):
                break
            tags = Exif.parse(exif)
            return Layout(size, tags.orientation or 1, tags, xmp)
    raise cut_short()


def has_end(data: bytes) -> bool:
    """Whether the picture itself, not its thumbnail, reaches an end marker."""
    scan = next((end for marker, _, end in segments(data) if marker == _SCAN), len(data))
    return data.rfind(END, scan) >= 0


def has_all_scans(data: bytes) -> bool:
    """Whether the scans that begin in the file give all of every component."""
    missing: set[tuple[int, int]] = set()
    progressive = False
    for marker, start, end in segments(data):
        content = data[start:end]
        if marker in _FRAMES:
            progressive = marker in _PROGRESSIVE
            missing = {(part, coefficient) for part in content[6::3] for coefficient in range(64)}
        elif marker == _SCAN and len(content) >= 6:
            first, last, precision = content[-3:] if progressive else (0, 63, 0)
            if precision & 0x0F == 0:
                missing -= {(part, c) for part in content[1:-3:2] for c in range(first, last + 1)}
    return not missing


def without_metadata(data: bytes) -> bytes:
    kept = [data[:2]]
    for marker, start, end in segments(data):
        if marker == _SCAN:
            kept.append(data[start - 4 :])
            break
        if marker < 0xE0 or marker == _ADOBE:  # Adobe's says how the colours are coded
            kept.append(data[start - 4 : end])
    return b"".join(kept)
