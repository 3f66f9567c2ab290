"""JPEG markers. MPO and Ultra HDR files are a JPEG with more after its end."""

import re
import struct
from collections.abc import Iterator

from albumtool.errors import PhotoError
from albumtool.photos.formats import ifd
from albumtool.photos.formats.layout import Layout, Span, cut_short
from albumtool.photos.metadata.exif import Exif

END = b"\xff\xd9"
_APP0, _APP1, _APP2, _ADOBE, _SCAN, _END = 0xE0, 0xE1, 0xE2, 0xEE, 0xDA, 0xD9
_PHOTOSHOP = 0xED  # its resources hold the IPTC record
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_PROGRESSIVE = frozenset({0xC2, 0xCA})
_BASELINE, _MP_ENTRIES, _LARGE_THUMBNAIL = 0xC0, 0xB002, 0x010000
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")  # those with a length, and the end
_AFTER_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # any marker but a restart
_TABLES = frozenset({0xC4, 0xCC, 0xDB, 0xDC, 0xDD})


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
    size, exif, xmp, has_iptc = None, b"", b"", False
    for marker, start, end in segments(data):
        if marker == _APP1 and data.startswith(b"Exif\0", start):
            exif = exif or data[start:end]
        elif marker == _APP1 and data.startswith(_XMP, start):
            xmp = xmp or data[start + len(_XMP) : end]
        elif marker == _PHOTOSHOP:
            has_iptc = True
        elif marker in _FRAMES and end - start >= 5:
            height, width = struct.unpack_from(">HH", data, start + 1)
            size = width, height
        elif marker == _SCAN:
            if size is None:
                raise PhotoError("damaged: the JPEG states no size")
            if end == len(data):
                break
            tags = Exif.parse(exif)
            return Layout(size, tags.orientation or 1, tags, xmp, has_iptc=has_iptc)
    raise cut_short()


def large_previews(data: bytes) -> list[bytes]:
    """Those of its MPF index (CIPA DC-007), if the picture still ends just where that says."""
    for marker, start, end in segments(data):
        if marker == _SCAN:
            break
        if marker == _APP2 and data.startswith(b"MPF\0", start):
            index = data[start + 4 : end]
            entries = ifd.Directory(index).raw(_MP_ENTRIES)
            order = "<" if index.startswith(b"II") else ">"
            listed = [*struct.iter_unpack(order + "3I4x", entries[: len(entries) // 16 * 16])]
            if listed and data[listed[0][1] - 2 : listed[0][1]] == END:
                return [
                    data[start + 4 + offset : start + 4 + offset + size]
                    for flags, size, offset in listed[1:4]
                    if flags & 0xFF0000 == _LARGE_THUMBNAIL
                ]
    return []


def top_rows(data: bytes, rows: int) -> bytes | None:
    """A baseline JPEG that claims to end after so many rows, so that a decoder stops there.

    A decoder would search the rest for the end, so only a quarter of the data is kept. Rows that
    lie beyond that come out grey.
    """
    frame = next((s for s in segments(data) if s[0] in _FRAMES), None)
    if frame is None or frame[0] != _BASELINE:
        return None
    rest = memoryview(data)[frame[1] + 3 :]
    return b"".join((data[: frame[1] + 1], rows.to_bytes(2), rest[: len(rest) // 4], END))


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


def picture_spans(data: bytes) -> Iterator[Span]:
    """With whatever follows the picture, such as a motion photo's clip."""
    for marker, start, end in segments(data):
        if marker == _SCAN:
            yield start - 4, len(data)
            return
        if marker < 0xE0 or marker == _ADOBE:  # Adobe's says how the colours are coded
            yield start - 4, end


def without_metadata(data: bytes) -> bytes:
    return b"".join([data[:2], *(data[start:end] for start, end in picture_spans(data))])


def has_trailer(data: bytes) -> bool:
    """Whether more than padding follows the picture's end."""
    last = max(end for _, _, end in segments(data))
    end = data.find(END, last)
    return end >= 0 and bool(data[end + len(END) :].strip(b"\0\xff \r\n"))


def picture_alone(data: bytes, exif: bytes) -> bytes | None:
    """The same compressed pixels and colours, with `exif` as the only metadata.

    Only what a decoder needs is kept, so that no maker's own block or trailer can slip through.
    None if the picture does not run up to an end marker of its own.
    """
    jfif, kept, frames = b"", [], 0
    for marker, start, end in segments(data):
        if marker == _APP0 and data.startswith(b"JFIF\0", start) and end - start >= 14:
            jfif = _segment(marker, data[start : start + 12] + b"\0\0")  # less its thumbnail
        elif marker == _ADOBE and data.startswith(b"Adobe", start):
            kept.append(_segment(marker, data[start:end][:12]))
        elif marker in _FRAMES | _TABLES or (
            marker == _APP2 and data.startswith(b"ICC_PROFILE\0", start)
        ):
            frames += marker in _FRAMES
            kept.append(data[start - 4 : end])
        elif marker == _SCAN:
            after = _AFTER_SCAN.search(data, end)
            if after is None or frames != 1 or not _MARKER.match(after[0]):
                return None
            kept.append(data[start - 4 : after.start()])
    if not has_end(data):
        return None
    return b"".join([data[:2], jfif, _segment(_APP1, exif) if exif else b"", *kept, END])


def _segment(marker: int, content: bytes) -> bytes:
    return bytes((0xFF, marker)) + (len(content) + 2).to_bytes(2) + content
