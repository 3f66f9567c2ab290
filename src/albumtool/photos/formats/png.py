"""PNG chunks. EXIF may come after the pixels, or as hex in a text chunk."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

from albumtool.photos.formats.layout import Layout, Span, cut_short
from albumtool.photos.limits import MAX_SIDECAR_BYTES
from albumtool.photos.metadata.exif import Exif

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_ANIMATION = (b"acTL", b"fcTL", b"fdAT")
_XMP = b"XML:com.adobe.xmp\0"
_HEX_EXIF = (b"Raw profile type exif\0", b"Raw profile type APP1\0")


def chunks(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's type, and where its content starts and ends."""
    position = len(SIGNATURE)
    while position + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        start = position + 8
        if start + length > len(data) or not kind.isalpha():
            if kind == b"IDAT":
                raise cut_short()
            return  # the pixels may be whole, which the decoder will tell
        yield kind, start, start + length
        if kind == b"IEND":
            return
        position = start + length + 4


def read_layout(data: bytes) -> Layout:
    size, has_pixels, codes = None, False, None
    found: dict[str, bytes] = {}
    for kind, start, end in chunks(data):
        if kind == b"IHDR" and end - start >= 8:
            size = size or struct.unpack_from(">II", data, start)
        elif kind == b"IDAT":
            has_pixels = True
        elif kind == b"cICP" and end - start == 4:  # it overrules a profile
            codes = data[start], data[start + 1]
        elif kind == b"eXIf":
            found["exif"] = data[start:end]
        elif kind in (b"tEXt", b"zTXt", b"iTXt"):
            with suppress(ValueError, zlib.error):
                if "xmp" not in found and data.startswith(_XMP, start):
                    found["xmp"] = _text(kind, data[start:end])
                elif "exif" not in found and data.startswith(_HEX_EXIF, start):
                    _name, _length, digits = _text(kind, data[start:end]).split(maxsplit=2)
                    found["exif"] = bytes.fromhex(digits.decode())
    if size is None or not has_pixels:
        raise cut_short()
    exif = Exif.parse(found.get("exif", b""))
    return Layout(size, exif.orientation or 1, exif, found.get("xmp", b""), codes)


def _text(kind: bytes, content: bytes) -> bytes:
    text = content.partition(b"\0")[2]
    if kind == b"iTXt":
        packed = text[:1] == b"\1"
        _language, _keyword, text = text[2:].split(b"\0", 2)
    elif packed := kind == b"zTXt":
        text = text[1:]
    return zlib.decompressobj().decompress(text, MAX_SIDECAR_BYTES) if packed else text


def without_metadata(data: bytes) -> bytes:
    view = memoryview(data)
    kept = (view[start - 8 : end + 4] for kind, start, end in chunks(data) if kind in _PICTURE)
    return b"".join((SIGNATURE, *kept))


def picture_spans(data: bytes) -> Iterator[Span]:
    return ((start, end) for kind, start, end in chunks(data) if kind in _PICTURE + _ANIMATION)
