"""`organize --html`: the events by year, each with its cover."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from albumtool.library_results import Organization
from albumtool.output.pages.page import write_page
from albumtool.output.pages.thumbnails import MEDIUM, SMALL, thumbnails
from albumtool.output.wording import date_span
from albumtool.photos.photo import Video
from albumtool.progress import SILENT, Progress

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
    write_page(
        "timeline.html",
        target,
        (*result.photos, *result.videos),
        title=title or folder or "Photos",
        folder="",
        dates=date_span((*result.photos, *result.videos)),
        result=result,
        years=[(year, [*some]) for year, some in itertools.groupby(events, lambda e: e.start.year)],
        covers=thumbnails([event.cover for event in events if event.cover], MEDIUM, progress),
        posters=posters,
        loose_videos=loose,
        frames=thumbnails([*itertools.chain(loose, *posters.values())], SMALL, progress),
    )


def _showable(videos: Iterable[Video]) -> list[Video]:
    return [video for video in videos if video.width and not video.is_withheld]
