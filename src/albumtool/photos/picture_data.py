"""A file's picture data: its coded pixels, further pages and clips, and none of its tags.

Files with equal picture data are retagged copies. No decoder has a say in that.
"""

import hashlib
from collections.abc import Callable, Iterable

from albumtool.photos.formats import heif, jpeg, jxl, png, raw, tiff, webp
from albumtool.photos.formats.identify import Format, blaming_the_file
from albumtool.photos.formats.layout import Span

DIGITS = 32

_SPANS: dict[Format, Callable[[bytes], Iterable[Span]]] = {
    Format.JPEG: jpeg.picture_spans,
    Format.PNG: png.picture_spans,
    Format.WEBP: webp.picture_spans,
    Format.TIFF: tiff.picture_spans,
    Format.HEIF: heif.picture_spans,
    Format.AVIF: heif.picture_spans,
    Format.JXL: jxl.picture_spans,
    Format.RAW: raw.picture_spans,
}


def picture_data(kind: Format, data: bytes) -> tuple[str, int]:
    """Its digest, and how many of the file's bytes lie outside it."""
    with blaming_the_file(kind):
        spans = [*_SPANS[kind](data)] if kind in _SPANS else []
    view = memoryview(data)
    parts = [view[start:end] for start, end in spans]
    if not 0 < sum(map(len, parts)) <= len(data):  # a damaged index may name one span many times
        parts = [view]
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:DIGITS], len(data) - sum(map(len, parts))
