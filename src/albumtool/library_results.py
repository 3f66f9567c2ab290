"""What organize and index return."""

from dataclasses import dataclass
from datetime import datetime

from albumtool.errors import AlbumtoolError
from albumtool.missing_copies import MissingCopy
from albumtool.photos.photo import Omission, Photo, Video, order_taken
from albumtool.results import FileChange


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
