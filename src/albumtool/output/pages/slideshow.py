"""`summarize --share`: the picks alone, for other people. It names no file or folder."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from albumtool.errors import AlbumtoolError, PhotoError, UsageError
from albumtool.output.pages.page import SLIDESHOW, rendered, write_page
from albumtool.output.pages.thumbnails import as_uri, encoded, reduced
from albumtool.output.target import tell_title
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.system.workers import map_ahead

MOST_PICKS = 1000
_SIDE = 2048
# Of JPEG, which grows by a third inside the page.
_BYTES_EACH, _BYTES_IN_ALL = 360_000, 60_000_000


def check_length(picks: int) -> None:
    if picks > MOST_PICKS:
        raise UsageError(f"{picks:,} picks are over the limit of {MOST_PICKS:,} to review or share")


def write_slideshow(photos: Sequence[Photo], title: str, target: Path, progress: Progress) -> None:
    write_page(slideshow_of(photos, title, progress), target, photos, progress, SLIDESHOW)
    tell_title(title, progress)


def slideshow_of(photos: Sequence[Photo], title: str, progress: Progress = SILENT) -> bytes:
    check_length(len(photos))
    most = min(_BYTES_EACH, _BYTES_IN_ALL // len(photos))
    pictures: list[str] = []
    with closing(map_ahead(lambda photo: _slide(photo, most), photos)) as stream:
        for picture in stream:
            pictures.append(picture)
            progress.advance("Making the slideshow", len(pictures), len(photos))
    return rendered("slideshow.html", "slideshow.js", title=title, pictures=pictures)


def _slide(photo: Photo, most_bytes: int) -> str:
    try:
        image = reduced(photo, _SIDE)
    except PhotoError as error:
        raise AlbumtoolError(f"cannot share {photo.path}: {error}") from error
    while len(jpeg := encoded(image)) > most_bytes:
        side = int(0.95 * max(image.size) * (most_bytes / len(jpeg)) ** 0.5)
        image.thumbnail((side, side))
    return as_uri(jpeg)
