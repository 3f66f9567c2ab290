"""`summarize --html` and `rank --html`."""

import os
from collections.abc import Iterable
from pathlib import Path

from albumtool.output.pages.page import date_span, write_page
from albumtool.output.pages.thumbnails import LARGE, MEDIUM, SMALL, thumbnails
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.results import Ranking, Summary

# Together these keep a page small enough to mail and to open on a phone, whatever the album.
MOST_PICKS = 300
MOST_RANKED = 300
_MOST_STAND_INS = 300
_STAND_INS_PER_PICK = 11
_LEADERS = 6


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
    shown = [ranked for ranked in ranking.photos if not ranked.photo.is_withheld]
    photos = [ranked.photo for ranked in shown]
    write_page(
        "ranking.html",
        target,
        photos,
        **_heading(ranking, photos),
        ranking=ranking,
        leaders=shown[:_LEADERS],
        others=shown[_LEADERS:MOST_RANKED],
        pictures=thumbnails(photos[:_LEADERS], LARGE, progress)
        | thumbnails(photos[_LEADERS:MOST_RANKED], MEDIUM, progress),
    )


def _heading(result: Summary | Ranking, photos: Iterable[Photo]) -> dict[str, str]:
    """Names the album by its folder alone, since the rest of a path is private."""
    folder = "" if result.album == "-" else Path(os.path.abspath(result.album)).name
    return {
        "title": result.occasion or folder or "Photos",
        "folder": folder if result.occasion else "",
        "dates": date_span(photos),
    }
