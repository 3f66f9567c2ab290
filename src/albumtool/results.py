"""What the everyday functions return."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import Literal

from albumtool.errors import AlbumtoolError
from albumtool.photos.photo import Omission, Photo, Video, order_taken

UNSURE = "Unsure"


@dataclass(frozen=True, kw_only=True)
class AlbumResult:
    album: str  # the folder as the caller named it, or "-" for a list of paths
    count: int  # photos used
    skipped: tuple[Omission, ...]
    left_out: tuple[Omission, ...]


@dataclass(frozen=True, kw_only=True)
class NamedResult(AlbumResult):
    occasion: str | None = None  # in everyday words; None if unsure
    several: bool = False  # the folder holds several events, so it has no label or occasion


@dataclass(frozen=True)
class EventScore:
    label: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Classification(NamedResult):
    labels: tuple[str, ...]  # those over the model's threshold, best first
    events: tuple[EventScore, ...]  # every class, best first
    occasion_score: float = 0.0

    @property
    def label(self) -> str:
        return self.labels[0] if self.labels else UNSURE


@dataclass(frozen=True)
class OfAPhoto:
    """It serves wherever the photo's path does."""

    photo: Photo

    @property
    def path(self) -> Path:
        return self.photo.path

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class RankedPhoto(OfAPhoto):
    score: float  # CLS attention; the album's mean is 1


@dataclass(frozen=True, kw_only=True)
class Ranking(NamedResult):
    event: str
    photos: tuple[RankedPhoto, ...]  # best first


@dataclass(frozen=True, slots=True)
class FileChange:
    action: str  # add, update or remove
    path: Path


@dataclass(frozen=True)
class Pick(OfAPhoto):
    pick: int  # counts from 1 in the order chosen
    gain: float
    reasons: tuple[str, ...] = ()  # what spoke for it, in everyday words
    stands_for: tuple[Photo, ...] = ()  # the unpicked photos of its scene, nearest first
    copy: Path | None = None
    group: str | None = None  # its year, month, day, folder or event, under `per`


@dataclass(frozen=True, kw_only=True)
class Summary(NamedResult):
    event: str
    picks: tuple[Pick, ...]  # in the order taken
    changes: tuple[FileChange, ...] = ()  # to the output folder, made or in a dry run foreseen


@dataclass(frozen=True)
class Match(OfAPhoto):
    score: float  # the cosine to the words or the photo
    is_named: bool = False  # its folder, place, keywords or caption has the words


@dataclass(frozen=True, kw_only=True)
class Found(AlbumResult):
    matches: tuple[Match, ...]  # best first
    total: int = 0  # how many match, also beyond `top`


@dataclass(frozen=True)
class Person:
    id: str  # the same in the next run on the same photos
    name: str | None
    photos: tuple[Photo, ...]  # in the order taken


@dataclass(frozen=True, kw_only=True)
class People(AlbumResult):
    people: tuple[Person, ...]  # those in two or more photos, the most photographed first


@dataclass(frozen=True)
class DuplicateGroup:
    kind: Literal["exact", "resaved", "burst"]
    keep: Path
    extras: tuple[Path, ...]
    bytes: int  # the extras' size
    also: tuple[Path, ...] = ()  # copies that stay too: they have, or may have, what `keep` lacks


@dataclass(frozen=True, kw_only=True)
class Duplicates(AlbumResult):
    groups: tuple[DuplicateGroup, ...]  # no file is in two


@dataclass(frozen=True, kw_only=True)
class JunkList(AlbumResult):
    junk: tuple[Omission, ...]  # in the order taken


@dataclass(frozen=True)
class Move:
    source: Path
    target: Path


@dataclass(frozen=True, kw_only=True)
class Cleaning:
    album: str
    moved: tuple[Move, ...]
    skipped: tuple[Omission, ...]  # what could not be read, and what stayed where it was


@dataclass(frozen=True)
class Camera:
    name: str
    count: int
    first: datetime | None
    last: datetime | None


@dataclass(frozen=True, kw_only=True)
class Scan(AlbumResult):
    photos: tuple[Photo, ...]  # in the order taken
    cameras: tuple[Camera, ...]
    videos: tuple[Video, ...] = ()


