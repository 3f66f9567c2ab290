"""What `verify` returns, and what `organize` says of the files that it did not copy."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from albumtool.photos.photo import Omission


class WhyMissing(Enum):
    NO_COPY = "it has no identical real copy"
    LINKED = "it is linked, not copied"
    DELETED = "you deleted its copy"
    EDITED = "its copy was edited"
    TAGGED = "its copy has other tags"
    VIDEO = "a video"
    HIDDEN = "it is hidden, or in a hidden folder"
    DERIVED = "albumtool made it from a file of this library"
    LEFT_OUT = "it was left out"
    FAILED = "it could not be copied"
    UNREADABLE = "it could not be read"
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
