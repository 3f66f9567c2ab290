"""`organize --html`: the events by year, each with a cover that opens to its photos."""

import bisect
import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from albumtool.output.pages.page import rendered, write_page
from albumtool.output.pages.thumbnails import MEDIUM, MOST_PICTURES, SMALL, short_names, thumbnails
from albumtool.output.wording import date_span
from albumtool.photos.photo import Photo, Video
from albumtool.progress import SILENT, Progress
from albumtool.results import Event, Organization

_POSTERS_PER_EVENT, _MOST_POSTERS, _MOST_LOOSE = 8, 600, 60


def write_timeline(
    result: Organization, target: Path, progress: Progress = SILENT, title: str | None = None
) -> None:
    # By the date that is shown, which around New Year need not follow the order taken.
    events = sorted(result.events, key=lambda event: event.start.year)
    folder = "" if result.library == "-" else Path(os.path.abspath(result.library)).name
    each = min(_POSTERS_PER_EVENT, _MOST_POSTERS // max(sum(bool(e.videos) for e in events), 1))
    posters = {e.name: _showable(e.videos)[: max(each, 1)] for e in events}
    loose = _showable(result.loose_videos)[:_MOST_LOOSE]
    sizes = [len(event.photos) for event in events]
    most = bisect.bisect(
        range(1, max(sizes, default=0) + 1),
        MOST_PICTURES // 2,
        key=lambda limit: sum(min(size, limit) for size in sizes),
    )
    inside = {event.name: _some_of(event, max(most, 1)) for event in events}
    names = short_names((*result.photos, *result.videos))
    page = rendered(
        "timeline.html",
        title=title or folder or "Photos",
        kicker="",
        dates=date_span((*result.photos, *result.videos)),
        result=result,
        years=[(year, [*some]) for year, some in itertools.groupby(events, lambda e: e.start.year)],
        covers=thumbnails([event.cover for event in events if event.cover], SMALL, names, progress),
        posters=posters,
        loose_videos=loose,
        frames=thumbnails([*itertools.chain(loose, *posters.values())], SMALL, names, progress),
        inside=inside,
        pictures=thumbnails([*itertools.chain(*inside.values())], MEDIUM, names, progress),
    )
    write_page(page, target, (*result.photos, *result.videos), progress)


def _some_of(event: Event, most: int) -> list[Photo]:
    """In the order taken: the highlights, and others from all through the event."""
    photos = [photo for photo in dict.fromkeys(event.photos) if not photo.is_withheld]
    step = max(len(photos) / most, 1)
    evenly = (photos[int(at * step)] for at in range(min(most, len(photos))))
    shown = set(itertools.islice(dict.fromkeys((*event.highlights, *evenly)), most))
    return [photo for photo in photos if photo in shown]


def _showable(videos: Iterable[Video]) -> list[Video]:
    return [video for video in videos if video.width and not video.is_withheld]
