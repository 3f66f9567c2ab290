"""A photo book's pages: a cover, and chapters whose pages hold from one to four photos."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from albumtool.output.paper.arrangements import best_arrangement
from albumtool.output.paper.sheets import (
    FAINT,
    MARGIN,
    PAPERS,
    Paper,
    Print,
    Rect,
    Sheet,
    Text,
    short_rule,
)

_COUNTS = (1, 2, 3, 4)
_HEADING = 26.0
_COVER_WORDS = 46.0
# Against the share of a page that is filled: a page that has as many photos as the last one; a
# photo's share of its page, per unit of worth over the middle; and a page at all.
_SAMENESS, _PROMINENCE, _PAGE = 0.3, 0.9, 0.9


@dataclass(frozen=True)
class Chapter:
    name: str  # none in a book of one event
    dates: str
    prints: Sequence[Print]


def book_sheets(
    title: str,
    dates: str,
    cover: Print,
    chapters: Sequence[Chapter],
    worth: Mapping[Print, float],
    paper: Paper,
) -> tuple[tuple[float, float], list[Sheet]]:
    """The paper lies on its side, as most photos do."""
    height, width = PAPERS[paper]
    room = Rect(MARGIN, MARGIN, width - 2 * MARGIN, height - 2 * MARGIN)
    sheets = [_cover(title, dates, cover, room)]
    for chapter in chapters:
        for at, sheet in enumerate(_pages(chapter, worth, room)):
            if chapter.name and at == 0:
                sheet.texts.append(Text(chapter.name, room._replace(height=12), 24))
                sheet.texts.append(
                    Text(
                        chapter.dates,
                        room._replace(top=MARGIN + 12, height=7),
                        12,
                        FAINT,
                        is_italic=True,
                    )
                )
            sheet.texts.append(
                Text(str(len(sheets)), room._replace(top=height - MARGIN + 2, height=5), 8, FAINT)
            )
            sheets.append(sheet)
    return (width, height), sheets


def _cover(title: str, dates: str, cover: Print, room: Rect) -> Sheet:
    [rect] = best_arrangement([cover], [1], room._replace(height=room.height - _COVER_WORDS)).rects
    below = rect.top + rect.height
    texts = [
        Text(title, room._replace(top=below + 6, height=24), 38),
        Text(dates, room._replace(top=below + 35, height=9), 15, FAINT, is_italic=True),
    ]
    return Sheet([(cover, rect)], texts, [short_rule(room.width + 2 * MARGIN, below + 32)])


def _pages(chapter: Chapter, worth: Mapping[Print, float], room: Rect) -> Iterator[Sheet]:
    """The best way to cut the chapter into pages, by dynamic programming."""
    prints = chapter.prints
    below = room._replace(top=room.top + _HEADING, height=room.height - _HEADING)
    # By the photos placed and those on the last page: the merit, the page before, and this one.
    best: dict[tuple[int, int], tuple[float, int, list[Rect]]] = {(0, 0): (0, 0, [])}
    for start, count in product(range(len(prints)), _COUNTS):
        if len(some := prints[start : start + count]) < count:
            continue
        own = [worth[each] for each in some]
        merit, rects = best_arrangement(some, own, below if chapter.name and not start else room)
        merit += _PROMINENCE * (sum(own) / count - 0.5) - _PAGE
        before = (
            (best[start, n][0] - _SAMENESS * (n == count), n)
            for n in (0, *_COUNTS)
            if (start, n) in best
        )
        total, last = max(before)
        best[start + count, count] = total + merit, last, rects
    end = len(prints)
    count = max((n for n in (0, *_COUNTS) if (end, n) in best), key=lambda n: best[end, n][0])
    pages = []
    while end:
        _, last, rects = best[end, count]
        pages.append(Sheet([*zip(prints[end - count : end], rects, strict=True)]))
        end, count = end - count, last
    return reversed(pages)
