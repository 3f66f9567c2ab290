"""What the functions that take an album return."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from albumtool.photos.photo import Omission, Photo, Video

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
class RankedPhoto:
    photo: Photo
    score: float  # CLS attention; the album's mean is 1

    @property
    def path(self) -> Path:
        return self.photo.path


@dataclass(frozen=True, kw_only=True)
class Ranking(NamedResult):
    event: str
    photos: tuple[RankedPhoto, ...]  # best first


@dataclass(frozen=True, slots=True)
class FileChange:
    action: str  # add, update or remove
    path: Path


@dataclass(frozen=True)
class Pick:
    photo: Photo
    pick: int  # counts from 1 in the order chosen
    gain: float
    reasons: tuple[str, ...] = ()  # what is particular to it, in everyday words
    stands_for: tuple[Photo, ...] = ()  # the unpicked photos nearest to it, nearest first
    copy: Path | None = None
    group: str | None = None  # its year, month, day, folder or event, under `per`

    @property
    def path(self) -> Path:
        return self.photo.path


@dataclass(frozen=True, kw_only=True)
class Summary(NamedResult):
    event: str
    picks: tuple[Pick, ...]  # in the order taken
    changes: tuple[FileChange, ...] = ()  # to the output folder, made or in a dry run foreseen


@dataclass(frozen=True)
class Match:
    photo: Photo
    score: float  # the cosine to the words or the photo

    @property
    def path(self) -> Path:
        return self.photo.path


@dataclass(frozen=True, kw_only=True)
class Found(AlbumResult):
    matches: tuple[Match, ...]  # best first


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
