"""Camera RAW: LibRaw knows the size, and each family keeps its EXIF in another place."""

import struct

from albumtool.errors import PhotoError
from albumtool.photos import libraw
from albumtool.photos.formats import boxes, ifd, tiff
from albumtool.photos.formats.layout import Layout, Span, cut_short
from albumtool.photos.limits import check_size
from albumtool.photos.metadata.exif import Exif

_FUJI, _MINOLTA, _PANASONIC = b"FUJIFILM", b"\0MRM", b"IIU\0"
_OLYMPUS = (b"IIRO", b"IIRS", b"MMOR")
_WITH_STRIPS = (*tiff.SIGNATURES, *_OLYMPUS)
SIGNATURES = (_FUJI, _MINOLTA, _PANASONIC, *_OLYMPUS, b"FOVb", b"II\x1a\0\0\0HEAP")
_MOST_PIXELS_A_BYTE = 100  # lossy DNG packs about ten; past this the sensor data has been removed
CR3_BRAND = b"crx "
_CANON_TAGS = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)


def states_its_length(data: bytes) -> bool:
    """Whether `read_layout` notices when a file of this family is cut short."""
    if data.startswith(_PANASONIC):
        return _panasonic_length(data) > 0
    return data.startswith((*_WITH_STRIPS, _FUJI)) or CR3_BRAND in boxes.brands(data)


def _panasonic_length(data: bytes) -> int:
    """The least that an RW2 can be, or 0. LibRaw reads past the end of one without a word."""
    width, height, encoding, start = map(ifd.Directory(data).integer, (0x2, 0x3, 0x2D, 0x118))
    # Up to the seventh, the encodings have a fixed rate, at best 14 pixels in 16 bytes.
    return start + width * height * 16 // 14 if start and encoding < 8 else 0


def read_layout(data: bytes) -> Layout:
    exif, xmp = _metadata(data)
    sizes = libraw.sensor(data)
    width, height = sizes.width, sizes.height
    check_size(width, height)
    if width * height > _MOST_PIXELS_A_BYTE * len(data):
        raise PhotoError("incomplete: the file is too small to hold its sensor data")
    if sizes.pixel_aspect > 1:  # LibRaw stretches oblong pixels to squares
        width = int(width * sizes.pixel_aspect + 0.5)
    elif 0 < sizes.pixel_aspect < 1:
        height = int(height / sizes.pixel_aspect + 0.5)
    return Layout((width, height), _ORIENTATION_OF_FLIP[sizes.flip & 7], exif, xmp)


def picture_spans(data: bytes) -> list[Span]:
    """None if they are too few for the sensor data: some makers list only a preview."""
    if CR3_BRAND in boxes.brands(data):
        spans = [(start, end) for kind, start, end in boxes.boxes(data) if kind == b"mdat"]
    elif data.startswith(_FUJI):
        start, length = struct.unpack(">2I", data[100:108])
        spans = [(start, start + length)]
    elif data.startswith(_PANASONIC):
        spans = [(ifd.Directory(data).integer(0x118), len(data))]
    else:
        spans = tiff.picture_spans(data)
    return spans if 2 * sum(end - start for start, end in spans) > len(data) else []


def _metadata(data: bytes) -> tuple[Exif, bytes]:
    if CR3_BRAND in boxes.brands(data):
        return _cr3_metadata(data)
    if data.startswith(_FUJI):
        extents = struct.unpack(">6I", data[84:108].ljust(24, b"\xff"))  # preview, tags, sensor
        if max(map(sum, zip(extents[::2], extents[1::2], strict=True))) > len(data):
            raise cut_short()
    if data.startswith(_MINOLTA) and (block := data.find(b"\0TTW", 0, 4096)) >= 0:
        return Exif.parse(data[block + 8 :]), b""
    first = ifd.Directory(data)
    if data.startswith(_WITH_STRIPS) and any(part.runs_past_end() for part in first.tree()):
        raise cut_short()
    if data.startswith(_PANASONIC) and _panasonic_length(data) > len(data):
        raise cut_short()
    exif, xmp = Exif.parse(data), first.raw(ifd.XMP)
    if exif.taken is None and (start := data.find(b"Exif\0\0")) >= 0:
        of_preview = Exif.parse(data[start : start + 0xFFFF])
        if of_preview.taken or not exif.facts().camera:
            exif = of_preview
    return exif, xmp


def _cr3_metadata(data: bytes) -> tuple[Exif, bytes]:
    top = boxes.top_level(data)
    if b"moov" not in top or b"mdat" not in top:
        raise cut_short()
    inside = boxes.boxes(data, top[b"moov"].start, top[b"moov"].end)
    canon = next((box for box in inside if data.startswith(_CANON_TAGS, box.start)), None)
    blocks = {kind: data[a:b] for kind, a, b in boxes.children(data, canon, skip=16).values()}
    exif = Exif.from_parts(*(blocks.get(kind, b"") for kind in (b"CMT1", b"CMT2", b"CMT4")))
    packets = (data[a + 16 : b] for _, a, b in boxes.boxes(data) if data.startswith(_XMP_BOX, a))
    return exif, next(packets, b"")
