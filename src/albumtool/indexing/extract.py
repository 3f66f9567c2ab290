"""The pass over an album's files: what the cache lacks is read, embedded and stored."""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, compress, count, filterfalse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.backbones import Pixels
from albumtool.backbone.embedder import Embedder, is_direction, middle_kind
from albumtool.errors import PhotoError
from albumtool.indexing.cache import Cache, stamp_of
from albumtool.indexing.device_timing import embedder_for_job
from albumtool.indexing.face_finder import FaceFinder
from albumtool.indexing.features import FEATURES, Feature, embedding_by
from albumtool.indexing.kinds import FACES, HEADER, OUTLINE, QUALITY
from albumtool.indexing.packs import Pack
from albumtool.indexing.reading import Lacking, Reading, open_once
from albumtool.photos.files import stat_photo
from albumtool.photos.header import Header
from albumtool.photos.names import JPEG
from albumtool.photos.unseen import download_notice
from albumtool.progress import SILENT, Progress
from albumtool.system.processes import map_in_processes
from albumtool.system.workers import core_count, map_ahead

_AHEAD = 64  # two GPU batches; 10 MB of pixels
_CHECKED_AT_ONCE = 64
# A model on the CPU needs no lock and takes half the time, so beside it threads do on few cores.
_CORES_BESIDE_A_MODEL, _MOST_PROCESSES = 12, 32
_MANY_JPEGS = 500  # they repay the processes' start

Opened = tuple[Reading, Pixels | None]


