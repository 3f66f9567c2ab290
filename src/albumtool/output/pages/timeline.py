"""`organize --html`: the events by year, each with its cover."""

import itertools
import os
from pathlib import Path

from albumtool.library_results import Organization
from albumtool.output.pages.page import date_span, write_page
from albumtool.output.pages.thumbnails import MEDIUM, thumbnails
from albumtool.progress import SILENT, Progress


def write_timeline(result: Organization, target: Path, progress: Progress = SILENT) -> None:
    # By the date that is shown, which around New Year need not follow the order taken.
    events = sorted(result.events, key=lambda event: event.start.year)
    folder = "" if result.library == "-" else Path(os.path.abspath(result.library)).name
    write_page(
        "timeline.html",
        target,
        result.photos,
        title=folder or "Photos",
        folder="",
        dates=date_span(result.photos),
        result=result,
        years=[(year, [*some]) for year, some in itertools.groupby(events, lambda e: e.start.year)],
        covers=thumbnails([event.cover for event in events if event.cover], MEDIUM, progress),
    )
