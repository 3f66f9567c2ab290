"""JPEG XL: a bare codestream, or one in boxes beside its metadata (ISO/IEC 18181)."""

from dataclasses import dataclass

from albumtool.photos.formats import boxes
from albumtool.photos.formats.layout import Layout, Span, cut_short
from albumtool.photos.limits import MAX_SIDECAR_BYTES
from albumtool.photos.metadata.exif import Exif

_CODESTREAM = b"\xff\x0a"
SIGNATURES = (_CODESTREAM, b"\0\0\0\x0cJXL \r\n\x87\n")
_HEADER_BYTES = 2048  # with room for named channels
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
_WHITES = {1: (0.3127, 0.329), 10: (1 / 3, 1 / 3), 11: (0.314, 0.351)}  # D65, E, DCI
_PRIMARIES = {  # sRGB, BT.2020, P3
    1: (0.64, 0.33, 0.3, 0.6, 0.15, 0.06),
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    11: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
}
_VIDEO_CODES: dict[object, int] = {_PRIMARIES[9]: 9, _PRIMARIES[11]: 12}  # of ITU-T H.273
_GAMMAS = {8: 1.0, 17: 2.6}  # linear, DCI
HDR = (16, 18)
BT709, SRGB = 1, 13


@dataclass(frozen=True)
class Colours:
    """White and the primaries are x, y pairs. `transfer` counts only where there is no `gamma`."""

    white: tuple[float, ...] = _WHITES[1]
    primaries: tuple[float, ...] = _PRIMARIES[1]
    transfer: int = SRGB
    gamma: float | None = None


@dataclass(frozen=True)
class Coding:
    size: tuple[int, int]
    turn: int
    bits: int
    colours: Colours | None  # of the decoded samples; None if only an ICC profile says
    is_packed_jpeg: bool


def read_layout(data: bytes) -> Layout:
    """The turn is the codestream's. The standard has EXIF's ignored."""
    coding = read_coding(data)
    found: dict[bytes, bytes] = {}
    for kind, first, end in () if data.startswith(_CODESTREAM) else boxes.boxes(data):
        if kind == b"brob":
            found.setdefault(data[first : first + 4], _unpacked(data[first + 4 : end]))
        elif kind in (b"Exif", b"xml "):
            found.setdefault(kind, data[first:end])
    (width, height), turn = coding.size, coding.turn
    if not coding.is_packed_jpeg:  # only that comes back unturned
        (width, height), turn = (height, width) if turn >= 5 else (width, height), 1
    exif = found.get(b"Exif", b"")
    if not exif.startswith((b"II", b"MM")):  # some writers leave the offset out
        exif = exif[4 + int.from_bytes(exif[:4]) :]
    hdr = None
    if (colours := coding.colours) and colours.transfer in HDR:
        hdr = _VIDEO_CODES.get(colours.primaries, 1), colours.transfer
    return Layout((width, height), turn, Exif.parse(exif), found.get(b"xml ", b""), hdr)


def read_coding(data: bytes) -> Coding:
    start = data[:_HEADER_BYTES] if data.startswith(_CODESTREAM) else b""
    is_packed_jpeg = False
    for kind, first, end in () if start else boxes.boxes(data):
        if end > len(data):
            raise cut_short()
        if kind in (b"jxlc", b"jxlp"):
            first += 4 * (kind == b"jxlp")  # a part starts with its number
            start += data[first : min(end, first + _HEADER_BYTES - len(start))]
        is_packed_jpeg |= kind == b"jbrd"
    if not start.startswith(_CODESTREAM):
        raise cut_short()
    header = _Header(start[2:])
    return Coding(header.size(), *header.turn_bits_and_colours(), is_packed_jpeg)


def picture_spans(data: bytes) -> list[Span]:
    coded = (box[1:] for box in boxes.boxes(data) if box.kind in (b"jxlc", b"jxlp", b"jhgm"))
    return [] if data.startswith(_CODESTREAM) else [*coded]


