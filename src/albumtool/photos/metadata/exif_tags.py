"""One directory of an EXIF block, as exifread reads it."""

import io
import logging
import math
from fractions import Fraction
from typing import Any

from albumtool.photos.formats.ifd import Directory

_MOST_ENTRIES = 1024  # cameras write about a hundred; exifread decodes each in full

logging.getLogger("exifread").addHandler(logging.NullHandler())  # or it warns on stderr


class Tags:
    """Values by tag number. What is missing or damaged reads as empty."""

    def __init__(self, block: bytes = b"", offset: int | None = None) -> None:
        """The directory at `offset` of the TIFF stream `block`, or its first."""
        self._block, self._offset = block, offset
        self._values = _read(block, offset) if block[:2] in (b"II", b"MM") else {}

    def text(self, tag: int) -> str:
        value = self._values.get(tag, "")
        if isinstance(value, list):  # text that its writer typed as bytes
            value = bytes(value) if all(each in range(256) for each in value) else b""
        text = value.decode(errors="replace") if isinstance(value, bytes) else value
        return text[:256].split("\0")[0].strip()

    def numbers(self, tag: int) -> list[float]:
        """The first three values; a fraction over zero is NaN."""
        values = self._values.get(tag)
        return [*map(_number, values[:3])] if isinstance(values, list) else []

    def integer(self, tag: int) -> int:
        values = self.numbers(tag)
        return int(values[0]) if values and math.isfinite(values[0]) else 0

    def raw(self, tag: int) -> bytes:
        """Of any length, unlike exifread's values."""
        return Directory(self._block, self._offset).raw(tag)

    def child(self, tag: int) -> "Tags":
        return Tags(self._block, self.integer(tag))


class _ZerosPastTheEnd(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        return super().read(size).ljust(min(size or 0, 8), b"\0")


def _read(block: bytes, offset: int | None) -> dict[int, Any]:
    try:
        return _read_stream(io.BytesIO(block), chr(block[0]), offset)
    except IndexError:  # exifread gives up on a floating-point number that lies past the end
        return _read_stream(_ZerosPastTheEnd(block), chr(block[0]), offset)


def _read_stream(stream: io.BytesIO, order: str, offset: int | None) -> dict[int, Any]:
    """Not by `process_file`, in which one odd tag can cost all the others."""
    from exifread.core.exif_header import ExifHeader

    header = ExifHeader(stream, order, 0, 0, strict=False, detailed=False)
    offset = header.s2n(4, 4) if offset is None else offset
    if 8 <= offset < 2**32 and header.s2n(offset, 2) <= _MOST_ENTRIES:
        header.dump_ifd(offset, "", tag_dict={})
    return {tag.tag: tag.values for tag in header.tags.values()}


def _number(value: Any) -> float:
    if isinstance(value, Fraction):
        return value.numerator / value.denominator if value.denominator else math.nan
    return value[0] if isinstance(value, tuple) else value  # exifread leaves a float in a tuple
