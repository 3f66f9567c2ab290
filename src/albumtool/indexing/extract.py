"""The pass over an album's files: hash, header, decode, measure and embed, through the cache."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, compress, count, filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.backbones import SIGLIP, Pixels
from albumtool.backbone.embedder import Embedder, is_direction
from albumtool.errors import PhotoError
from albumtool.indexing.cache import Cache, is_settled, stamp_of
from albumtool.indexing.device_timing import embedder_for_job
from albumtool.indexing.kinds import HEADER, OUTLINE, QUALITY
from albumtool.indexing.quality import Quality, measure_quality, outline
from albumtool.photos.budget import Budget
from albumtool.photos.files import PhotoBytes, hash_video, read_photo, stat_photo
from albumtool.photos.header import Header, header_of
from albumtool.photos.names import is_video
from albumtool.progress import SILENT, Progress
from albumtool.workers import map_ahead

if TYPE_CHECKING:
    from PIL import Image

    from albumtool.photos.formats.identify import Format
    from albumtool.photos.formats.layout import Layout

_AHEAD = 64  # two GPU batches; 10 MB of pixels
_CHECKED_AT_ONCE = 64
_SOFT = 0.5
_FAIR_SIDE = 336
_FILE_BYTES = Budget(512 * 2**20)  # held by all threads together


@dataclass
class Reading:
    """What opening one file gave."""

    path: Path
    digest: str = ""
    stamp: str | None = None  # None while the file is too new for its times to be trusted
    values: dict[str, bytes] = field(default_factory=dict)  # by kind of feature
    failure: str | None = None


class Extractor:
    """Collects features by content. Without an embedder it still decodes, but loads no model."""

    def __init__(self, embedder: Embedder | None, cache: Cache, progress: Progress = SILENT):
        self.embedder = embedder
        self.digests: dict[Path, str] = {}
        self.failures: dict[Path, str] = {}
        self._cache = cache
        self._progress = progress
        self._claims: dict[str, Path] = {}
        # Quality is measured on the default backbone's decode only, so that it has one value.
        self._pixel_kinds = [QUALITY] if not embedder or embedder.is_default else []
        self._pixel_kinds += [embedder.kind] if embedder else []
        # Embeddings from any device stand in for each other, and are stored as what they are.
        self._held_as = dict.fromkeys(embedder.usable_kinds, embedder.kind) if embedder else {}
        self._values: dict[str, dict[str, bytes]] = {
            kind: {} for kind in (HEADER, OUTLINE, *self._pixel_kinds)
        }

    def extract(self, paths: Sequence[Path], decode: Collection[Path]) -> None:
        """Read every path's header, and the pixels of those in `decode`."""
        unread = self.load_cached(paths, decode)
        if not unread:
            return
        task = "Embedding photos" if self.embedder and decode else "Reading photos"
        done = count(1)

        def deliver(reading: Reading) -> None:
            self.record(reading)
            self._progress.advance(task, next(done), len(unread))

        self._progress.advance(task, 0, len(unread))
        self.read(unread, decode, deliver)
        self._cache.store()  # later steps look the outlines up

    def load_cached(self, paths: Sequence[Path], decode: Collection[Path]) -> list[Path]:
        """Take what the cache has for unchanged files, and return the files left to open."""
        stamps = {}
        for path in paths:
            try:
                stamps[path] = stamp_of(stat_photo(path))
            except PhotoError as error:
                self.record(Reading(path, failure=error.reason))
        known = self._cache.digests(stamps)
        self.digests |= known
        decoded = {digest: None for path, digest in known.items() if path in decode}
        self._load([HEADER, *self._pixel_kinds], [*decoded])
        self._load([HEADER], [digest for digest in known.values() if digest not in decoded])
        lacking = self.lacking_pixels(decoded)
        return [
            path
            for path in stamps
            if (digest := known.get(path)) not in self._values[HEADER]
            or (digest in lacking and path in decode)
        ]

    def read(
        self, paths: Sequence[Path], decode: Collection[Path], deliver: Callable[[Reading], None]
    ) -> None:
        """Open each file once. Decoding runs on threads, ahead of the model."""
        self._claims.clear()
        opened = map_ahead(lambda path: self._open(path, path in decode), paths, ahead=_AHEAD)
        in_model: deque[Reading] = deque()

        def to_embed() -> Iterator[Pixels]:
            for reading, pixels in opened:
                if pixels is None:
                    deliver(reading)
                else:
                    in_model.append(reading)
                    yield pixels

        with closing(opened):
            pixels = to_embed()
            if (first := next(pixels, None)) is None:
                return
            assert self.embedder is not None
            photos = sum(path in decode for path in paths)
            embedder = embedder_for_job(self.embedder, photos, first, self._cache, self._progress)
            for vector in embedder.embed(chain([first], pixels), self._progress):
                reading = in_model.popleft()
                if is_direction(vector):
                    reading.values[embedder.settled().kind] = vector.tobytes()
                else:
                    reading.failure = "the model gave no usable result for it; try --exact"
                deliver(reading)

    def record(self, reading: Reading) -> None:
        if reading.failure is not None:
            self.failures[reading.path] = reading.failure
            self.digests.pop(reading.path, None)
            return
        self.digests[reading.path] = reading.digest
        for kind, value in reading.values.items():
            self._values[self._held_as.get(kind, kind)][reading.digest] = value
            self._cache.put(kind, reading.digest, value)
        if reading.stamp:
            self._cache.remember(reading.path, reading.stamp, reading.digest)

    def lacking_pixels(self, digests: Collection[str]) -> set[str]:
        known = (self._values[kind].__contains__ for kind in self._pixel_kinds)
        return set().union(*(filterfalse(is_known, digests) for is_known in known))

    def headers(self) -> dict[Path, tuple[str, Header]]:
        stored = self._values[HEADER]
        return {
            path: (digest, Header.from_bytes(stored[digest]))
            for path, digest in self.digests.items()
        }

    @property
    def outlines(self) -> dict[str, bytes]:
        """Of the photos that this run decoded, by digest."""
        return self._values[OUTLINE]

    def embeddings(self, digests: Sequence[str]) -> NDArray[np.float16]:
        assert self.embedder is not None
        return self._rows(self.embedder.kind, digests, np.float16)

    def quality(self, digests: Sequence[str]) -> NDArray[np.float32]:
        return self._rows(QUALITY, digests, np.float32)

    def _rows(self, kind: str, digests: Sequence[str], dtype: type[Any]) -> NDArray[Any]:
        values = [*map(self._values[kind].__getitem__, digests)]
        # Into numpy's own memory, which the system hands out in large pages and so much sooner.
        rows = np.fromiter(values, f"V{len(values[0])}", len(values))
        return rows.view(dtype).reshape(len(values), -1)

    def _open(self, path: Path, decode: bool) -> tuple[Reading, Pixels | None]:
        try:
            if is_video(path.name):
                return self._open_video(path, decode)
            with _FILE_BYTES.claim(stat_photo(path).st_size):
                read_at = time.time_ns()
                file = read_photo(path)
                stamp = stamp_of(file.stat) if is_settled(file.stat, read_at) else None
                reading = Reading(path, file.digest, stamp)
                wants_header = not self._is_known(HEADER, file.digest)
                wants_pixels = decode and self._claim_pixels(reading)
                if not (wants_header or wants_pixels):
                    return reading, None
                from albumtool.photos.formats.identify import inspect  # a cached run needs none

                inspected = inspect(file.data, path.suffix)
                if wants_header:
                    reading.values[HEADER] = header_of(file.data, *inspected).to_bytes()
                if not wants_pixels:
                    return reading, None
                return reading, self._decode(file, inspected, reading)
        except PhotoError as error:
            return Reading(path, failure=error.reason), None

    def _open_video(self, path: Path, decode: bool) -> tuple[Reading, Pixels | None]:
        """Its poster frame stands for it. Without one it is plain grey, and is still filed."""
        from PIL import Image

        from albumtool.photos.video import poster, read_video_header

        read_at = time.time_ns()
        if known := self.digests.get(path):  # unchanged since it was hashed
            reading = Reading(path, known)
        else:
            digest, status = hash_video(path)
            reading = Reading(
                path, digest, stamp_of(status) if is_settled(status, read_at) else None
            )
        if not self._is_known(HEADER, reading.digest):
            reading.values[HEADER] = read_video_header(path).to_bytes()
        if not (decode and self._claim_pixels(reading)):
            return reading, None
        try:
            image = poster(path, _FAIR_SIDE)
        except PhotoError:
            image = Image.new("RGB", (_FAIR_SIDE, _FAIR_SIDE), "grey")
        if QUALITY in self._pixel_kinds:
            reading.values[QUALITY] = measure_quality(image).tobytes()
        return reading, self._for_the_model(image, reading.digest)

    def _claim_pixels(self, file: Reading) -> bool:
        """False if the cache has it all, or an exact copy is already under way."""
        if all(self._is_known(kind, file.digest) for kind in self._pixel_kinds):
            return False
        return self._claims.setdefault(file.digest, file.path) == file.path

    def _decode(
        self, file: PhotoBytes, inspected: tuple["Format", "Layout"], reading: Reading
    ) -> Pixels | None:
        from albumtool.photos.decode import decode

        backbone = self.embedder.backbone if self.embedder else SIGLIP
        image = decode(file.data, file.path.suffix, backbone.side, inspected)
        if QUALITY in self._pixel_kinds:
            quality = measure_quality(image)
            is_reduced = min(image.size) < _FAIR_SIDE <= min(inspected[1].size)
            if quality[Quality.SHARPNESS] < _SOFT and is_reduced:
                # An iPhone's small thumbnail is softer than its photo, so look at a larger picture.
                larger = decode(file.data, file.path.suffix, _FAIR_SIDE, inspected)
                quality = measure_quality(larger)
            reading.values[QUALITY] = quality.tobytes()
            reading.values[OUTLINE] = outline(image)
        return self._for_the_model(image, file.digest)

    def _for_the_model(self, image: "Image.Image", digest: str) -> Pixels | None:
        if self.embedder and not self._is_known(self.embedder.kind, digest):
            return self.embedder.backbone.prepare(image)
        return None

    def _is_known(self, kind: str, digest: str) -> bool:
        """Looks the content up in the cache, which is how a renamed file skips the model."""
        if digest not in self._values[kind]:
            self._load([kind], [digest])
        return digest in self._values[kind]

    def _load(self, kinds: Sequence[str], digests: Sequence[str]) -> None:
        for kind, stored in self._cache.get_each(kinds, digests).items():
            if kind in self._held_as:
                stored = _directions(stored)
                for other in self._held_as.keys() - {kind}:
                    missing = [digest for digest in digests if digest not in stored]
                    stored |= _directions(self._cache.get(other, missing))
            self._values[kind].update(stored)


def _directions(embeddings: dict[str, bytes]) -> dict[str, bytes]:
    """Release 0.1.0 stored whatever the model gave."""
    digests = [*embeddings]
    for start in range(0, len(digests), _CHECKED_AT_ONCE):
        block = digests[start : start + _CHECKED_AT_ONCE]
        rows = np.frombuffer(b"".join(map(embeddings.__getitem__, block)), np.float16)
        for digest in compress(block, ~is_direction(rows.reshape(len(block), -1))):
            del embeddings[digest]
    return embeddings