def _unpacked(content: bytes) -> bytes:
    import brotli

    try:
        return brotli.Decompressor().process(content, output_buffer_limit=MAX_SIDECAR_BYTES)
    except brotli.error:
        return b""


class _Header:
    """The codestream's first fields. None has a fixed place, so those of no use are read too."""

    def __init__(self, content: bytes) -> None:
        self._rest = int.from_bytes(content, "little")

    def take(self, count: int) -> int:
        value = self._rest & ((1 << count) - 1)
        self._rest >>= count
        return value

    def number(self, *forms: tuple[int, int]) -> int:
        """Two bits choose among four forms, each an offset and a count of bits."""
        offset, count = forms[self.take(2)]
        return offset + self.take(count)

    def code(self) -> int:
        return self.number((0, 0), (1, 0), (2, 4), (18, 6))

    def size(self) -> tuple[int, int]:
        in_eighths = self.take(1)

        def side() -> int:
            if in_eighths:
                return 8 * (self.take(5) + 1)
            return self.number((1, 9), (1, 13), (1, 18), (1, 30))

        height, ratio = side(), self.take(3)
        return height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side(), height

    def turn_bits_and_colours(self) -> tuple[int, int, Colours | None]:
        if self.take(1):  # all default
            return 1, 8, Colours()
        turn = 1
        if self.take(1):
            turn += self.take(3)
            self._skip_other_sizes_and_animation()
        bits = self._depth()
        self.take(1)
        for _ in range(self.number((0, 0), (1, 0), (2, 4), (1, 12))):
            self._skip_channel()
        is_xyb, colours = self.take(1), self._colours()
        if is_xyb and not colours:  # libjxl then gives linear sRGB, whatever the profile
            colours = Colours(gamma=1.0)
        return turn, bits, colours

    def _skip_other_sizes_and_animation(self) -> None:
        if self.take(1):  # the size to show it at
            self.size()
        if self.take(1):  # a preview's
            eighths, whole = (
                ((16, 0), (32, 0), (1, 5), (33, 9)),
                ((1, 6), (65, 8), (321, 10), (1345, 12)),
            )
            forms = eighths if self.take(1) else whole
            self.number(*forms)
            if not self.take(3):
                self.number(*forms)
        if self.take(1):
            self.number((100, 0), (1000, 0), (1, 10), (1, 30))
            self.number((1, 0), (1001, 0), (1, 8), (1, 10))
            self.number((0, 0), (0, 3), (0, 16), (0, 32))
            self.take(1)

    def _depth(self) -> int:
        if not self.take(1):
            return self.number((8, 0), (10, 0), (12, 0), (1, 6))
        bits = self.number((32, 0), (16, 0), (24, 0), (1, 6))
        self.take(4)  # those of a float's exponent
        return bits

    def _skip_channel(self) -> None:
        if self.take(1):  # plain alpha
            return
        kind = self.code()
        self._depth()
        self.number((0, 0), (3, 0), (4, 0), (1, 3))
        self.take(8 * self.number((0, 0), (0, 4), (16, 5), (48, 10)))  # its name
        self.take({0: 1, 2: 64}.get(kind, 0))  # of alpha, and of a spot colour
        if kind == 5:  # of a sensor's filter
            self.number((1, 0), (0, 2), (3, 4), (19, 8))

    def _colours(self) -> Colours | None:
        if self.take(1):
            return Colours()
        if self.take(1):
            return None
        is_grey = self.code() == 1
        white = _WHITES.get(self.code()) or self._coordinates(2)
        primaries = _PRIMARIES.get(1 if is_grey else self.code()) or self._coordinates(6)
        if self.take(1):
            return Colours(white, primaries, gamma=1e7 / max(1, self.take(24)))
        transfer = self.code()
        return Colours(white, primaries, transfer, _GAMMAS.get(transfer))

    def _coordinates(self, count: int) -> tuple[float, ...]:
        forms = (0, 19), (1 << 19, 19), (1 << 20, 20), (1 << 21, 21)
        coded = (self.number(*forms) for _ in range(count))
        return tuple((value >> 1 ^ -(value & 1)) / 1e6 for value in coded)  # the sign comes first
