"""Which folder each photo of a library belongs in, given the folders that are already written."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from albumtool.photos.names import PRIVATE_FOLDER
from albumtool.photos.photo import Photo, order_taken

EVERYDAY = "Everyday"
UNDATED = "Undated"
# Fewer new photos than this, among a larger number already filed as everyday, are everyday too.
SMALLEST_LATE_EVENT = 5


@dataclass(frozen=True)
class WrittenFolder:
    path: str
    is_event: bool
    is_renamed: bool  # by the user
    label: str | None
    occasion: str | None


@dataclass(frozen=True)
class Written:
    """What earlier runs filed. Photos are named by digest."""

    homes: Mapping[str, WrittenFolder]
    highlights: frozenset[tuple[str, str]]  # each with the path of its event's folder
    deleted: frozenset[str]  # by the user


@dataclass(frozen=True)
class FiledEvent:
    photos: tuple[Photo, ...]  # in the order taken
    name: str | None = None  # of its written folder; None if it has yet to be named
    label: str | None = None  # as it was written
    occasion: str | None = None  # as it was written
    highlights: tuple[Photo, ...] = ()  # as they were written
    changed: bool = True  # if not, its highlights need not be picked again
    deleted: frozenset[str] = frozenset()  # digests that the user deleted: not for highlights


@dataclass(frozen=True)
class Filing:
    """Every photo of the library, once."""

    events: tuple[FiledEvent, ...]  # by their first photo
    loose: tuple[Photo, ...]
    undated: tuple[Photo, ...]


@dataclass(frozen=True)
class FolderContents:
    """One folder to write."""

    name: str
    holds: Literal["event", "loose", "undated"]
    photos: tuple[Photo, ...]
    highlights: tuple[Photo, ...] = ()  # some of the photos
    label: str | None = None
    occasion: str | None = None


def folders_outside_events(
    loose: Sequence[Photo], undated: Sequence[Photo]
) -> list[FolderContents]:
    """A folder for each month's everyday photos, one for the undated and one for the private."""
    folders = defaultdict(list)
    for photo in (*loose, *undated):
        month = f"{EVERYDAY}/{photo.taken.isoformat()[:7]}" if photo.taken else UNDATED
        folders[PRIVATE_FOLDER if photo.private else month].append(photo)
    return [
        FolderContents(name, "undated" if name == UNDATED else "loose", tuple(photos))
        for name, photos in folders.items()
    ]


def join_written(split: Filing, written: Written) -> Filing:
    """Written photos keep their folder; a new one joins the written event nearest in its group."""
    home, deleted = written.homes, written.deleted
    joined: dict[WrittenFolder, list[Photo]] = defaultdict(list)
    rest: list[Photo] = []
    events = []

    def file_written(photos: Iterable[Photo]) -> list[Photo]:
        """Files the photos that are already written, and returns the others."""
        new = []
        for photo in photos:
            if (folder := home.get(photo.digest)) is None:
                new.append(photo)
            else:
                (joined[folder] if folder.is_event and not photo.private else rest).append(photo)
        return new

    for event in (each.photos for each in split.events):
        new = file_written(event)
        anchors = _in_order(p for p in event if p.digest in home and home[p.digest].is_event)
        if anchors:
            for photo in new:
                joined[home[_nearest(anchors, photo).digest]].append(photo)
        elif len(new) < min(SMALLEST_LATE_EVENT, len(event) - len(new)):
            rest += new
        elif new:
            events.append(FiledEvent(_in_order(new), deleted=_among(deleted, new)))
    rest.extend(file_written([*split.loose, *split.undated]))

    for folder, photos in joined.items():
        # A photo can lose its date with its sidecar. Its copy stays where it is.
        rest.extend(photo for photo in photos if photo.taken is None)
        if dated := _in_order(photo for photo in photos if photo.taken is not None):
            picked = tuple(
                photo for photo in dated if (photo.digest, folder.path) in written.highlights
            )
            changed = not picked or any(photo.digest not in home for photo in dated)
            names = folder.path, folder.label, folder.occasion
            events.append(FiledEvent(dated, *names, picked, changed, _among(deleted, dated)))
    return _filing(events, rest)


def regrouped(split: Filing, written: Written) -> Filing:
    """The fresh split as it is. A name that the user gave follows most of its photos."""
    shares = Counter(
        (index, folder)
        for index, event in enumerate(split.events)
        for photo in event.photos
        if (folder := written.homes.get(photo.digest)) and folder.is_event and folder.is_renamed
    )
    named: dict[int, WrittenFolder] = {}
    for (index, folder), _ in shares.most_common():
        if index not in named and folder not in named.values():
            named[index] = folder

    events = []
    for index, event in enumerate(split.events):
        filed = FiledEvent(_in_order(event.photos), deleted=_among(written.deleted, event.photos))
        if own := named.get(index):
            filed = replace(filed, name=own.path, label=own.label, occasion=own.occasion)
        events.append(filed)
    return _filing(events, [*split.loose, *split.undated])


def _filing(events: list[FiledEvent], rest: list[Photo]) -> Filing:
    return Filing(
        events=tuple(sorted(events, key=lambda event: order_taken(event.photos[0]))),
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
    return tuple(sorted(photos, key=order_taken))


def _moment(photo: Photo) -> float:
    return math.inf if photo.moment is None else photo.moment
