"""The order that the owner has already made: named folders, and the camera's numbering."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache
from pathlib import Path

from albumtool.library.filing import FiledEvent, Filing, filing_of, in_order
from albumtool.library.folder_titles import is_a_title, is_generated
from albumtool.library.other_events import parts_in_time
from albumtool.library.roll import HOUR
from albumtool.library.split import LEAST_SHOTS
from albumtool.photos.metadata.folder_names import in_folder
from albumtool.photos.names import counter_in
from albumtool.photos.photo import Photo
from albumtool.system.paths import folder_of

_LEAST_PHOTOS = 3  # unless the name has a date
_LEAST_DATED = 0.25
_MAIN_SHARE = 0.8  # the rest may come from a camera whose clock is wrong
_ONE_DAY = timedelta(hours=60)
_ONE_PRESS = 60  # seconds
_FURTHEST_COUNT = 50


@dataclass
class _Folder:
    path: Path
    photos: dict[str, Photo] = field(default_factory=dict)  # here and below, by digest
    children: dict[str, "_Folder"] = field(default_factory=dict)


def folder_below(tops: tuple[Path, ...], file: Path) -> tuple[str, ...]:
    """The folders between a file and the first of `tops` that holds it."""
    return _split(tops, folder_of(file))[1]


def _split(tops: tuple[Path, ...], folder: str) -> tuple[Path, tuple[str, ...]]:
    return _split_absolute(tops, os.path.abspath(folder))


@cache
def _split_absolute(tops: tuple[Path, ...], folder: str) -> tuple[Path, tuple[str, ...]]:
    top = next((top for top in tops if Path(folder).is_relative_to(top)), Path(folder))
    return top, Path(folder).relative_to(top).parts


def with_owners_folders(
    split: Filing,
    tops: tuple[Path, ...],
    twins: Mapping[Path, Path],
    copies: Collection[str] = (),
    is_named: Callable[[str], bool] = is_a_title,
) -> Filing:
    """`split`, with each named folder of one occasion as an event. `twins` leads from exact
    copies to their photos: in a Takeout, the album's copy is often not the one that is kept.

    The photos in `copies` lie in the output, whose folders are not the owner's.
    """
    photos = {
        photo.path: photo for photo in split.photos if not (photo.private or photo.digest in copies)
    }
    root = _Folder(Path())
    for path, photo in (
        *photos.items(),
        *((c, photos[p]) for c, p in twins.items() if p in photos),
    ):
        folder, (top, names) = root, _split(tops, folder_of(path))
        for name in names:
            if name not in folder.children:
                folder.children[name] = _Folder((top if folder is root else folder.path) / name)
            folder = folder.children[name]
            folder.photos[photo.digest] = photo

    titles: dict[str, Path] = {}  # by digest
    sizes = {photo.digest: len(event.photos) for event in split.events for photo in event.photos}
    for folder in _occasions(root, is_named):
        if _is_one_press(folder) and sizes.get(min(folder.photos), 0) > len(folder.photos):
            continue
        free = [photo for digest, photo in folder.photos.items() if digest not in titles]
        if _is_enough(folder, free):
            titles |= dict.fromkeys((photo.digest for photo in free), folder.path)
    return _with_numbered(_regrouped(split, titles) if titles else split)


def _occasions(root: _Folder, is_named: Callable[[str], bool]) -> list[_Folder]:
    """Inner folders come first, and so keep their photos, unless all lie within one day."""
    outer_first = [*root.children.values()]
    for folder in outer_first:
        outer_first += folder.children.values()
    found: dict[Path, list[_Folder]] = {}
    for folder in reversed(outer_first):
        children = (folder.children[name] for name in sorted(folder.children))
        inner = [each for child in children for each in found.pop(child.path)]
        length = _length_if_one_occasion(folder) if is_named(folder.path.name) else None
        if length is not None and is_generated(folder.path, length > _ONE_DAY):
            length = None
        only_holds_one = len(inner) == 1 and len(inner[0].photos) == len(folder.photos)
        has_own_date = bool(in_folder(folder.path))
        keeps_inner = length is None or length > _ONE_DAY or (only_holds_one and not has_own_date)
        found[folder.path] = (inner if keeps_inner else []) + ([] if length is None else [folder])
    return [each for child in root.children.values() for each in found[child.path]]


def _length_if_one_occasion(folder: _Folder) -> timedelta | None:
    times = [photo.taken.replace(tzinfo=None) for photo in folder.photos.values() if photo.taken]
    main = max(parts_in_time(times), key=len, default=[])
    if not main or len(main) < _MAIN_SHARE * len(times):
        return None
    return times[main[-1]] - times[main[0]]


def _is_one_press(folder: _Folder) -> bool:
    """A burst or a panorama's frames, which a device keeps in a folder of any name."""
    photos = folder.photos.values()
    times = [p.moment for p in photos if p.moment is not None and p.camera and p.is_timed]
    return len(times) == len(photos) > 1 and max(times) - min(times) <= _ONE_PRESS