class Extractor:
    """Collects features by content. Without an embedder it still decodes, but loads no model."""

    def __init__(
        self,
        embedder: Embedder | None,
        cache: Cache,
        progress: Progress = SILENT,
        faces: FaceFinder | None = None,
        for_picking: bool = True,
        pack_of: Callable[[str], Pack] = lambda kind: Pack(),
    ):
        """Unless it is `for_picking`, no photo is decoded for its faces or `middle` alone."""
        self.embedder = embedder
        self.digests: dict[Path, str] = {}
        self.failures: dict[Path, str] = {}
        self._cache = cache
        self._progress = progress
        self._faces, self._for_picking = faces, for_picking
        self._claims: dict[str, Path] = {}
        self._embedding = embedding_by(embedder) if embedder else None
        self._features = [self._embedding] if self._embedding else [*FEATURES]
        self._from_model = [*filter(None, [self._embedding])]
        # Embeddings from any device stand in for each other, and are stored as what they are.
        self._held_as = dict.fromkeys(embedder.usable_kinds, embedder.kind) if embedder else {}
        # The list is measured in the default backbone's pass, so that a second pass only embeds.
        if embedder and embedder.is_default:
            kind, is_optional = middle_kind(embedder.kind), not for_picking
            middle = replace(self._features[0], name="middle", kind=kind, is_optional=is_optional)
            self._from_model.append(middle)
            self._features += [*FEATURES, middle, *([faces.feature(is_optional)] if faces else [])]
            self._held_as |= dict.fromkeys(map(middle_kind, embedder.usable_kinds), kind)
        self._columns = [each for each in self._features if not each.is_optional]
        self._packs = {  # by what may stand in too, so that `--exact` never gets a stand-in
            f.kind: pack_of(" ".join([f.kind, *self._stand_ins([f.kind])])) for f in self._columns
        }
        self._values: dict[str, dict[str, bytes]] = {
            kind: {} for kind in (HEADER, OUTLINE, *(each.kind for each in self._features))
        }

    @property
    def _pixel_kinds(self) -> list[str]:
        return [each.kind for each in self._features if not each.is_optional]

    def extract(self, paths: Sequence[Path], decode: Collection[Path]) -> None:
        """Read every path's header, and the pixels of those in `decode`."""
        unread = self.load_cached(paths, decode)
        if any(path in decode for path in unread) and not self.get_ready():
            unread = self.load_cached(paths, decode)
        if not unread:
            return
        if notice := download_notice(unread):
            self._progress.warn(notice)
        task = "Embedding photos" if self.embedder and decode else "Reading photos"
        done = count(1)

        def deliver(reading: Reading) -> None:
            self.record(reading)
            self._progress.advance(task, next(done), len(unread))

        self._progress.advance(task, 0, len(unread))
        self.read(unread, decode, deliver)
        self._cache.store()  # later steps look the outlines up

    def get_ready(self) -> bool:
        """False if a feature is no longer needed, as it cannot be had."""
        before, self._features = self._features, [f for f in self._features if f.get_ready()]
        if self.embedder and len(self._from_model) > 1 and not self.embedder.is_downloaded:
            # An earlier release's cache lacks `middle`, which alone is not worth the download.
            middle = self._from_model[1]
            self._from_model[1] = optional = replace(middle, is_optional=True)
            self._features = [optional if each == middle else each for each in self._features]
        return before == self._features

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
        lacking = self._unknown(self._pixel_kinds, decoded)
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
        opened = self._opened(paths, decode)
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
            for vector, middle in embedder.outputs(chain([first], pixels), self._progress):
                reading = in_model.popleft()
                if is_direction(vector) and (is_direction(middle) or not embedder.is_default):
                    kind = embedder.settled().kind
                    if reading.digest not in self._values[self.embedder.kind]:  # else it stays
                        reading.values[kind] = vector.tobytes()
                    reading.values |= {middle_kind(kind): middle.tobytes()} if len(middle) else {}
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

    def lacking_pixels(self, digests: Sequence[str]) -> set[str]:
        """Those that have yet to be decoded."""
        return self._lacking(self._pixel_kinds, digests)

    def never_decoded(self, digests: Sequence[str]) -> set[str]:
        """For any feature, by this run or an earlier one."""
        return {*digests} - self._cache.get(QUALITY, digests).keys()

    def _lacking(self, kinds: Sequence[str], digests: Sequence[str]) -> set[str]:
        wanted = {k: self._unknown([k], self._packs[k].lacking(digests)) for k in kinds}
        self._load([k for k in kinds if wanted[k]], [*set().union(*wanted.values())])
        return set().union(*(self._unknown([kind], some) for kind, some in wanted.items()))

    def _unknown(self, kinds: Sequence[str], digests: Collection[str]) -> set[str]:
        known = (self._values[kind].__contains__ for kind in kinds)
        return set().union(*(filterfalse(is_known, digests) for is_known in known))

    def headers(self, paths: Iterable[Path]) -> dict[Path, tuple[str, Header]]:
        """With its digest, for each that has been read."""
        stored, digests = self._values[HEADER], ((p, self.digests.get(p)) for p in paths)
        return {path: (d, Header.from_bytes(stored[d])) for path, d in digests if d}

    @property
    def outlines(self) -> dict[str, bytes]:
        """Of the photos that this run decoded, by digest."""
        return self._values[OUTLINE]

    def embeddings(self, digests: Sequence[str]) -> NDArray[np.float16]:
        assert self._embedding is not None
        return self._column(self._embedding, digests)

    def columns(self, digests: Sequence[str]) -> dict[str, Any]:
        """By the feature's name, less any that could not be had for all photos."""
        held = (each for each in self._columns if not self._lacking([each.kind], digests))
        return {each.name: self._column(each, digests) for each in held}

    def _column(self, feature: Feature, digests: Sequence[str]) -> Any:
        return feature.column(self._packs[feature.kind].packed(digests, self._values[feature.kind]))

    def _opened(
        self, paths: Sequence[Path], decode: Collection[Path]
    ) -> Generator[Opened, None, None]:
        """In processes where Python's lock would hold threads back."""
        has_cpu_model = self.embedder and self.embedder.device == "cpu" and decode
        cores, jpegs = core_count(), sum(path.suffix.lower() in JPEG for path in paths)
        if jpegs < _MANY_JPEGS or cores < (_CORES_BESIDE_A_MODEL if has_cpu_model else 2):
            yield from map_ahead(lambda p: self._open(p, p in decode), paths, ahead=_AHEAD)
            return

        def here(job: tuple[Path, bool]) -> Opened | None:
            """Other formats decode at full size, which this process keeps within a budget."""
            return None if job[0].suffix.lower() in JPEG else self._open(*job)

        has_faces = any(each.kind == FACES for each in self._features)
        settings = self.embedder, self._faces if has_faces else None, self._for_picking
        work = partial(_open_elsewhere, pickle.dumps((*settings, self._cache.is_enabled)))
        jobs = ((path, path in decode) for path in paths)
        with closing(map_in_processes(work, jobs, min(cores, _MOST_PROCESSES), here)) as results:
            for reading, pixels in results:
                self._look_up(reading.digest, self._values)  # what the other process found there
                is_first = self._claims.setdefault(reading.digest, reading.path) == reading.path
                yield reading, pixels if is_first else None

    def open_alone(self, path: Path, decode: bool) -> Opened:
        """Forgets the file afterwards."""
        try:
            return self._open(path, decode)
        finally:
            self._claims, self._values = {}, {kind: {} for kind in self._values}

    def _open(self, path: Path, decode: bool) -> Opened:
        def wanted_of(digest: str) -> Lacking:
            self._look_up(digest, self._values if decode else [HEADER])
            features = self._claim_features(path, digest) if decode else []
            return Lacking(digest not in self._values[HEADER], features)

        reading, measured = open_once(path, self.digests.get(path), wanted_of)
        prepared = [measured.pop(each) for each in self._from_model if each in measured]
        reading.values |= {feature.kind: rows.tobytes() for feature, rows in measured.items()}
        return reading, prepared[0] if prepared else None

    def _claim_features(self, path: Path, digest: str) -> list[Feature]:
        """None if the cache has all that is needed, or an exact copy is already under way."""
        lacking = [each for each in self._features if digest not in self._values[each.kind]]
        if all(each.is_optional for each in lacking):
            return []
        # The model gives `middle` with the embedding, and does not run for one that is optional.
        spared = [f for f in self._from_model[1:] if f.is_optional or self._embedding in lacking]
        lacking = [each for each in lacking if each not in spared]
        return lacking if self._claims.setdefault(digest, path) == path else []

    def _look_up(self, digest: str, kinds: Iterable[str]) -> None:
        """In the cache, by content, which is how a renamed file skips the model."""
        self._load([kind for kind in kinds if digest not in self._values[kind]], [digest])

    def _stand_ins(self, kinds: Sequence[str]) -> list[str]:
        return [kind for kind, held in self._held_as.items() if held != kind and held in kinds]

    def _load(self, kinds: Sequence[str], digests: Sequence[str]) -> None:
        found = self._cache.get_each([*self._stand_ins(kinds), *kinds], digests) if kinds else {}
        for kind, stored in found.items():  # a kind's own values come last, and so win
            if kind in self._held_as:
                stored = _directions(stored)
            self._values[self._held_as.get(kind, kind)].update(stored)


def _open_elsewhere(settings: bytes, job: tuple[Path, bool]) -> Opened:
    return _extractor_for(settings, threading.get_ident()).open_alone(*job)


@lru_cache(maxsize=1)
def _extractor_for(settings: bytes, thread: int) -> Extractor:
    embedder, faces, for_picking, uses_cache = pickle.loads(settings)
    extractor = Extractor(embedder, Cache(uses_cache), SILENT, faces, for_picking)
    extractor.get_ready()
    return extractor


def _directions(embeddings: dict[str, bytes]) -> dict[str, bytes]:
    """Release 0.1.0 stored whatever the model gave."""
    digests = [*embeddings]
    for start in range(0, len(digests), _CHECKED_AT_ONCE):
        block = digests[start : start + _CHECKED_AT_ONCE]
        rows = np.frombuffer(b"".join(map(embeddings.__getitem__, block)), np.float16)
        for digest in compress(block, ~is_direction(rows.reshape(len(block), -1))):
            del embeddings[digest]
    return embeddings
