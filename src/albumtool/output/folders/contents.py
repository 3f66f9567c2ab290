"""What an output folder holds, and which of its files could go without loss. Changes nothing."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from albumtool.indexing.cache import Cache
from albumtool.output.folders.digests import Digests
from albumtool.output.folders.file_making import Wanted
from albumtool.output.folders.manifest import (
    File,
    Item,
    Source,
)
from albumtool.output.folders.originals import Originals, link_target, real
from albumtool.photos.inventory import is_plain_folder
from albumtool.progress import Progress

Reusable = dict[tuple[str, str], File]  # files on their way out, by content


class Contents:
    def __init__(self, path: Path, album: Path | Sequence[Path], cache: Cache) -> None:
        self.path = path
        self.album = str(real(album)) if isinstance(album, Path) else ""
        self._inside = os.path.join(real(path), "")
        self.digests = Digests(cache)
        self.originals = Originals(album, path, self.digests)
        self.set_aside: set[str] = (
            set()
        )  # digests of earlier versions that have a copy of their own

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
        if file.digest in self.set_aside:
            return None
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
