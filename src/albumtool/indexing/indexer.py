"""An extractor whose only purpose is the cache, and which can hand its reading to a cluster."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from albumtool.backbone.embedder import Embedder
from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.indexing.cache import Cache, cache_file, is_settled, stamp_of
from albumtool.indexing.extract import Extractor
from albumtool.indexing.face_finder import FaceFinder
from albumtool.indexing.kinds import FACES, HEADER
from albumtool.indexing.ray_cluster import Cluster
from albumtool.indexing.reading import Reading
from albumtool.photos.files import FileFault, stat_photo
from albumtool.progress import Progress


class Indexer(Extractor):
    def __init__(
        self,
        embedder: Embedder,
        cache: Cache,
        progress: Progress,
        faces: FaceFinder | None,
        cluster: Cluster | None = None,
    ) -> None:
        super().__init__(embedder, cache, progress, faces)
        self.embedded: list[str] = []  # digests, in this run
        self._kind = embedder.kind
        self._cluster = cluster
        self._embedding_kinds = set(embedder.usable_kinds)

    def record(self, reading: Reading) -> None:
        super().record(reading)
        for kind in self._embedding_kinds.intersection(reading.values):
            self._kind = kind
            self.embedded.append(reading.digest)
            if len(self.embedded) == 1:  # not after hours of work
                self.require_stored()

    def require_stored(self) -> None:
        """Other commands go on when the cache fails, but this one would be working for nothing."""
        self._cache.flush()
        if self.embedded and not self._cache.get(self._kind, self.embedded[-1:]):
            raise AlbumtoolError(
                f"cannot store embeddings in {cache_file()}; "
                "make room there, or set ALBUMTOOL_CACHE_DIR to another folder"
            )

    def read(
        self, paths: Sequence[Path], decode: Collection[Path], deliver: Callable[[Reading], None]
    ) -> None:
        if self._cluster is None:
            super().read(paths, decode, deliver)
        else:
            self._read_on(self._cluster, paths, decode, deliver)

    def _read_on(
        self,
        cluster: Cluster,
        paths: Sequence[Path],
        decode: Collection[Path],
        deliver: Callable[[Reading], None],
    ) -> None:
        """Workers cannot see the cache, so they hash first: a renamed photo is not embedded."""
        stamps = {path: _settled_stamp(path) for path in paths}
        lacking: dict[str, list[Path]] = defaultdict(list)

        def checked(reading: Reading) -> Reading:
            """With this machine's stamp: a share need not show every machine the same inodes."""
            stamp = _settled_stamp(reading.path)
            if reading.failure is FileFault.VANISHED and reading.path.exists():
                raise AlbumtoolError(
                    f"a worker cannot see {reading.path.absolute()}; "
                    "the library must be mounted at the same path on every node"
                )
            if not reading.values.keys() <= self._values.keys():
                raise AlbumtoolError("a worker has another version of albumtool; install this one")
            reading.stamp = stamp if stamp == stamps[reading.path] else None
            return reading

        def sort(reading: Reading) -> None:
            wanted = reading.failure is None and reading.path in decode
            if wanted and self.lacking_pixels([reading.digest]):
                self.record(reading)
                lacking[reading.digest].append(reading.path)
            else:
                deliver(reading)

        unknown = []
        for path in paths:
            if (digest := self.digests.get(path)) and digest in self._values[HEADER]:
                sort(Reading(path, digest))
            else:
                unknown.append(path)
        for done, reading in enumerate(cluster.read(unknown, None), start=1):
            sort(checked(reading))
            self._progress.advance("Reading photos", done, len(unknown))

        copies = {first: (digest, others) for digest, (first, *others) in lacking.items()}
        faces = self._faces if FACES in self._pixel_kinds else None
        for reading in cluster.read([*copies], self.embedder, faces):
            deliver(checked(reading))
            digest, others = copies[reading.path]
            for path in others:  # if the first failed, the loader asks for these again
                deliver(Reading(path, digest))


def _settled_stamp(path: Path) -> str | None:
    try:
        status = stat_photo(path)
    except PhotoError:
        return None
    return stamp_of(status) if is_settled(status, time.time_ns()) else None
