"""The SHA-256 of files, read as seldom as is safe."""

import hashlib
import stat
import time
from pathlib import Path

from albumtool.errors import PhotoError
from albumtool.indexing.cache import Cache, is_settled, stamp_of
from albumtool.indexing.kinds import HEADER
from albumtool.photos.header import Header
from albumtool.photos.retagged import header_at
from albumtool.system.paths import file_status
from albumtool.system.storage import bypass_memory


def read_digest(path: Path, from_the_disk: bool = False) -> str:
    with path.open("rb", buffering=0) as file:
        if from_the_disk:
            bypass_memory(file.fileno())
        return hashlib.file_digest(file, "sha256").hexdigest()


class Digests:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._read: dict[tuple[Path, str], str] = {}

    def of(self, path: Path, size: int | None = None) -> str | None:
        """Read in this run, as is due before a removal. None for a link or another `size`."""
        try:
            status = file_status(path, follow_links=False)
            if not stat.S_ISREG(status.st_mode) or size not in (None, status.st_size):
                return None
            return self._once(path, stamp_of(status))
        except OSError:
            return None

    def remembered(self, path: Path) -> str | None:
        """From the cache if the file is unchanged. Follows links. None if it cannot be read."""
        try:
            read_at, status = time.time_ns(), file_status(path)
            if not stat.S_ISREG(status.st_mode):
                return None
            stamp = stamp_of(status)
            if known := self._cache.digests({path: stamp}):
                return known[path]
            digest = self._once(path, stamp)
            if is_settled(status, read_at) and stamp_of(file_status(path)) == stamp:
                self._cache.remember(path, stamp, digest)
            return digest
        except (OSError, ValueError):
            return None

    def header(self, path: Path) -> Header | None:
        """From the cache if the file is unchanged. None if it is no picture or video."""
        if (digest := self.remembered(path)) is None:
            return None
        if stored := self._cache.get(HEADER, [digest]):
            return Header.from_bytes(stored[digest])
        try:
            header = header_at(path, path.name)
        except PhotoError:
            return None
        if self.remembered(path) == digest:
            self._cache.put(HEADER, digest, header.to_bytes())
        return header

    def _once(self, path: Path, stamp: str) -> str:
        if (path, stamp) not in self._read:
            self._read[path, stamp] = read_digest(path)
        return self._read[path, stamp]
