"""What a picture file holds besides the picture that albumtool shows of it."""

import hashlib
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from albumtool.photos.formats.identify import Format
    from albumtool.photos.formats.layout import Layout

PADDING = 64 << 10  # what a tagger may drop without losing anything
_BY_AN_ENCODER = re.compile(rb"creator:|lavc|(created|optimized|compressed|file written) ", re.I)
_PNG_WORDS = ("Title", "Author", "Description", "Comment", "Copyright", "parameters", "prompt")
_BITS_PER_SAMPLE, _PNG_DEPTH = 258, 24


@dataclass(frozen=True)
class Holdings:
    is_plain: bool  # one opaque 8-bit picture: no sensor data, clip, further page or depth map
    notes: frozenset[str]  # a digest of each caption, keyword and name, and of a maker's note
    profile: str  # the colour profile's digest, if it has one
    tag_bytes: int  # layers and depth maps can hide among the tags

    def are_within(self, other: "Holdings") -> bool:
        return self.notes <= other.notes and self.tag_bytes <= other.tag_bytes + PADDING

    def to_bytes(self) -> bytes:
        return json.dumps([self.is_plain, [*self.notes], self.profile, self.tag_bytes]).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Holdings":
        is_plain, notes, profile, tag_bytes = json.loads(stored)
        return cls(is_plain, frozenset(notes), profile, tag_bytes)


def read_holdings(data: bytes, suffix: str) -> Holdings:
    """Raises PhotoError."""
    from albumtool.photos.formats.identify import blaming_the_file, inspect
    from albumtool.photos.picture_data import picture_data

    kind, layout = inspect(data, suffix)
    with blaming_the_file(kind):
        is_plain, info = _opened(kind, data)
        words = (word.strip() for word in _words(kind, data, layout, info))
        notes = frozenset(map(_digest, filter(None, words)))
    profile = info.get("icc_profile")
    return Holdings(
        is_plain, notes, _digest(profile) if profile else "", picture_data(kind, data)[1]
    )


def profile_in(kind: "Format", data: bytes) -> object:
    return _opened(kind, data)[1].get("icc_profile")


def _opened(kind: "Format", data: bytes) -> tuple[bool, dict[Any, Any]]:
    """Whether it is plain, and Pillow's facts of it. What cameras write natively never is."""
    import pillow_heif
    from PIL import Image

    from albumtool.photos.decoders import open_jpeg
    from albumtool.photos.formats import heif, jpeg
    from albumtool.photos.formats.identify import Format

    if kind is Format.JPEG:
        return not jpeg.has_trailer(data), open_jpeg(data).info
    if kind is Format.HEIF:
        return False, pillow_heif.open_heif(io.BytesIO(heif.without_exif(data))).info
    if kind in (Format.RAW, Format.JXL):
        return False, {}
    with suppress(SyntaxError, OSError, ValueError), Image.open(io.BytesIO(data)) as image:
        depths = getattr(image, "tag_v2", {}).get(_BITS_PER_SAMPLE, ())
        is_deep = max((*depths, data[_PNG_DEPTH] if kind is Format.PNG else 0)) > 8
        alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
        is_clear = alpha is not None and alpha.getextrema() != (255, 255)
        has_more = getattr(image, "n_frames", 1) > 1 or kind is Format.AVIF
        return not (is_deep or is_clear or has_more), image.info | getattr(image, "text", {})
    return False, {}


def _words(kind: "Format", data: bytes, layout: "Layout", info: dict[Any, Any]) -> Iterator[bytes]:
    from albumtool.photos.formats.identify import Format
    from albumtool.photos.metadata.iptc import iptc_words
    from albumtool.photos.metadata.xmp import words_in

    yield from layout.exif.words
    yield from iptc_words(data) if kind in (Format.JPEG, Format.TIFF) else ()
    yield from (str(info.get(key, "")).encode(errors="replace") for key in _PNG_WORDS)
    if not _BY_AN_ENCODER.match(comment := info.get("comment", b"")):
        yield comment
    if layout.exif.maker_note:  # taggers move it about, and so change its bytes
        yield b"a maker's note"
    try:
        yield from (word.encode() for word in words_in(layout.xmp)) if layout.xmp else ()
    except ValueError:
        yield layout.xmp


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