def _is_enough(folder: _Folder, photos: Sequence[Photo]) -> bool:
    dated = sum(photo.taken is not None for photo in photos)
    is_named_for_a_day = bool(in_folder(folder.path)) and len(photos) == len(folder.photos)
    least = 1 if is_named_for_a_day else _LEAST_PHOTOS
    return len(photos) >= least and dated >= max(1, _LEAST_DATED * len(photos))


def _regrouped(split: Filing, titles: Mapping[str, Path]) -> Filing:
    """What was taken during a named event, and looks like part of it, joins it from elsewhere."""
    named: dict[Path, list[Photo]] = defaultdict(list)
    for photo in split.photos:
        if photo.digest in titles:
            named[titles[photo.digest]].append(photo)
    events = []
    rest = [photo for photo in (*split.loose, *split.undated) if photo.digest not in titles]
    for event in split.events:
        spans: dict[Path, list[float]] = defaultdict(list)
        for photo in event.photos:
            if photo.digest in titles and photo.moment is not None:
                spans[titles[photo.digest]].append(photo.moment)
        others: list[Photo] = []
        for photo in (photo for photo in event.photos if photo.digest not in titles):
            at = photo.moment or 0.0
            during = (t for t, times in spans.items() if times[0] - HOUR <= at <= times[-1] + HOUR)
            (named[title] if (title := next(during, None)) else others).append(photo)
        if not spans or len(others) >= LEAST_SHOTS:
            events.append(FiledEvent(tuple(others)))
        else:
            rest += others
    events += (FiledEvent(in_order(photos), title=path.name) for path, photos in named.items())
    return filing_of(events, rest)


def _with_numbered(split: Filing) -> Filing:
    """An undated photo joins the event of the photos numbered just before and after it."""
    if not split.undated:
        return split

    def series(photo: Photo) -> tuple[Path, str]:
        return photo.path.parent, photo.path.stem.lower().rstrip("0123456789")

    numbered = defaultdict(list)
    for number, photos in (*enumerate(e.photos for e in split.events), (-1, split.loose)):
        for photo in photos:
            if (counter := counter_in(photo.path.stem)) is not None:
                numbered[series(photo)].append((counter, number))
    for each in numbered.values():
        each.sort()
    joining: dict[int, list[Photo]] = defaultdict(list)
    for photo in split.undated:
        counter, known = counter_in(photo.path.stem), numbered.get(series(photo), [])
        at = 0 if counter is None or photo.private else bisect_left(known, (counter,))
        number = -1
        if 0 < at < len(known) and known[at][0] - known[at - 1][0] <= _FURTHEST_COUNT:
            number = known[at][1] if known[at][1] == known[at - 1][1] else -1
        joining[number].append(photo)
    events = [replace(e, photos=(*e.photos, *joining[n])) for n, e in enumerate(split.events)]
    return filing_of(events, [*split.loose, *joining[-1]])
