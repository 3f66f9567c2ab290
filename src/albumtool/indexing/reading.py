"""Opening one file, once, for its hash, its header and its features."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray
from PIL import Image

from albumtool.errors import PhotoError
from albumtool.indexing.cache import is_settled, stamp_of
from albumtool.indexing.features import DETAILED_SIDE, Feature, Picture
from albumtool.indexing.kinds import HEADER
from albumtool.photos.budget import Budget
from albumtool.photos.files import TOO_LARGE, hash_video, read_photo, stat_photo
from albumtool.photos.header import header_of
from albumtool.photos.names import is_video

_FILE_BYTES = Budget(512 * 2**20)  # held by all threads together

Measured = dict[Feature, NDArray[Any]]


@dataclass
class Reading:
    """What opening one file gave."""

    path: Path
    digest: str = ""
    stamp: str | None = None  # None while the file is too new for its times to be trusted
    values: dict[str, bytes] = field(default_factory=dict)  # by kind of feature
    failure: str | None = None


class Lacking(NamedTuple):
    header: bool
    features: Sequence[Feature]


def open_once(
    path: Path, known_digest: str | None, wanted_of: Callable[[str], Lacking]
) -> tuple[Reading, Measured]:
    """`wanted_of` is asked once the digest is known, so a renamed file is not decoded."""
    try:
        if is_video(path.name):
            return _read_video(path, known_digest, wanted_of)
        with _FILE_BYTES.claim(stat_photo(path).st_size):
            return _read_still(path, wanted_of)
    except PhotoError as error:
        return Reading(path, failure=error.reason), {}
    except MemoryError:
        return Reading(path, failure=TOO_LARGE), {}


def _read_still(path: Path, wanted_of: Callable[[str], Lacking]) -> tuple[Reading, Measured]:
    read_at = time.time_ns()
    file = read_photo(path)
    stamp = stamp_of(file.stat) if is_settled(file.stat, read_at) else None
    reading, wanted = Reading(path, file.digest, stamp), wanted_of(file.digest)
    if not any(wanted):
        return reading, {}
    from albumtool.photos.decode import decode  # a cached run needs no decoder
    from albumtool.photos.formats.identify import inspect

    inspected = inspect(file.data, path.suffix)
    if wanted.header:
        reading.values[HEADER] = header_of(file.data, *inspected).to_bytes()

    if not wanted.features:
        return reading, {}
    # The same decoding whichever features are wanted, so that no value depends on the others.
    sides = [each.side for each in wanted.features]
    side = max(DETAILED_SIDE, *sides)
    first = decode(file.data, path.suffix, side, inspected, preview_side=max(sides))

    @cache
    def detailed() -> Image.Image:
        is_enough = min(first.size) >= min(side, *inspected[1].size)
        return first if is_enough else decode(file.data, path.suffix, side, inspected)

    return reading, _measured(wanted.features, first, detailed)


def _read_video(
    path: Path, known_digest: str | None, wanted_of: Callable[[str], Lacking]
) -> tuple[Reading, Measured]:
    """Its poster frame stands for it. Without one it is plain grey, and is still filed."""
    from albumtool.photos.video import poster, read_video_header

    read_at = time.time_ns()
    if known_digest:  # unchanged since it was hashed
        reading = Reading(path, known_digest)
    else:
        digest, status = hash_video(path)
        reading = Reading(path, digest, stamp_of(status) if is_settled(status, read_at) else None)
    wanted = wanted_of(reading.digest)
    if wanted.header:
        reading.values[HEADER] = read_video_header(path).to_bytes()
    if not wanted.features:
        return reading, {}
    side = max(DETAILED_SIDE, *(each.side for each in wanted.features))
    try:
        image = poster(path, side)
    except PhotoError:
        image = Image.new("RGB", (side, side), "grey")
    return reading, _measured(wanted.features, image, lambda: image)


def _measured(
    features: Sequence[Feature], image: Image.Image, detailed: Callable[[], Image.Image]
) -> Measured:
    from albumtool.photos.decoders import shrunk

    pictures = {side: Picture(shrunk(image, side), detailed) for side in {f.side for f in features}}
    return {each: each.measure(pictures[each.side]) for each in features}
