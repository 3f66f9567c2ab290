"""Small JPEGs of photos, to go inside a page."""

import base64
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from albumtool.errors import PhotoError
from albumtool.output.pages.page import taken_in_words
from albumtool.photos.decode import load
from albumtool.photos.photo import Photo, Video
from albumtool.photos.video import poster
from albumtool.progress import SILENT, Progress
from albumtool.system.paths import common_folder
from albumtool.system.workers import map_ahead

LARGE, MEDIUM, SMALL = 1400, 900, 400  # longest sides
MOST_PICTURES = 10_000  # on one page; a browser would labour under more
_PIXEL_BUDGET = 240_000_000  # of squares that hold the pictures of one `thumbnails` call


@dataclass(frozen=True)
class Thumbnail:
    name: str
    taken: str
    uri: str | None  # None if the photo can no longer be read
    width: int = 0
    height: int = 0


def thumbnails(
    photos: Sequence[Photo], side: int, names: Mapping[Path, str], progress: Progress = SILENT
) -> dict[Path, Thumbnail]:
    """Each photo within a square of `side` pixels, or a smaller one if there are many."""
    side = min(side, int((_PIXEL_BUDGET / max(len(photos), 1)) ** 0.5))

    def thumbnail(photo: Photo) -> Thumbnail:
        about = names[photo.path], taken_in_words(photo) if photo.taken else ""
        try:
            image = reduced(photo, side)
        except PhotoError as error:
            progress.warn(f"the page has no picture of {photo.path}: {error}")
            return Thumbnail(*about, None)
        return Thumbnail(*about, as_uri(encoded(image)), *image.size)

    made: dict[Path, Thumbnail] = {}
    if photos:
        progress.advance("Making the page", 0, len(photos))
    with closing(map_ahead(thumbnail, photos, ahead=8)) as stream:
        for done, (photo, each) in enumerate(zip(photos, stream, strict=True), 1):
            made[photo.path] = each
            progress.advance("Making the page", done, len(photos))
    return made


def paths_within(album: str, photos: Iterable[Photo]) -> dict[Path, str]:
    """From the album's folder on or, if some are elsewhere, from the one that holds them all."""
    paths = {photo.path: os.path.abspath(photo.path) for photo in photos}
    top = os.path.join(os.path.abspath(album), "")
    if not all(path.startswith(top) for path in paths.values()):
        top = os.path.join(common_folder(paths.values()), "")
    return {path: whole.removeprefix(top) for path, whole in paths.items()}


def reduced(photo: Photo, side: int) -> Image.Image:
    """Upright, in sRGB and without metadata. Raises PhotoError."""
    short, long = sorted((photo.width, photo.height))
    least = max(1, side * short // max(long, 1))
    is_video = isinstance(photo, Video)
    image = poster(photo.path, least) if is_video else load(photo.path, least, photo.turn)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return image


def encoded(image: Image.Image, quality: int = 80) -> bytes:
    image.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
    return jpeg.getvalue()


def as_uri(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
