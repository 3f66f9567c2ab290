"""Telling by content whether an original still exists, wherever in the album it has gone."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.output.folders.digests import Digests
from albumtool.output.folders.manifest import Source
from albumtool.paths import real_path
from albumtool.photos.inventory import every_file
from albumtool.photos.names import is_clutter

_NAMESAKES_TRIED = 4


class Originals:
    """The album's files. Nothing inside the output counts: a copy is not its own original."""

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
        is_known = os.path.isabs(source.path)
        return (is_known and self.is_at(Path(source.path), source)) or self.in_album(source)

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
        # A photo in a waste basket or a hidden folder may be on its way out.
        for file in every_file(self._album, apart=self._out, passed_over=is_clutter).files:
            by_name[file.path.name, file.size].append(file.path)
        return by_name

    @cached_property
    def _unread(self) -> dict[int, list[Path]]:
        by_size: dict[int, list[Path]] = defaultdict(list)
        for (_, size), paths in self._by_name.items():
            by_size[size] += paths
        return by_size


def real(path: Path) -> Path:
    """Absolute with links resolved. Unlike Path.resolve, a loop of links raises nothing."""
    return Path(real_path(path))


def link_target(path: Path) -> str | None:
    try:
        target = os.readlink(path)
    except OSError:
        return None
    # Windows gives \\?\C:\photo and \\?\UNC\server\share\photo.
    return target.replace("\\\\?\\UNC\\", "\\\\", 1).removeprefix("\\\\?\\")
