"""The folders or files that a run reads, and finding an original among them by its content."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.output.folders.digests import Digests
from albumtool.output.folders.manifest import Source
from albumtool.photos.inventory import every_file
from albumtool.photos.names import is_clutter
from albumtool.photos.set_aside import lies_aside
from albumtool.system.paths import real_path

_NAMESAKES_TRIED = 4

Given = Path | Sequence[Path]  # a folder, several, or a list of files


def folders_in(given: Given) -> Sequence[Path]:
    """None, if it is a list of files."""
    if isinstance(given, Path):
        return [given]
    return given if all(map(os.path.isdir, given)) else ()


def holds_anything(folder: Path) -> bool:
    """A card that was pulled out leaves an empty mount point, or none."""
    try:
        return any(folder.iterdir())
    except OSError:
        return False


class Sources:
    """Nothing inside the output counts: a copy is not its own original."""

    def __init__(self, given: Given, out: Path, digests: Digests) -> None:
        self.given = given
        self.folders = tuple(dict.fromkeys(map(real_path, folders_in(given))))
        self._out = Path(real_path(out))
        self._digests = digests
        self._by_digest: dict[str, Path] = {}
        self._filled = [f for f in folders_in(given) if f is given or holds_anything(f)]

    @property
    def album(self) -> str:
        return self.folders[0] if len(self.folders) == 1 else ""

    def cover(self, path: str) -> bool:
        """Whether a file at this real path would be part of the run. A list may be of anything."""
        return not self.folders or path.startswith(tuple(os.path.join(f, "") for f in self.folders))

    def require(self) -> None:
        """One missing photo is skipped, but a pulled card or a dropped share is a failure."""
        for folder in self._filled:
            if not holds_anything(folder):
                raise AlbumtoolError(
                    f"{folder} went away during the run. Connect it and run the command again."
                )

    def find(self, source: Source) -> Path | None:
        """Where it was, or anywhere in the album."""
        if os.path.isabs(source.path) and self.is_at(Path(source.path), source):
            return Path(source.path)
        return self.in_album(source)

    def in_album(self, source: Source) -> Path | None:
        for path in self.namesakes(source):
            if self.is_at(path, source):
                return path
        # Uncompressed RAW files all have one size, so each is read once and remembered.
        unread = self._by_size.get(source.size, [])
        while source.digest not in self._by_digest and unread:
            if self.is_outside(path := unread.pop()) and (digest := self._digests.remembered(path)):
                self._by_digest[digest] = path
        return self._by_digest.get(source.digest)

    def namesakes(self, source: Source) -> list[Path]:
        return self._by_name.get(os.path.basename(source.path), [])[:_NAMESAKES_TRIED]

    def is_at(self, path: Path, source: Source) -> bool:
        return self.is_outside(path) and self._digests.remembered(path) == source.digest

    def is_outside(self, path: Path) -> bool:
        return not Path(real_path(path)).is_relative_to(self._out)

    @cached_property
    def _files(self) -> list[tuple[Path, int]]:
        # A photo in a waste basket or a hidden folder may be on its way out.
        found = every_file(self.given, apart=self._out, passed_over=is_clutter)
        return [(file.path, file.size) for file in found.files if not lies_aside(file.path)]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for path, _ in self._files:
            by_name[path.name].append(path)
        return by_name

    @cached_property
    def _by_size(self) -> dict[int, list[Path]]:
        by_size = defaultdict(list)
        for path, size in self._files:
            by_size[size].append(path)
        return by_size
