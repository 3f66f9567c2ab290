"""Telling a photo that gained tags from one that was edited or replaced."""

from pathlib import Path

from albumtool.errors import PhotoError
from albumtool.photos.decode import decode
from albumtool.photos.files import read_photo
from albumtool.photos.formats import jpeg
from albumtool.photos.formats.identify import Format, identify
from albumtool.photos.header import read_header
from albumtool.photos.names import is_video
from albumtool.photos.video import read_video_header, streams_digest

_PADDING = 64 << 10  # what a tagger may drop without losing anything
_QUICK_SIDE = 64


def is_retagged(old: Path, new: Path) -> bool:
    """Whether `new` has the very pixels of `old`, and still has its time, position and camera."""
    try:
        if is_video(new.name):
            return _is_retagged_video(old, new)
        before, after = read_photo(old).data, read_photo(new).data
        if len(after) < len(before) - _PADDING:  # layers, a depth map or a clip are gone
            return False
        was, now = read_header(before, new.suffix), read_header(after, new.suffix)
        facts = (was.taken, now.taken), (was.position, now.position), (was.camera, now.camera)
        if any(earlier and not later for earlier, later in facts):
            return False
        if identify(before, new.suffix) is identify(after, new.suffix) is Format.JPEG:
            return jpeg.without_metadata(before) == jpeg.without_metadata(after)
        return all(
            decode(before, new.suffix, side) == decode(after, new.suffix, side)
            for side in (_QUICK_SIDE, None)
        )
    except PhotoError:
        return False


def _is_retagged_video(old: Path, new: Path) -> bool:
    was, now = read_video_header(old), read_video_header(new)
    if (was.stamps and not now.stamps) or (was.position and not now.position):
        return False
    streams = streams_digest(old)
    return streams is not None and streams == streams_digest(new)
