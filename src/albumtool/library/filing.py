"""Which folder each photo of a library belongs in, given the folders that are already written."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from albumtool.photos.names import PRIVATE_FOLDER
from albumtool.photos.photo import Photo, order_taken, stills_of

EVERYDAY = "Everyday"
UNDATED = "Undated"
SCREENSHOTS = "Screenshots and receipts"
# Fewer new photos than this, among a larger number already filed as everyday, are everyday too.
SMALLEST_LATE_EVENT = 5


@dataclass(frozen=True)
class WrittenFolder:
    path: str
    is_event: bool
    is_renamed: bool  # by the user
    label: str | None
    occasion: str | None
    by_hand: bool = False  # the user made it by splitting or merging


@dataclass(frozen=True)
class Written:
    """What earlier runs filed. Photos are named by digest."""

    homes: Mapping[str, WrittenFolder]
    highlights: frozenset[tuple[str, str]]  # each with the path of its event's folder
    deleted: frozenset[str]  # by the user
    private: frozenset[str] = frozenset()  # hidden in a source that is not part of this run
    # By a folder's path: how many of its photos, and of its highlights, this run does not have.
    absent: Mapping[str, tuple[int, int]] = field(default_factory=dict)


@dataclass(frozen=True)
class FiledEvent:
    photos: tuple[Photo, ...]  # in the order taken
    name: str | None = None  # of its written folder; None if it has yet to be named
    label: str | None = None  # as it was written
    occasion: str | None = None  # as it was written
    highlights: tuple[Photo, ...] = ()  # as they were written
    changed: bool = True  # if not, its highlights need not be picked again
    deleted: frozenset[str] = frozenset()  # digests that the user deleted: not for highlights
    title: str | None = None  # the name of the owner's own folder for it
    absent: tuple[int, int] = (0, 0)  # as in `Written`


@dataclass(frozen=True)
class Filing:
    """Every photo of the library, once."""

    events: tuple[FiledEvent, ...]  # by their first photo
    loose: tuple[Photo, ...]
    undated: tuple[Photo, ...]

    @property
    def photos(self) -> tuple[Photo, ...]:
        return (*(photo for e in self.events for photo in e.photos), *self.loose, *self.undated)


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
    photos: Iterable[Photo],
    screenshots: Collection[str] = (),
    own_folder: Callable[[Photo], Sequence[str]] = lambda _: (),
) -> list[FolderContents]:
    """Everyday photos go by the month, and undated ones by their `own_folder`."""
    folders = defaultdict(list)
    for photo in photos:
        if photo.private or photo.digest in screenshots:
            name = PRIVATE_FOLDER if photo.private else SCREENSHOTS
        elif photo.taken:
            name = f"{EVERYDAY}/{photo.taken.isoformat()[:7]}"
        else:
            name = "/".join((UNDATED, *own_folder(photo)))
        folders[name].append(photo)
    return [
        FolderContents(name, "undated" if name.startswith(UNDATED) else "loose", tuple(members))
        for name, members in folders.items()
    ]


def join_written(split: Filing, written: Written, gone: Collection[str] = ()) -> Filing:
    """Written photos keep their folder; a new one joins the written event nearest in its group.

    The photos in `gone` have left the library, and are in `split` only to draw new ones.
    """
    home = written.homes
    joined: dict[WrittenFolder, list[Photo]] = defaultdict(list)
    rest: list[Photo] = []
    events = []

    def file_written(photos: Iterable[Photo]) -> list[Photo]:
        """Files the photos that are already written, and returns the others."""
        new = []
        for photo in (photo for photo in photos if photo.digest not in gone):
            if (folder := home.get(photo.digest)) is None:
                new.append(photo)
            else:
                (joined[folder] if folder.is_event and not photo.private else rest).append(photo)
        return new

    for event in split.events:
        new, photos = file_written(event.photos), event.photos
        anchors = in_order(
            p for p in photos if p.taken and p.digest in home and home[p.digest].is_event
        )
        if anchors:
            for photo in new:
                joined[home[_nearest(anchors, photo).digest]].append(photo)
        elif len(new) < min(SMALLEST_LATE_EVENT, len(photos) - len(new)) or not _is_dated(new):
            rest += new
        else:
            deleted = _among(written.deleted, new)
            events.append(FiledEvent(in_order(new), deleted=deleted, title=event.title))
    rest.extend(file_written([*split.loose, *split.undated]))

    for folder, members in joined.items():
        if _is_dated(members):
            events.append(_as_written(folder, in_order(members), written))
        else:  # they lost their dates with their sidecars. The copies stay where they are
            rest += members
    return filing_of(events, rest)


def _as_written(folder: WrittenFolder, photos: tuple[Photo, ...], written: Written) -> FiledEvent:
    picked = tuple(p for p in photos if (p.digest, folder.path) in written.highlights)
    absent = written.absent.get(folder.path, (0, 0))
    has_new = any(photo.digest not in written.homes for photo in stills_of(photos))
    return FiledEvent(
        photos,
        folder.path,
        folder.label,
        folder.occasion,
        picked,
        changed=has_new or not (picked or absent[1]),
        deleted=_among(written.deleted, photos),
        absent=absent,
    )


def _is_dated(photos: Iterable[Photo]) -> bool:
    return any(photo.taken for photo in photos)


def regrouped(split: Filing, written: Written) -> Filing:
    """The fresh split, but for the events that the user split or merged by hand. A name that the
    user gave follows most of its photos."""
    homes = {digest: home for digest, home in written.homes.items() if home.by_hand}
    by_hand: list[FiledEvent] = []
    if homes:
        by_hand, split = _apart(split, replace(written, homes=homes), written.homes.keys())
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

    events = by_hand
    for index, event in enumerate(split.events):
        deleted = _among(written.deleted, event.photos)
        filed = FiledEvent(in_order(event.photos), deleted=deleted, title=event.title)
        if own := named.get(index):
            filed = replace(filed, name=own.path, label=own.label, occasion=own.occasion)
        events.append(filed)
    return filing_of(events, [*split.loose, *split.undated])


def _apart(
    split: Filing, by_hand: Written, written: Collection[str]
) -> tuple[list[FiledEvent], Filing]:
    """The events made by hand, with the new photos that join them, and `split` without those."""
    elsewhere = {digest for digest in written if digest not in by_hand.homes}
    kept = [e for e in join_written(split, by_hand, elsewhere).events if e.name is not None]
    taken = {photo.digest for event in kept for photo in event.photos}
    events = []
    rest = [photo for photo in (*split.loose, *split.undated) if photo.digest not in taken]
    for event in split.events:
        left = tuple(photo for photo in event.photos if photo.digest not in taken)
        if _is_dated(left) and len(left) >= min(SMALLEST_LATE_EVENT, len(event.photos)):
            events.append(replace(event, photos=left))
        else:
            rest += left
    return kept, filing_of(events, rest)


def filing_of(events: list[FiledEvent], rest: list[Photo]) -> Filing:
    return Filing(
        events=tuple(sorted(events, key=lambda event: order_taken(event.photos[0]))),
        loose=in_order(photo for photo in rest if photo.taken is not None),
        undated=tuple(photo for photo in rest if photo.taken is None),
    )


def _nearest(anchors: Sequence[Photo], photo: Photo) -> Photo:
    after = bisect.bisect(anchors, _moment(photo), key=_moment)
    neighbours = anchors[max(after - 1, 0) : after + 1]
    return min(neighbours, key=lambda anchor: abs(_moment(anchor) - _moment(photo)))


def _among(digests: frozenset[str], photos: Iterable[Photo]) -> frozenset[str]:
    return frozenset(photo.digest for photo in photos if photo.digest in digests)


def in_order(photos: Iterable[Photo]) -> tuple[Photo, ...]:
    return tuple(sorted(photos, key=order_taken))


def _moment(photo: Photo) -> float:
    return math.inf if photo.moment is None else photo.moment
