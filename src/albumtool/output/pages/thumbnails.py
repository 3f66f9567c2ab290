"""Small JPEGs of photos, to go inside a page."""

import base64
import io
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from albumtool.errors import PhotoError
from albumtool.photos.decode import load
from albumtool.photos.photo import Photo, Video
from albumtool.photos.video import poster
from albumtool.progress import SILENT, Progress
from albumtool.workers import map_ahead

LARGE, MEDIUM, SMALL = 1400, 400, 200  # longest sides
_PIXEL_BUDGET = 40_000_000  # of squares that hold the pictures of one `thumbnails` call


@dataclass(frozen=True)
class Thumbnail:
    photo: Photo
    uri: str | None  # None if the photo can no longer be read
    width: int = 0
    height: int = 0


def thumbnails(
    photos: Sequence[Photo], side: int, progress: Progress = SILENT
) -> dict[Path, Thumbnail]:
    """Each photo within a square of `side` pixels, or a smaller one if there are many."""
    side = min(side, int((_PIXEL_BUDGET / max(len(photos), 1)) ** 0.5))
    made: dict[Path, Thumbnail] = {}
    if photos:
        progress.advance("Making the page", 0, len(photos))
    with closing(map_ahead(lambda p: _thumbnail(p, side, progress), photos, ahead=8)) as stream:
        for done, thumbnail in enumerate(stream, 1):
            made[thumbnail.photo.path] = thumbnail
            progress.advance("Making the page", done, len(photos))
    return made


def _thumbnail(photo: Photo, side: int, progress: Progress) -> Thumbnail:
    short, long = sorted((photo.width, photo.height))
    try:
        read = poster if isinstance(photo, Video) else load
        image = read(photo.path, max(1, side * short // max(long, 1)))
    except PhotoError as error:
        progress.warn(f"the page has no picture of {photo.path}: {error}")
        return Thumbnail(photo, None)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=80, optimize=True)
    uri = "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
    return Thumbnail(photo, uri, *image.size)
