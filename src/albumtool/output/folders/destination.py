"""An output folder, checked and locked: the only code that adds or removes a file in one."""

import itertools
import os
import posixpath
import secrets
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import Cache
from albumtool.output.folders.digests import Digests
from albumtool.output.folders.file_making import Wanted, make
from albumtool.output.folders.manifest import (
    MANIFEST_NAME,
    VERSION,
    File,
    Item,
    Kind,
    Manifest,
    Source,
    encode_manifest,
    read_manifest,
)
from albumtool.output.folders.originals import Originals, link_target, real
from albumtool.output.folders.private_paths import hide_origins, restore_origins
from albumtool.photos.inventory import is_plain_folder
from albumtool.progress import Progress
from albumtool.rights import UNLIMITED, Rights, common_rights, narrow
from albumtool.storage import PARTIAL_PREFIX, write_atomically

Reusable = dict[tuple[str, str], File]  # files on their way out, by content

_WRITTEN_BY = {"summary": "summarize", "library": "organize"}


class Destination:
    def __init__(self, path: Path, album: Path | Sequence[Path], kind: Kind, cache: Cache) -> None:
        self.path = path
        self.cache = cache
        self.album = str(real(album)) if isinstance(album, Path) else ""
        self._inside = os.path.join(real(path), "")
        self.digests = Digests(cache)
        self.originals = Originals(album, path, self.digests)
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

    def status(self, name: str) -> os.stat_result | None:
        """Of the file or link called `name`; None if it is missing or lies behind a link."""
        try:
            for parent in reversed(Path(name).parents[:-1]):
                if not is_plain_folder((self.path / parent).lstat()):
                    return None
            return (self.path / name).lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def holds(self, source: Source) -> bool:
        return source.path.startswith(self._inside)

    def is_unedited(self, file: File) -> bool:
        path, status = self.path / file.name, self.status(file.name)
        if status is None:
            return False
        if file.form == "link":
            return file.source is not None and link_target(path) == file.source.path
        return self.digests.of(path, file.size) == file.digest

    def looks_intact(self, file: File) -> bool:
        """Whether a copy has its size and its original's time, which spares reading it."""
        try:
            status = (self.path / file.name).lstat()
            original = os.stat(file.source.path) if file.source else None
        except OSError:
            return False
        return (
            original is not None
            and stat.S_ISREG(status.st_mode)
            and (status.st_size, status.st_mtime_ns) == (file.size, original.st_mtime_ns)
        )

    def is_start_of(self, file: File, whole: Path) -> bool:
        """Whether `file` holds nothing but the first bytes of `whole`, as a cut-off copy does."""
        status = self.status(file.name)
        if status is None or not stat.S_ISREG(status.st_mode):
            return False
        with (
            suppress(OSError),
            (self.path / file.name).open("rb") as part,
            whole.open("rb") as all_,
        ):
            while chunk := part.read(2**20):
                if chunk != all_.read(len(chunk)):
                    return False
            return True
        return False

    def reason_to_stay(self, file: File) -> str | None:
        """Why removing `file` could lose something, if it could."""
        if self.status(file.name) is None:
            return None
        if not self.is_unedited(file):
            return "it was edited"
        if file.form != "link" and file.source and not self.originals.exists(file.source):
            return "its original was not found unchanged, so this may be the last copy"
        return None

    def reasons_to_stay(self, item: Item) -> dict[str, str]:
        reasons = {file.name: self.reason_to_stay(file) for file in item.files}
        return {name: reason for name, reason in reasons.items() if reason}

    def must_stay(self, item: Item, progress: Progress) -> bool:
        """A photo and its companions stay together. Names each file that does."""
        reasons = self.reasons_to_stay(item)
        for file in item.files if reasons else ():
            reason = reasons.get(file.name) or f"it belongs with {next(iter(reasons))}"
            progress.warn(f"Kept {self.path / file.name}: {reason}.")
        return bool(reasons)

    def content(self, wanted: File) -> tuple[str, str]:
        """`File.content` of a file to be made, even of a companion that nothing has read yet."""
        if wanted.form == "copy" and wanted.source and not wanted.digest:
            return "copy", self.digests.of(Path(wanted.source.path)) or "unreadable"
        return wanted.content

    def by_content(
        self, names: Iterable[str], lost: Sequence[File]
    ) -> dict[tuple[str, str], list[str]]:
        """Those of `names` that could be a `lost` file, by `File.content`, shallowest first."""
        sizes = {file.size for file in lost if file.form != "link"}
        content = {file.digest: file.content for file in lost if file.form != "link"}
        found = defaultdict(list)
        for name in sorted(names, key=lambda name: (name.count("/"), name)) if lost else ():
            if target := link_target(self.path / name):
                found["link", target].append(name)
            elif (status := self.status(name)) and status.st_size in sizes:
                digest = self.digests.of(self.path / name)
                if digest and digest in content:
                    found[content[digest]].append(name)
        return found

    def reusable(self, former: Iterable[Item]) -> Reusable:
        leaving = (item for item in former if not self.reasons_to_stay(item))
        return {f.content: f for item in leaving for f in item.files if f.form != "link"}

    def space_for(self, wanted: Iterable[Wanted], reusable: Reusable) -> int:
        files = (each.file for each in wanted if each.file.form != "link")
        return sum(f.size for f in files if not reusable or self.content(f) not in reusable)

    def arrived(self, item: Item) -> Item:
        """`item` with those of its pending files that an interrupted run did put in place."""
        found = {}
        for file in item.pending:
            if file.form == "copy" and file.source and not file.digest and self.status(file.name):
                digest = self.digests.of(self.path / file.name, file.size) or ""
                source = replace(file.source, digest=digest)
                if self.originals.exists(source):
                    found[file.name] = replace(file, source=source, digest=digest)
            elif self.is_unedited(file):
                found[file.name] = file
        files = {file.name: file for file in item.files} | found
        return replace(item, files=tuple(files.values()), pending=())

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

    def prepare(self, wanted: Wanted, partial: Path, reusable: Reusable) -> File:
        """Finish a file under `partial`, if possible as a second name for an old one."""
        old = reusable.pop(self.content(wanted.file), None) if reusable else None
        if old and self.is_unedited(old):
            with suppress(OSError):  # FAT and some shares have no hard links
                os.link(self.path / old.name, partial)
                narrow(partial, wanted.rights)
                return old.standing_for(wanted.file)
        return make(wanted, partial)

    def place(self, partial: Path, name: str) -> None:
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
