"""`organize --html`: the events by year, each with a cover that opens to its photos."""

import bisect
import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from albumtool.output.pages.page import rendered, write_page
from albumtool.output.pages.thumbnails import MEDIUM, MOST_PICTURES, SMALL, paths_within, thumbnails
from albumtool.output.wording import date_span
from albumtool.photos.photo import Photo, Video
from albumtool.progress import SILENT, Progress
from albumtool.results import Organization

_POSTERS_PER_EVENT, _MOST_POSTERS, _MOST_LOOSE = 8, 600, 60
_FOLDERS_NAMED = 3
_UNDATED = 10_000  # as a year, so that they come last


@dataclass(frozen=True, eq=False)
class _Card:
    """An event, or a year's everyday photos."""

    name: str
    photos: Sequence[Photo]
    cover: Photo | None
    videos: Sequence[Video] = ()
    highlights: Sequence[Photo] = ()
    folder: str = ""  # in the output


def write_timeline(
    result: Organization,
    target: Path,
    progress: Progress = SILENT,
    title: str | None = None,
    out: Path | None = None,
) -> None:
    years = _by_year(result, out)
    cards = [card for some in years.values() for card in some]
    each = min(_POSTERS_PER_EVENT, _MOST_POSTERS // max(sum(bool(c.videos) for c in cards), 1))
    posters = {card: _showable(card.videos)[: max(each, 1)] for card in cards}
    loose = _showable(result.loose_videos)[:_MOST_LOOSE]
    sizes = [len(card.photos) for card in cards]
    most = bisect.bisect(
        range(1, max(sizes, default=0) + 1),
        MOST_PICTURES // 2,
        key=lambda limit: sum(min(size, limit) for size in sizes),
    )
    inside = {card: _shown_and_rest(card, max(most, 1)) for card in cards}
    names = paths_within(result.library, (*result.photos, *result.videos))
    folder = "" if result.library == "-" else Path(os.path.abspath(result.library)).name
    page = rendered(
        "timeline.html",
        title=title or folder or "Photos",
        kicker="",
        dates=date_span((*result.photos, *result.videos)),
        result=result,
        years=[("Undated" if year == _UNDATED else year, years[year]) for year in sorted(years)],
        covers=thumbnails([card.cover for card in cards if card.cover], SMALL, names, progress),
        posters=posters,
        loose_videos=loose,
        frames=thumbnails([*itertools.chain(loose, *posters.values())], SMALL, names, progress),
        inside=inside,
        names=names,
        sources={card: _sources(inside[card][0], names) for card in cards},
        pictures=thumbnails(
            [p for shown, _ in inside.values() for p in shown], MEDIUM, names, progress
        ),
    )
    write_page(page, target, (*result.photos, *result.videos), progress)


def _by_year(result: Organization, out: Path | None) -> dict[int, list[_Card]]:
    """By the date that is shown, which around New Year need not follow the order taken."""
    years: dict[int, list[_Card]] = defaultdict(list)
    for each in result.events:
        folder = os.path.join(Path(os.path.abspath(out)).name, each.name) if out else ""
        card = _Card(each.name, each.photos, each.cover, each.videos, each.highlights, folder)
        years[each.start.year].append(card)
    everyday = defaultdict(list)
    for photo in (photo for photo in (*result.loose, *result.undated) if not photo.is_withheld):
        everyday[photo.taken.year if photo.taken else _UNDATED].append(photo)
    for year, photos in everyday.items():
        name = "Undated photos" if year == _UNDATED else f"Everyday photos of {year}"
        years[year].append(_Card(name, photos, photos[len(photos) // 2]))
    return years


def _shown_and_rest(card: _Card, most: int) -> tuple[list[Photo], list[Photo]]:
    """In the order taken: the highlights and others from all through the event; and the rest."""
    photos = [photo for photo in dict.fromkeys(card.photos) if not photo.is_withheld]
    step = max(len(photos) / most, 1)
    evenly = (photos[int(at * step)] for at in range(min(most, len(photos))))
    shown = set(itertools.islice(dict.fromkeys((*card.highlights, *evenly)), most))
    return [p for p in photos if p in shown], [p for p in photos if p not in shown]


def _sources(photos: Iterable[Photo], names: Mapping[Path, str]) -> list[str]:
    folders = Counter(os.path.dirname(names[photo.path]) for photo in photos)
    return [folder for folder, _ in folders.most_common(_FOLDERS_NAMED) if folder]


def _showable(videos: Iterable[Video]) -> list[Video]:
    return [video for video in videos if video.width and not video.is_withheld]
