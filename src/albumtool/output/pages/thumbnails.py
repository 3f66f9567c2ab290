"""Small JPEGs of photos, to go inside a page."""

import base64
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from albumtool.errors import PhotoError
from albumtool.photos.decode import load
from albumtool.photos.photo import Photo, Video
from albumtool.photos.video import poster
from albumtool.progress import SILENT, Progress
from albumtool.system.workers import map_ahead

LARGE, MEDIUM, SMALL = 1400, 900, 400  # longest sides
MOST_PICTURES = 10_000  # on one page; a browser would labour under more
_PIXEL_BUDGET = 240_000_000  # of squares that hold the pictures of one `thumbnails` call


@dataclass(frozen=True)
class Thumbnail:
    name: str
    uri: str | None  # None if the photo can no longer be read
    width: int = 0
    height: int = 0


def thumbnails(
    photos: Sequence[Photo], side: int, names: Mapping[Path, str], progress: Progress = SILENT
) -> dict[Path, Thumbnail]:
    """Each photo within a square of `side` pixels, or a smaller one if there are many."""
    side = min(side, int((_PIXEL_BUDGET / max(len(photos), 1)) ** 0.5))

    def thumbnail(photo: Photo) -> Thumbnail:
        try:
            image = reduced(photo, side)
        except PhotoError as error:
            progress.warn(f"the page has no picture of {photo.path}: {error}")
            return Thumbnail(names[photo.path], None)
        return Thumbnail(names[photo.path], as_uri(encoded(image)), *image.size)

    made: dict[Path, Thumbnail] = {}
    if photos:
        progress.advance("Making the page", 0, len(photos))
    with closing(map_ahead(thumbnail, photos, ahead=8)) as stream:
        for done, (photo, each) in enumerate(zip(photos, stream, strict=True), 1):
            made[photo.path] = each
            progress.advance("Making the page", done, len(photos))
    return made


def short_names(photos: Iterable[Photo]) -> dict[Path, str]:
    """Each file's name, with as many of its folders as tell it from its namesakes."""
    names: dict[Path, str] = {}
    paths, length = {photo.path for photo in photos}, 1
    while paths:
        ends = Counter(path.parts[-length:] for path in paths)
        names |= {p: "/".join(p.parts[-length:]) for p in paths if ends[p.parts[-length:]] == 1}
        paths, length = paths - names.keys(), length + 1
    return names


def reduced(photo: Photo, side: int) -> Image.Image:
    """Upright, in sRGB and without metadata. Raises PhotoError."""
    short, long = sorted((photo.width, photo.height))
    read = poster if isinstance(photo, Video) else load
    image = read(photo.path, max(1, side * short // max(long, 1)))
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return image


def encoded(image: Image.Image, quality: int = 80) -> bytes:
    image.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
    return jpeg.getvalue()


def as_uri(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