class WhyMissing(Enum):
    NO_COPY = "it has no identical real copy"
    LINKED = "it is linked, not copied"
    DELETED = "you deleted its copy"
    SET_ASIDE = "you set it aside"
    EDITED = "its copy was edited"
    TAGGED = "its copy has other tags"
    VIDEO = "a video"
    HIDDEN = "it is hidden, or in a hidden folder"
    DERIVED = "albumtool made it from a file of this library"
    LEFT_OUT = "it was left out"
    FAILED = "it could not be copied"
    UNREADABLE = "it could not be read"
    IN_THE_CLOUD = "its original is not on this disk"
    CHANGED = "it appeared or changed during the run"


@dataclass(frozen=True, slots=True)
class MissingCopy:
    """A file of the library that has no identical real copy in the output."""

    path: Path
    why: WhyMissing
    detail: str = ""
    is_fault: bool = True  # for `organize`: it may be a photo or video, and the user did not ask

    @property
    def reason(self) -> str:
        return f"{self.why.value}: {self.detail}" if self.detail else self.why.value


@dataclass(frozen=True, kw_only=True)
class Verification:
    library: str  # the folder as the caller named it, or "-" for a list of paths
    count: int  # files compared
    missing: tuple[MissingCopy, ...]  # those in `skipped` too
    skipped: tuple[Omission, ...]  # what could not be read


@dataclass(frozen=True, kw_only=True)
class Event:
    name: str  # unique; with an output folder, the event's folder inside it
    label: str  # one of the model's, or "Unsure"
    occasion: str | None = None  # in everyday words; None if unsure
    start: datetime
    end: datetime
    place: str | None
    photos: tuple[Photo, ...]  # in the order taken, and then any undated ones
    highlights: tuple[Photo, ...]  # some of the photos, in the order taken
    cover: Photo | None  # a video if it has no photo; None if all are withheld
    videos: tuple[Video, ...] = ()
    new: int = 0  # how many of its photos and videos this run added to the output folder

    @property
    def dated(self) -> list[Photo]:
        """Its dated photos and videos, in the order taken."""
        return sorted((p for p in (*self.photos, *self.videos) if p.taken), key=order_taken)


@dataclass(frozen=True, kw_only=True)
class Organization:
    """Each file of the library is a photo, a video, a companion, skipped or left out, once."""

    library: str  # the folder as the caller named it, or "-" for a list of paths
    events: tuple[Event, ...]  # in the order taken
    loose: tuple[Photo, ...]  # dated, and in no event
    undated: tuple[Photo, ...]
    skipped: tuple[Omission, ...]
    left_out: tuple[Omission, ...]
    loose_videos: tuple[Video, ...] = ()  # in no event, dated or not
    changes: tuple[FileChange, ...] = ()  # to the output folder, made or in a dry run foreseen
    not_copied: tuple[MissingCopy, ...] = ()  # every file with no real copy in the output folder

    @property
    def is_complete(self) -> bool:
        """Whether every photo and video has a real copy, other than by the user's own choice."""
        return not any(each.is_fault for each in self.not_copied)

    @property
    def photos(self) -> tuple[Photo, ...]:
        in_events = (photo for event in self.events for photo in event.photos)
        return (*in_events, *self.loose, *self.undated)

    @property
    def videos(self) -> tuple[Video, ...]:
        return (*(video for event in self.events for video in event.videos), *self.loose_videos)


class IncompleteCopy(AlbumtoolError):
    """Under `strict`, a file has no real copy. The rest was written, as `result` tells."""

    def __init__(self, result: Organization) -> None:
        super().__init__(f"files in {result.library} were not copied, which --strict forbids")
        self.result = result


@dataclass(frozen=True, kw_only=True)
class Indexing:
    library: str
    count: int  # photos that are now in the cache
    embedded: int  # by this run
    needs_exact: bool  # the embeddings are fp32, which only an `exact` run uses
    skipped: tuple[Omission, ...]
    left_out: tuple[Omission, ...]
