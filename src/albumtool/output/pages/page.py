"""Self-contained web pages: one file with its pictures inside, which loads nothing else."""

import base64
import io
import os
import re
import stat
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PIL import Image

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.events.labels import everyday
from albumtool.photos.decode import load
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.results import UNSURE, Ranking, Summary
from albumtool.rights import common_rights
from albumtool.storage import PARTIAL_PREFIX, write_atomically
from albumtool.workers import map_ahead

# How every page starts, by which a later run knows that it may replace the file.
SIGNATURE = "<!doctype html>\n<!-- albumtool page"

# Together these keep a page small enough to mail and to open on a phone, whatever the album.
MOST_PICKS = 300
MOST_RANKED = 300
_MOST_STAND_INS = 300
_STAND_INS_PER_PICK = 11
_PIXEL_BUDGET = 40_000_000  # of squares that hold the pictures of one `thumbnails` call
_LEADERS = 6

LARGE, MEDIUM, SMALL = 1400, 400, 200  # longest sides


@dataclass(frozen=True)
class Thumbnail:
    photo: Photo
    uri: str | None  # None if the photo can no longer be read
    width: int = 0
    height: int = 0


def write_summary_page(summary: Summary, target: Path, progress: Progress = SILENT) -> None:
    """The picks in order and large, each with why it won and the photos that it stands for."""
    first_chosen = {pick.pick for pick in sorted(summary.picks, key=lambda p: p.pick)[:MOST_PICKS]}
    picks = [pick for pick in summary.picks if pick.pick in first_chosen]
    each = min(_STAND_INS_PER_PICK, _MOST_STAND_INS // max(len(picks), 1))
    stand_ins = [photo for pick in picks for photo in pick.stands_for[:each]]
    pictured = [photo for pick in summary.picks for photo in (pick.photo, *pick.stands_for)]
    write_page(
        "summary.html",
        target,
        pictured,
        **_heading(summary, pictured),
        summary=summary,
        picks=picks,
        each=each,
        large=thumbnails([pick.photo for pick in picks], LARGE, progress),
        small=thumbnails(stand_ins, SMALL, progress),
    )


def write_ranking_page(ranking: Ranking, target: Path, progress: Progress = SILENT) -> None:
    """The photos best first, with their scores; the leaders are larger."""
    photos = [ranked.photo for ranked in ranking.photos]
    write_page(
        "ranking.html",
        target,
        photos,
        **_heading(ranking, photos),
        ranking=ranking,
        leaders=ranking.photos[:_LEADERS],
        others=ranking.photos[_LEADERS:MOST_RANKED],
        pictures=thumbnails(photos[:_LEADERS], LARGE, progress)
        | thumbnails(photos[_LEADERS:MOST_RANKED], MEDIUM, progress),
    )


def check_page_target(target: Path) -> None:
    """Fails if a page could not be written there, or would replace anything but an earlier one."""
    try:
        if not _is_free_or_page(target):
            raise AlbumtoolError(
                f"{target} exists and is not a page that albumtool wrote; choose another name"
            )
        folder = next(parent for parent in target.absolute().parents if os.path.lexists(parent))
        tempfile.TemporaryFile(dir=folder, prefix=PARTIAL_PREFIX).close()
    except OSError as error:
        raise _unwritable(target, error) from error


def write_page(template: str, target: Path, photos: Iterable[Photo], **context: object) -> None:
    """Renders a template that extends `base.html`. Every string in `context` stays text.

    Only those who may read all of `photos` may read the page.
    """
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("albumtool.output.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=_counted, day=_day, legible=_legible)
    page = environment.get_template(template).render(context)
    check_page_target(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # A name that is not valid UTF-8 holds surrogates, which no encoding accepts.
        content = re.sub("[\ud800-\udfff]", "\ufffd", page).encode()
        write_atomically(target, content, common_rights(photo.path for photo in photos))
    except OSError as error:
        raise _unwritable(target, error) from error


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


def date_span(first: datetime, last: datetime) -> str:
    """`3 to 5 May 2024`: what the two days share is said once."""
    if first.date() == last.date():
        return _day(last)
    if first.year != last.year:
        return f"{_day(first)} to {_day(last)}"
    month = f" {first:%B}" if first.month != last.month else ""
    return f"{first.day}{month} to {_day(last)}"


def _thumbnail(photo: Photo, side: int, progress: Progress) -> Thumbnail:
    short, long = sorted((photo.width, photo.height))
    try:
        image = load(photo.path, max(1, side * short // long))
    except PhotoError as error:
        progress.warn(f"the page has no picture of {photo.path}: {error}")
        return Thumbnail(photo, None)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=80, optimize=True)
    uri = "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
    return Thumbnail(photo, uri, *image.size)


def _heading(result: Summary | Ranking, photos: Iterable[Photo]) -> dict[str, str]:
    """Names the album by its folder alone, since the rest of a path is private."""
    folder = "" if result.album == "-" else Path(os.path.abspath(result.album)).name
    times = [photo.taken.replace(tzinfo=None) for photo in photos if photo.taken]
    named = result.event != UNSURE
    return {
        "title": everyday(result.event) if named else folder or "Photos",
        "folder": folder if named else "",
        "dates": date_span(min(times), max(times)) if times else "",
    }


def _is_free_or_page(path: Path) -> bool:
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            return False
    except FileNotFoundError:
        return True
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE.encode()


def _unwritable(target: Path, error: OSError) -> AlbumtoolError:
    return AlbumtoolError(f"cannot write the page {target}: {error.strerror}")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _day(time: datetime) -> str:
    return f"{time.day} {time:%B %Y}"


def _legible(name: str) -> str:
    """Control characters, and those that would reverse the text after them, become visible."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "\ufffd", name)
