"""An output folder, checked and locked: the only code that adds or removes a file in one."""

import itertools
import os
import posixpath
import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import Cache
from albumtool.output.folders.contents import Contents, Reusable
from albumtool.output.folders.file_making import Wanted, make
from albumtool.output.folders.manifest import (
    VERSION,
    File,
    Kind,
    Manifest,
    encode_manifest,
    read_manifest,
)
from albumtool.output.folders.private_paths import hide_origins, restore_origins
from albumtool.photos.inventory import is_plain_folder
from albumtool.photos.names import MANIFEST_NAME
from albumtool.progress import Progress
from albumtool.rights import UNLIMITED, Rights, common_rights, narrow
from albumtool.storage import PARTIAL_PREFIX, write_atomically

_WRITTEN_BY = {"summary": "summarize", "library": "organize"}


class Destination(Contents):
    def __init__(self, path: Path, album: Path | Sequence[Path], kind: Kind, cache: Cache) -> None:
        super().__init__(path, album, cache)
        self.cache = cache
        self.manifest = self._stored = read_manifest(path)
        if self.manifest and self.manifest.kind != kind:
            raise AlbumtoolError(
                f"{path} was written by `albumtool {_WRITTEN_BY[self.manifest.kind]}`. "
                "Choose another folder."
            )
        if self.manifest and kind == "summary":
            self.manifest = restore_origins(self.manifest, path, cache)
        self._partial_stem = PARTIAL_PREFIX + secrets.token_hex(4)
        self._partial_count = itertools.count()

    def require_space(self, needed: int) -> None:
        free = shutil.disk_usage(nearest_existing(self.path)).free
        if needed > free:
            raise AlbumtoolError(
                f"Not enough space in {self.path}: it needs {needed / 1e6:,.1f} MB and has "
                f"{free / 1e6:,.1f} MB free. Make room, choose another folder, or use --link."
            )

    def partial(self) -> Path:
        """An unused hidden name. What is left under one goes with this run or the next."""
        return self.path / f"{self._partial_stem}-{next(self._partial_count)}"

    def prepare(
        self, wanted: Wanted, partial: Path, reusable: Reusable, progress: Progress
    ) -> File:
        """Finish a file under `partial`, if possible as a second name for an old one."""
        old = reusable.pop(self.content(wanted.file), None) if reusable else None
        if old and self.is_unedited(old):
            with suppress(OSError):  # FAT and some shares have no hard links
                os.link(self.path / old.name, partial)
                narrow(partial, wanted.rights)
                return old.standing_for(wanted.file)
        return make(wanted, partial, progress)

    def put_in_place(self, partial: Path, name: str) -> None:
        """Give a finished file its name, which must be free."""
        for parent in reversed(Path(name).parents[:-1]):
            with suppress(FileExistsError):
                (self.path / parent).mkdir()
            if not is_plain_folder((self.path / parent).lstat()):
                raise AlbumtoolError(
                    f"Cannot write into {self.path / parent}: it is a link or a file, not a "
                    "folder. Move it out of the way."
                )
        if os.path.lexists(self.path / name):
            raise AlbumtoolError(f"{self.path / name} appeared during the run. Run it again.")
        os.rename(partial, self.path / name)

    def exchange(self, old: File, partial: Path, *, is_superseded: bool = False) -> bool:
        """Put a finished file in the place of `old` in one step, unless that could lose something.

        `is_superseded` says that what albumtool wrote as `old` is no longer needed there.
        """
        if self.status(old.name) is None:
            return False
        may_go = self.is_unedited(old) if is_superseded else not self.reason_to_stay(old)
        if not may_go and not self.is_start_of(old, partial):
            return False
        os.replace(partial, self.path / old.name)
        return True

    def narrow(self, name: str, rights: Rights) -> None:
        if self.status(name):
            narrow(self.path / name, rights)

    def remove(self, file: File) -> bool:
        """Remove `file` unless that could lose something. Whether it is gone."""
        if self.reason_to_stay(file):
            return False
        if self.status(file.name):
            (self.path / file.name).unlink()
        return True

    def remove_if_empty(self, folder: str) -> None:
        """And so on for the folders that it lies in."""
        with suppress(OSError):
            while folder and (status := self.status(folder)) and is_plain_folder(status):
                (self.path / folder).rmdir()
                folder = posixpath.dirname(folder)

    def save(self, manifest: Manifest, rights: Rights = UNLIMITED) -> None:
        """`rights` are those of the photos that it lists. It never gets wider ones than it had."""
        manifest = stored = replace(manifest, version=VERSION)
        if manifest.kind == "summary":
            stored = hide_origins(manifest, self.path, self.cache)
        path = self.path / MANIFEST_NAME
        rights = Rights(rights.mode | 0o600, rights.group) & common_rights([path])
        if stored == self._stored:
            narrow(path, rights)
        else:
            write_atomically(path, encode_manifest(stored), rights)
        self.manifest, self._stored = manifest, stored

    def sweep(self) -> None:
        with suppress(OSError):
            for name in os.listdir(self.path):
                if name.startswith(PARTIAL_PREFIX):
                    with suppress(OSError):
                        (self.path / name).unlink()


def nearest_existing(path: Path) -> Path:
    path = path.absolute()
    return next((each for each in (path, *path.parents) if os.path.lexists(each)), path)
