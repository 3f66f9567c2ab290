"""One summary from the chapters of a library, with no two picks alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from albumtool.album.album import Album
from albumtool.album.picking import Picker, Request
from albumtool.library.chapters import Chapter
from albumtool.output.pick_reasons import reason_in_words
from albumtool.output.wording import date_span
from albumtool.results import Pick
from albumtool.signals.marks import praise
from albumtool.signals.near_copies import NearCopies
from albumtool.summary.reasons import Reason, Why
from albumtool.summary.select import GREEDY_PICKS
from albumtool.summary.shares import Part, share_out

_MOST_ROUNDS = 4


def of_chapters(picker: Picker, chapters: Sequence[Chapter], parts: Sequence[Part]) -> list[Pick]:
    """A chapter that can only repeat a pick passes that place on, while others have room."""
    album, k = picker.album, picker.request.k
    parts = list(parts)
    for _ in range(_MOST_ROUNDS):
        order, before = share_out(parts, k), list(parts)
        waiting: dict[int, list[Pick]] = {}
        rows: list[int] = []
        for part, count in Counter(order).items():
            chapter = album.subset(chapters[part].rows)
            shown = album.subset(rows[:GREEDY_PICKS]).near_copies
            chosen = picker.pick(chapter, count, shown=shown)
            event = _standing_for(chapter) if chapters[part].is_event else ()
            waiting[part] = [
                replace(pick, gain=pick.gain * count / len(order), reasons=pick.reasons + event)
                for pick in chosen
            ]
            rows += (album.row_of[pick.photo.digest] for pick in chosen)
            if repeats := _repeats(chapter, chosen[:GREEDY_PICKS], shown, picker.request):
                parts[part] = parts[part]._replace(size=len(chosen) - repeats)
        if parts == before or sum(part.size for part in parts) < k:
            break
    return [waiting[part].pop(0) for part in order if waiting[part]]


def _standing_for(event: Album) -> tuple[str, ...]:
    dates = date_span(event.photos)
    return (reason_in_words(Reason(Why.ITS_EVENT, len(event.photos), dates and f", {dates}")),)


def _repeats(chapter: Album, picks: Sequence[Pick], shown: NearCopies, request: Request) -> int:
    """How many resemble an earlier pick, other than those that the user kept or marked."""
    copies = chapter.near_copies
    is_seen, count = copies.resembling(shown), 0
    for photo in (pick.photo for pick in picks):
        row = chapter.row_of[photo.digest]
        count += bool(is_seen[row]) and not (request.holds(photo) or praise(photo) > 0)
        is_seen[copies.of(row)] = is_seen[copies.look_alikes(row)] = True
    return count
