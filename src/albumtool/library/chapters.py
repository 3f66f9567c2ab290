"""The parts of a library over which a summary is spread. They are coarser than its events."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats
from albumtool.library.folder_titles import is_made_by_hand
from albumtool.library.groups import look_of
from albumtool.library.owners_folders import with_owners_folders
from albumtool.library.roll import DAY
from albumtool.library.split import LEAST_SHOTS, filing_by_split
from albumtool.photos.photo import Photo
from albumtool.signals.geometry import evenly_spaced, k_means, nearest

_ALIKE, _ALIKE_IN_A_FOLDER = 0.88, 0.8
_NEAR = 6 * DAY
_LOOKING_BACK = 40
_IN_A_CLUSTER = 30


class Chapter:
    def __init__(
        self, photos: Sequence[Photo], rows: list[int], embeddings: Floats, is_event: bool
    ) -> None:
        self.rows = rows
        self.is_event = is_event  # if not, it is everyday photos
        moments = [photo.moment for photo in photos if photo.moment is not None]
        self.start, self.end = min(moments, default=np.inf), max(moments, default=np.inf)
        self.folder = Path(os.path.abspath(photos[0].path.parent))
        self._total = embeddings[rows].sum(axis=0, dtype=np.float32)

    def likeness(self, other: "Chapter") -> float:
        return float(look_of(self._total, len(self.rows)) @ look_of(other._total, len(other.rows)))

    def absorb(self, later: "Chapter") -> None:
        self.rows += later.rows
        self.is_event |= later.is_event
        self._total = self._total + later._total
        if later.end < np.inf:
            self.end = max(self.end, later.end)


def chapters_of(
    photos: Sequence[Photo],
    embeddings: Floats,
    junk: NDArray[np.str_],
    top: Path,
    twins: Mapping[Path, Path],
) -> list[Chapter]:
    """Every row once: the events, and the rest of each month and folder, joined where alike."""
    split = filing_by_split(photos, embeddings, junk)
    split = with_owners_folders(split, (top,), twins, is_named=is_made_by_hand)
    row_of = {photo.digest: row for row, photo in enumerate(photos)}

    def chapter(members: Sequence[Photo], is_event: bool) -> Chapter:
        return Chapter(members, [row_of[p.digest] for p in members], embeddings, is_event)

    rest = defaultdict(list)
    for photo in (*split.loose, *split.undated):
        rest[photo.taken and (photo.taken.year, photo.taken.month), photo.path.parent].append(photo)
    chapters = [chapter(event.photos, True) for event in split.events]
    for (month, folder), members in rest.items():
        if month or _is_subject(folder, top):
            chapters.append(chapter(members, not month and len(members) >= LEAST_SHOTS))
        else:
            for alike in _by_look(embeddings[[row_of[p.digest] for p in members]]):
                chapters.append(chapter([members[at] for at in alike], len(alike) >= LEAST_SHOTS))
    return _joined(sorted(chapters, key=lambda each: each.start), top)


def _is_subject(folder: Path, top: Path) -> bool:
    """A folder of the owner's, such as "Kitchen", is one subject however long it took."""
    return Path(os.path.abspath(folder)) != top and is_made_by_hand(folder.name)


def _by_look(embeddings: Floats) -> list[list[int]]:
    """Undated photos in a heap have only their looks to part them."""
    points = embeddings.astype(np.float32)
    count = min(len(points) // _IN_A_CLUSTER + 1, _LOOKING_BACK)
    labels = nearest(points, k_means(points[evenly_spaced(len(points), 4096)], count))
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]


def _joined(chapters: Sequence[Chapter], top: Path) -> list[Chapter]:
    joined: list[Chapter] = []
    by_folder: dict[Path, list[Chapter]] = defaultdict(list)
    for each in chapters:
        is_subject = _is_subject(each.folder, top)
        beside = by_folder[each.folder][-_LOOKING_BACK:]
        recent = [] if each.start == np.inf else joined[-_LOOKING_BACK:]
        needed = {other: _ALIKE for other in recent if each.start - other.end <= _NEAR}
        if is_subject:
            needed = dict.fromkeys(beside, _ALIKE_IN_A_FOLDER)
        elif each.start == np.inf:
            needed = dict.fromkeys(beside, _ALIKE)
        margins = {other: other.likeness(each) - least for other, least in needed.items()}
        best = max(margins, key=margins.__getitem__, default=None)
        if best and margins[best] >= 0:
            best.absorb(each)
            best.is_event |= is_subject and len(best.rows) >= LEAST_SHOTS
        else:
            joined.append(each)
            by_folder[each.folder].append(each)
    return joined
