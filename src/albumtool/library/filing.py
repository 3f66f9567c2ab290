"""Reconciling a fresh split of the library with the folders that are already written."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from albumtool.output.folders.manifest import Folder, Manifest
from albumtool.photos.photo import Photo

# Fewer new photos than this, among a larger number already filed as everyday, are everyday too.
SMALLEST_LATE_EVENT = 5


@dataclass(frozen=True)
class Group:
    """The photos of one event."""

    photos: tuple[Photo, ...]  # in the order taken
    name: str | None = None  # of its written folder; None if it has yet to be named
    label: str | None = None  # as it was written
    highlights: tuple[Photo, ...] = ()  # as they were written
    changed: bool = True  # if not, its highlights need not be picked again
    deleted: frozenset[str] = frozenset()  # digests that the user deleted: not for highlights


@dataclass(frozen=True)
class Grouping:
    """Every photo of the library, once."""

    events: tuple[Group, ...]  # by their first photo
    loose: tuple[Photo, ...]
    undated: tuple[Photo, ...]


def settle(
    manifest: Manifest,
    deleted: frozenset[str],
    events: Sequence[Sequence[Photo]],
    loose: Sequence[Photo],
    undated: Sequence[Photo],
) -> Grouping:
    """Written photos keep their folder; a new one joins the written event nearest in its group."""
    folders = {folder.path: folder for folder in manifest.folders}
    home = {
        item.photo: folders[item.home]
        for item in manifest.items
        if item.role == "photo" and item.home in folders
    }
    joined: dict[Folder, list[Photo]] = defaultdict(list)
    rest: list[Photo] = []
    groups = []

    def file_written(photos: Iterable[Photo]) -> list[Photo]:
        """Returns the new ones."""
        new = []
        for photo in photos:
            if (folder := home.get(photo.digest)) is None:
                new.append(photo)
            else:
                (joined[folder] if folder.holds == "event" else rest).append(photo)
        return new

    for event in events:
        new = file_written(event)
        anchors = _in_order(
            p for p in event if p.digest in home and home[p.digest].holds == "event"
        )
        if anchors:
            for photo in new:
                joined[home[_nearest(anchors, photo).digest]].append(photo)
        elif len(new) < min(SMALLEST_LATE_EVENT, len(event) - len(new)):
            rest += new
        elif new:
            groups.append(Group(_in_order(new), deleted=_among(deleted, new)))
    rest.extend(file_written([*loose, *undated]))

    highlights = {(item.photo, item.home) for item in manifest.items if item.role == "highlight"}
    for folder, photos in joined.items():
        # A photo can lose its date with its sidecar. Its copy stays where it is.
        rest.extend(photo for photo in photos if photo.taken is None)
        if dated := _in_order(photo for photo in photos if photo.taken is not None):
            picked = tuple(photo for photo in dated if (photo.digest, folder.path) in highlights)
            changed = not picked or any(photo.digest not in home for photo in dated)
            label = folder.label or None
            groups.append(Group(dated, folder.path, label, picked, changed, _among(deleted, dated)))
    return _grouping(groups, rest)


def settle_afresh(
    manifest: Manifest,
    deleted: frozenset[str],
    events: Sequence[Sequence[Photo]],
    loose: Sequence[Photo],
    undated: Sequence[Photo],
) -> Grouping:
    """The fresh split as it is. A name that the user gave follows most of its photos."""
    christened = {f.path: f for f in manifest.folders if f.holds == "event" and f.path != f.name}
    home = {item.photo: item.home for item in manifest.items if item.role == "photo"}
    shares = Counter(
        (index, home[photo.digest])
        for index, event in enumerate(events)
        for photo in event
        if home.get(photo.digest) in christened
    )
    heirs: dict[int, Folder] = {}
    for (index, path), _ in shares.most_common():
        if index not in heirs and path in christened:
            heirs[index] = christened.pop(path)

    groups = []
    for index, event in enumerate(events):
        folder = heirs.get(index)
        name, label = (folder.path, folder.label or None) if folder else (None, None)
        groups.append(Group(_in_order(event), name, label, deleted=_among(deleted, event)))
    return _grouping(groups, [*loose, *undated])


def _grouping(groups: list[Group], rest: list[Photo]) -> Grouping:
    return Grouping(
        events=tuple(sorted(groups, key=lambda g: (_moment(g.photos[0]), g.photos[0].digest))),
        loose=_in_order(photo for photo in rest if photo.taken is not None),
        undated=tuple(photo for photo in rest if photo.taken is None),
    )


def _nearest(anchors: Sequence[Photo], photo: Photo) -> Photo:
    after = bisect.bisect(anchors, _moment(photo), key=_moment)
    neighbours = anchors[max(after - 1, 0) : after + 1]
    return min(neighbours, key=lambda anchor: abs(_moment(anchor) - _moment(photo)))


def _among(digests: frozenset[str], photos: Iterable[Photo]) -> frozenset[str]:
    return frozenset(photo.digest for photo in photos if photo.digest in digests)


def _in_order(photos: Iterable[Photo]) -> tuple[Photo, ...]:
    return tuple(sorted(photos, key=lambda photo: (_moment(photo), photo.digest)))


def _moment(photo: Photo) -> float:
    return math.inf if photo.moment is None else photo.moment
