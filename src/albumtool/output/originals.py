"""Telling by content whether an original still exists, wherever in the album it has gone."""

import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.output.manifest import Source

_NAMESAKES_TRIED = 4


class Digests:
    """SHA-256 of plain files. Each is read again only if it has changed."""

    def __init__(self) -> None:
        self._known: dict[tuple[str | int, ...], str] = {}

    def of(self, path: Path, size: int | None = None) -> str | None:
        """None for a link, for what cannot be read, and for a file that is not of `size`."""
        try:
            status = path.lstat()
            if not stat.S_ISREG(status.st_mode) or size not in (None, status.st_size):
                return None
            key = (str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if key not in self._known:
                with path.open("rb") as file:
                    self._known[key] = hashlib.file_digest(file, "sha256").hexdigest()
            return self._known[key]
        except OSError:
            return None


class Originals:
    """The album's files. Nothing inside the output counts: a copy cannot vouch for itself."""

    def __init__(self, album: Path | Sequence[Path], out: Path, digests: Digests) -> None:
        self._album = album
        self._out = real(out)
        self._digests = digests
        self._by_digest: dict[str, Path] = {}

    def require_album(self) -> None:
        """One missing photo is skipped, but a pulled card or a dropped share is a failure."""
        if isinstance(self._album, Path):
            try:
                there = any(self._album.iterdir())
            except OSError:
                there = False
            if not there:
                raise AlbumtoolError(
                    f"{self._album} went away during the run. Connect it and run the command again."
                )

    def exists(self, source: Source) -> bool:
        return self.is_at(Path(source.path), source) or self.in_album(source)

    def in_album(self, source: Source) -> bool:
        namesakes = self._by_name.get((Path(source.path).name, source.size), [])
        if any(self.is_at(path, source) for path in namesakes[:_NAMESAKES_TRIED]):
            return True
        # Uncompressed RAW files all have one size, so each is read once and remembered.
        unread = self._unread.get(source.size, [])
        while source.digest not in self._by_digest and unread:
            path = real(unread.pop())
            if not path.is_relative_to(self._out) and (digest := self._digests.of(path)):
                self._by_digest[digest] = path
        known = self._by_digest.get(source.digest)
        return known is not None and self.is_at(known, source)

    def is_at(self, path: Path, source: Source) -> bool:
        path = real(path)
        if path.is_relative_to(self._out):
            return False
        return self._digests.of(path, source.size) == source.digest

    @cached_property
    def _by_name(self) -> dict[tuple[str, int], list[Path]]:
        by_name = defaultdict(list)
        for path in self._paths():
            with suppress(OSError, ValueError):
                by_name[path.name, path.stat().st_size].append(path)
        return by_name

    @cached_property
    def _unread(self) -> dict[int, list[Path]]:
        by_size: dict[int, list[Path]] = defaultdict(list)
        for (_, size), paths in self._by_name.items():
            by_size[size] += paths
        return by_size

    def _paths(self) -> Iterator[Path]:
        if not isinstance(self._album, Path):
            yield from self._album
            return
        for folder, subfolders, names in os.walk(self._album):
            subfolders[:] = [name for name in subfolders if not _is_waste(name)]
            yield from (Path(folder, name) for name in names)


def real(path: Path) -> Path:
    """Absolute with links resolved. Unlike Path.resolve, a loop of links raises nothing."""
    return Path(os.path.realpath(path))


def _is_waste(folder: str) -> bool:
    """A photo in a waste basket or a hidden folder is on its way out."""
    return folder.startswith(".") or folder.lower() in ("#recycle", "$recycle.bin", "@recycle")
