"""Telling a photo that gained tags from one that was edited or replaced."""

from pathlib import Path

from albumtool.errors import PhotoError
from albumtool.photos.files import read_photo
from albumtool.photos.header import Header, read_header
from albumtool.photos.holdings import PADDING
from albumtool.photos.names import is_video


def is_retagged(old: Path, new: Path) -> bool:
    """Whether `new` has the picture data of `old`, and still has its time, position and camera."""
    from albumtool.photos.video import streams_digest

    try:
        if not looks_retagged(old, header_at(old, old.name), new, header_at(new, old.name)):
            return False
        return not is_video(old.name) or streams_digest(old) == streams_digest(new)
    except PhotoError:
        return False


def looks_retagged(old: Path, was: Header, new: Path, now: Header) -> bool:
    """By their headers, which know only a video's opening."""
    facts = (was.stamps, now.stamps), (was.position, now.position), (was.camera, now.camera)
    if (
        any(earlier and not later for earlier, later in facts)
        or not was.picture == now.picture != ""
    ):
        return False
    try:
        return new.stat().st_size >= old.stat().st_size - PADDING  # or layers or a map are gone
    except OSError:
        return False


def header_at(path: Path, name: str) -> Header:
    """Read now, as a file called `name`. Raises PhotoError."""
    from albumtool.photos.video import read_video_header

    if is_video(name):
        return read_video_header(path)
    return read_header(read_photo(path).data, Path(name).suffix)


def fingerprint_at(path: Path) -> str:
    """The digest of its picture data; empty if it cannot be read."""
    try:
        return header_at(path, path.name).picture
    except PhotoError:
        return ""
