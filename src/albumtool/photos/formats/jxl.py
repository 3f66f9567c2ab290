"""JPEG XL: a bare codestream, or one in boxes beside its metadata (ISO/IEC 18181)."""

from albumtool.photos.formats import boxes
from albumtool.photos.formats.layout import Layout, Span, cut_short
from albumtool.photos.limits import MAX_SIDECAR_BYTES
from albumtool.photos.metadata.exif import Exif

_CODESTREAM = b"\xff\x0a"
SIGNATURES = (_CODESTREAM, b"\0\0\0\x0cJXL \r\n\x87\n")
_HEADER_BYTES = 16
_SIDE_BITS = (9, 13, 18, 30)
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def read_layout(data: bytes) -> Layout:
    """The turn is the codestream's. The standard has EXIF's ignored."""
    start = data[:_HEADER_BYTES] if data.startswith(_CODESTREAM) else b""
    found: dict[bytes, bytes] = {}
    for kind, first, end in () if start else boxes.boxes(data):
        if end > len(data):
            raise cut_short()
        if kind in (b"jxlc", b"jxlp"):
            first += 4 * (kind == b"jxlp")  # a part starts with its number
            start = (start + data[first : min(end, first + _HEADER_BYTES)])[:_HEADER_BYTES]
        elif kind == b"brob":
            found.setdefault(data[first : first + 4], _unpacked(data[first + 4 : end]))
        elif kind in (b"Exif", b"xml ", b"jbrd"):
            found.setdefault(kind, data[first:end])
    if not start.startswith(_CODESTREAM):
        raise cut_short()
    (width, height), turn = _size_and_turn(start[2:])
    if b"jbrd" not in found:  # only a JPEG that was packed losslessly comes back unturned
        (width, height), turn = (height, width) if turn >= 5 else (width, height), 1
    exif = found.get(b"Exif", b"")
    if not exif.startswith((b"II", b"MM")):  # some writers leave the offset out
        exif = exif[4 + int.from_bytes(exif[:4]) :]
    return Layout((width, height), turn, Exif.parse(exif), found.get(b"xml ", b""))


def picture_spans(data: bytes) -> list[Span]:
    coded = (box[1:] for box in boxes.boxes(data) if box.kind in (b"jxlc", b"jxlp", b"jhgm"))
    return [] if data.startswith(_CODESTREAM) else [*coded]


def _unpacked(content: bytes) -> bytes:
    import brotli

    try:
        return brotli.Decompressor().process(content, output_buffer_limit=MAX_SIDECAR_BYTES)
    except brotli.error:
        return b""


def _size_and_turn(header: bytes) -> tuple[tuple[int, int], int]:
    bits = int.from_bytes(header, "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    in_eighths = take(1)

    def side() -> int:
        return 8 * (take(5) + 1) if in_eighths else take(_SIDE_BITS[take(2)]) + 1

    height, ratio = side(), take(3)
    width = height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side()
    states_a_turn = not take(1) and take(1)  # not all default, and with extra fields
    return (width, height), take(3) + 1 if states_a_turn else 1
