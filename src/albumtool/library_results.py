"""What organize and index return."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from albumtool.photos.records import Omission, Photo


@dataclass(frozen=True, kw_only=True)
class Event:
    name: str  # unique; with an output folder, the event's folder inside it
    label: str  # one of the model's, or "Unsure"
    start: datetime
    end: datetime
    place: str | None
    photos: tuple[Photo, ...]  # in the order taken
    highlights: tuple[Photo, ...]  # some of the photos, in the order taken
    cover: Photo


@dataclass(frozen=True, slots=True)
class FileChange:
    action: str  # add, update or remove
    path: Path


@dataclass(frozen=True, kw_only=True)
class Organization:
    """Each file of the library is in one place: a photo, its companion, skipped or left out."""

    library: str  # the folder as the caller named it, or "-" for a list of paths
    events: tuple[Event, ...]  # in the order taken
    loose: tuple[Photo, ...]  # dated, and in no event
    undated: tuple[Photo, ...]
    skipped: tuple[Omission, ...]
    left_out: tuple[Omission, ...]
    changes: tuple[FileChange, ...] = ()  # to the output folder, made or in a dry run foreseen

    @property
    def photos(self) -> tuple[Photo, ...]:
        in_events = (photo for event in self.events for photo in event.photos)
        return (*in_events, *self.loose, *self.undated)


@dataclass(frozen=True, kw_only=True)
class Indexing:
    library: str
    count: int  # photos that are now in the cache
    embedded: int  # by this run
    needs_exact: bool  # the cluster's embeddings are fp32, which this machine uses only if `exact`
    skipped: tuple[Omission, ...]
    left_out: tuple[Omission, ...]
