"""What the rest of albumtool knows about a photo."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from albumtool.photos.columns import column
from albumtool.photos.metadata.facts import DateSource, KnownTo
from albumtool.photos.names import natural_key
from albumtool.photos.shots import Shot


@dataclass(frozen=True, slots=True)
class Omission:
    """A file that is not used, and why."""

    path: Path
    reason: str


@dataclass(frozen=True, slots=True)
class Photo:
    """One picture, with the files that travel with it."""

    path: Path  # opens from the caller's working directory
    digest: str  # SHA-256 of the file, in hex
    width: int  # upright
    height: int
    taken: datetime | None = None  # local wall time, with an offset only if the photo states one
    moment: float | None = None  # seconds on one clock for the whole album: use it to order
    latitude: float | None = None
    longitude: float | None = None
    camera: str | None = None
    stars: int = 0  # the user's rating, 1 to 5; -1 is rejected and 0 unrated
    favourite: bool = False
    archived: bool = False
    companions: tuple[Path, ...] = ()
    dated_by: DateSource | None = None
    known_to: KnownTo = KnownTo.TIME  # how much of `taken` is known; the rest is a filler
    rejected: bool = False
    private: bool = False  # hidden, locked or deleted
    marks_unread: bool = False  # a file that may reject or hide it cannot be read
    words: tuple[str, ...] = ()  # the owner's title, caption, keywords and places
    turn: int = 1  # an EXIF orientation that only its sidecar gives

    @property
    def is_timed(self) -> bool:
        return self.taken is not None and self.known_to is KnownTo.TIME

    @property
    def is_withheld(self) -> bool:
        """Not to be shown, unless the user asks for this very photo."""
        return self.rejected or self.private or self.marks_unread

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        """Faster than a dataclass's own pickling, which a whole library goes through."""
        return type(self), attrgetter(*self.__match_args__)(self)


@dataclass(frozen=True, slots=True)
class Video(Photo):
    """Dated, placed and filed as a photo is. One that cannot be read has a size of 0."""

    seconds: float = 0.0


def order_taken(photo: Photo) -> tuple[float, Any, str]:
    """A sort key. Where the time of day is unknown, the counters in the names decide."""
    if photo.moment is None:
        return math.inf, natural_key(str(photo.path)), photo.digest
    return photo.moment, () if photo.is_timed else natural_key(str(photo.path)), photo.digest


@dataclass(frozen=True)
class Catalog:
    """Every file of an album, each accounted for once."""

    photos: Sequence[Photo]  # in the order taken, then the undated in natural name order
    skipped: tuple[Omission, ...] = ()  # damaged, vanished, unreadable or past a limit
    left_out: tuple[Omission, ...] = ()  # exact copies, trashed photos, other files
    videos: tuple[Video, ...] = ()  # in the same order; left out, unless they were asked for
    filtered_out: Sequence[Photo] = ()
    # By a photo's digest: its own shot, and then those of its exact copies.
    shots: Mapping[str, Sequence[Shot]] = field(default_factory=dict)
    # By digest: the retagged and re-saved copies among the photos, each with its original's.
    resaves: Mapping[str, str] = field(default_factory=dict)
    # Copies, their sidecars and damaged versions, each with the path of its photo.
    unused_versions: Mapping[Path, Path] = field(default_factory=dict)
    with_regions: frozenset[str] = frozenset()  # the digests of those whose owner named faces
    looked_into: Collection[Path] = ()  # the folders that were listed for exports' records
    other_digests: Mapping[Path, str] = field(default_factory=dict)  # read, but of no shot

    @property
    def media(self) -> Sequence[Photo]:
        return (*self.photos, *self.videos) if self.videos else self.photos

    @cached_property
    def digests(self) -> dict[Path, str]:
        """Of every file that was read as a picture, exact copies and companions too."""
        shots = (shot for group in self.shots.values() for shot in group)
        own = {still.path: still.digest for shot in shots for still in shot.media}
        return {**own, **self.other_digests}

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """The digest of each photo's picture data, by that of its file."""
        return {digest: shots[0].main.header.picture for digest, shots in self.shots.items()}

    @cached_property
    def places(self) -> dict[str, int]:
        """By digest: each photo's place in the order taken."""
        return dict(zip(column(self.photos, "digest"), count()))

    @cached_property
    def owners(self) -> dict[Path, Photo]:
        """The photo that each file is one of the files of."""
        every = (*self.media, *self.filtered_out)
        owners = {path: photo for photo in every for path in (photo.path, *photo.companions)}
        return {path: owners[own] for path, own in self.unused_versions.items()} | owners


def stills_of(media: Iterable[Photo]) -> tuple[Photo, ...]:
    return tuple(each for each in media if not isinstance(each, Video))


def videos_of(media: Iterable[Photo]) -> tuple[Video, ...]:
    return tuple(each for each in media if isinstance(each, Video))
