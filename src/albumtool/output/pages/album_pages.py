"""`summarize --html` and `rank --html`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from albumtool.output.pages.page import rendered, write_page
from albumtool.output.pages.thumbnails import (
    LARGE,
    MEDIUM,
    MOST_PICTURES,
    SMALL,
    paths_within,
    thumbnails,
)
from albumtool.output.wording import counted, date_span
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.results import AlbumResult, Found, Match, NamedResult, RankedPhoto, Ranking, Summary

MOST_PICKS = 300
_MOST_STAND_INS, _MOST_BEHIND = 300, 600  # of the rest, a page has only the paths
_STAND_INS_PER_PICK = 11
_LEADERS = 6


def write_summary_page(
    summary: Summary, target: Path, title: str, progress: Progress = SILENT
) -> None:
    """The picks in order and large, each with why it won and the photos that it stands for."""
    first_chosen = {pick.pick for pick in sorted(summary.picks, key=lambda p: p.pick)[:MOST_PICKS]}
    picks = [pick for pick in summary.picks if pick.pick in first_chosen]
    each = min(_STAND_INS_PER_PICK, _MOST_STAND_INS // max(len(picks), 1))
    stand_ins = [photo for pick in picks for photo in pick.stands_for[:each]]
    more = _MOST_BEHIND // max(len(picks), 1)
    behind = [photo for pick in picks for photo in pick.stands_for[each : each + more]]
    pictured = [photo for pick in summary.picks for photo in (pick.photo, *pick.stands_for)]
    names = paths_within(summary.album, pictured)
    page = rendered(
        "summary.html",
        **heading(summary, pictured, title),
        summary=summary,
        picks=picks,
        each=each,
        more=more,
        large=thumbnails([pick.photo for pick in picks], LARGE, names, progress),
        small=thumbnails(behind, SMALL, names, progress)
        | thumbnails(stand_ins, MEDIUM, names, progress),
        names=names,
    )
    write_page(page, target, pictured, progress)


def write_ranking_page(
    ranking: Ranking, target: Path, title: str, progress: Progress = SILENT
) -> None:
    """The photos best first, with their scores; the leaders are larger."""
    shown = [ranked for ranked in ranking.photos if not ranked.photo.is_withheld]
    lead = f"{counted(ranking.count, 'photo')}, best first. A score of 1 is the album's average."
    top = heading(ranking, [ranked.photo for ranked in shown], title)
    _write_list(shown, ranking, target, {**top, "lead": lead}, progress)


def write_matches_page(found: Found, target: Path, title: str, progress: Progress = SILENT) -> None:
    lead = f"{len(found.matches) or 'None'} of {counted(found.count, 'photo')}, best match first."
    top = {"title": title, "kicker": "", "dates": "", "lead": lead}
    _write_list(found.matches, found, target, top, progress)


def _write_list(
    shown: Sequence[RankedPhoto | Match],
    result: AlbumResult,
    target: Path,
    top: Mapping[str, str],
    progress: Progress,
) -> None:
    photos = [each.photo for each in shown]
    names = paths_within(result.album, photos)
    page = rendered(
        "ranking.html",
        **top,
        skipped=result.skipped,
        total=len(shown),
        is_ranking=isinstance(result, Ranking),
        leaders=shown[:_LEADERS],
        others=shown[_LEADERS:MOST_PICTURES],
        pictures=thumbnails(photos[:_LEADERS], LARGE, names, progress)
        | thumbnails(photos[_LEADERS:MOST_PICTURES], MEDIUM, names, progress),
    )
    write_page(page, target, photos, progress)


def heading(result: NamedResult, photos: Iterable[Photo], title: str) -> dict[str, str]:
    """The occasion and the dates, unless the title says them."""
    kicker, dates = (
        each if each not in title else "" for each in (result.occasion or "", date_span(photos))
    )
    return {"title": title, "kicker": kicker, "dates": dates}
