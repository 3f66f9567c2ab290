"""A loaded album's summary: of one event, of many, or of each group."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from albumtool.album.album import Album, UnusableAlbum
from albumtool.album.calendar_picks import of_each_month
from albumtool.album.chapter_picks import of_chapters
from albumtool.album.checks import check_room, note_undated
from albumtool.album.filters import Filter
from albumtool.album.grouping import Per, groups_of, periods_spanned
from albumtool.album.loader import AlbumLoader
from albumtool.album.picking import Picker, Request, as_taken
from albumtool.arrays import Mask
from albumtool.events.peta import EventModel
from albumtool.library.chapters import chapters_of
from albumtool.output.wording import counted
from albumtool.progress import Progress
from albumtool.results import Pick, Summary
from albumtool.signals.geometry import evenly_spaced
from albumtool.signals.marks import praise
from albumtool.summary.preferences import Preferences
from albumtool.summary.shares import Part
from albumtool.system.workers import map_arithmetic

_MANY = 300  # in a group; with fewer photos, threads mostly wait for Python's lock
_SAMPLE, _ONE_SCENE = 200, 0.8
_PORTRAIT_WIDTH, _PEOPLE_COUNT = 0.05, 2.5


def summary_of(
    album: Album,
    model: EventModel,
    request: Request,
    loader: AlbumLoader,
    per: Per | None = None,
    only: Filter | None = None,
    calendar: int | None = None,
) -> Summary:
    if per is None:
        check_room(len({*request.keep, *request.staying}), request.k)
    note_undated(album.name, album.catalog.photos, loader.progress)
    picker, named = Picker(album, model, request, loader), album.named_fields(model)
    if calendar is not None:
        picks = of_each_month(picker, _wanted(picker), calendar, loader.progress)
    elif per is not None:
        groups = groups_of(album, per, model, loader.cache)
        picks = _of_each_group(picker, groups, per, only, loader.progress)
    elif named["several"] and not picker.has_subject:
        picks = _of_many_events(picker)
    else:
        picks = picker.pick(album, request.k)
    if per is None or not picks:
        _explain_shortfall(album, len(picks), request.k, loader.progress)
    return Summary(**named, picks=as_taken(picks, album))


def _of_each_group(
    picker: Picker, groups: dict[str, list[int]], per: Per, only: Filter | None, progress: Progress
) -> list[Pick]:
    album, request = picker.album, picker.request
    if not groups:
        raise UnusableAlbum(f"no photo of {album.name} belongs to any {per}", album.result_fields)
    is_wanted = _wanted(picker)

    def of_group(name: str) -> list[Pick]:
        usable = int(is_wanted[rows := groups[name]].sum())
        chosen = picker.pick(album.subset(rows), min(request.k, usable)) if usable else []
        return [replace(pick, group=name) for pick in chosen]

    is_arithmetic = not request.mixture.word_kinds and len(album.photos) >= _MANY * len(groups)
    picks = [*chain.from_iterable((map_arithmetic if is_arithmetic else map)(of_group, groups))]
    grouped = {row for rows in groups.values() for row in rows}
    rest = [row for row in range(len(album.photos)) if row not in grouped]
    if kept := [row for row in rest if request.holds(album.photos[row])]:
        picks += picker.pick(album.subset(kept), len(kept))
    if rest:
        progress.note(f"{counted(len(rest), 'photo')} in no {per}, and so not picked from")
    shown = {pick.group for pick in picks}
    if empty := [name for name in periods_spanned(album, per, only) if name not in shown]:
        progress.warn(f"no photo to pick for {', '.join(empty)}")
    return picks


def _of_many_events(picker: Picker) -> list[Pick]:
    album, request = picker.album, picker.request
    is_wanted = _wanted(picker)
    if request.k >= is_wanted.sum():
        return picker.pick(album, request.k)
    is_owed = np.array([*map(request.holds, album.photos)])
    marks = Preferences(praise=np.array([*map(praise, album.photos)]))
    for tier in marks.best_marked(is_wanted, request.k):
        if (is_owed | tier).sum() <= request.k:
            is_owed |= tier
    twins = album.catalog.unused_versions
    chapters = chapters_of(album.photos, album.embeddings, album.junk, album.top, twins)
    parts = [
        Part(
            int(is_wanted[chapter.rows].sum()),
            next((time.year for row in chapter.rows if (time := album.photos[row].taken)), 0),
            chapter.is_event,
            int(is_owed[chapter.rows].sum()),
            _interest(album, [row for row in chapter.rows if is_wanted[row]]),
        )
        for chapter in chapters
    ]
    picks = of_chapters(picker, chapters, parts)
    if len(picks) < request.k:  # near-copies of dismissed photos left a part short
        return picker.pick(album, request.k)
    return picks


def _interest(album: Album, rows: Sequence[int]) -> float:
    """Of an average photo: less for each other shot of its scene, and more if it shows people."""
    if not rows:
        return 0.0
    sample = np.array(rows)[evenly_spaced(len(rows), _SAMPLE)]
    embeddings = album.embeddings[sample].astype(np.float32)
    shots = ((embeddings @ embeddings.T - _ONE_SCENE) / (1 - _ONE_SCENE)).clip(0).sum(axis=1)
    has_people = album.faces.widest[sample] >= _PORTRAIT_WIDTH
    return float(np.mean(np.where(has_people, _PEOPLE_COUNT, 1) / shots.clip(1)))


def _wanted(picker: Picker) -> Mask:
    album, request = picker.album, picker.request
    marks = np.array([*map(praise, album.photos)])
    is_junk = Preferences(junk=album.junk != "", praise=marks).unpraised_junk(len(marks))
    is_barred, is_held = (
        np.array([*map(test, album.photos)]) for test in (request.bars, request.holds)
    )
    return is_held | ~(is_barred | is_junk)


def _explain_shortfall(album: Album, picked: int, k: int, progress: Progress) -> None:
    count = len(album.photos)
    if picked == 0:
        raise UnusableAlbum(
            f"every photo in {album.name} is excluded, rejected, private or archived",
            album.result_fields,
        )
    if picked == count < k:
        progress.warn(f"--k is {k}, but the album has only {count} photos: returning all of them")
    elif picked < k:
        progress.warn(
            f"--k is {k}, but only {picked} of the album's {count} photos may be picked; "
            "the rest are excluded, rejected, private, archived or were deleted from the summary"
        )
