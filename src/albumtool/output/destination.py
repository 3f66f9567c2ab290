"""An output folder, checked and locked: the only code that adds or removes a file in one."""

import errno
import itertools
import os
import posixpath
import secrets
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.output.copies import Wanted, make
from albumtool.output.locking import locked
from albumtool.output.manifest import (
    MANIFEST_NAME,
    File,
    Item,
    Kind,
    Manifest,
    Source,
    encode_manifest,
    read_manifest,
    written_files,
)
from albumtool.output.originals import Digests, Originals, real
from albumtool.progress import Progress
from albumtool.storage import PARTIAL_PREFIX

Reusable = dict[tuple[str, str], File]  # files on their way out, by content

_WRITTEN_BY = {"summary": "summarize", "library": "organize"}


class Destination:
    def __init__(self, path: Path, album: Path | Sequence[Path], kind: Kind) -> None:
        self.path = path
        self.album = str(real(album)) if isinstance(album, Path) else ""
        self._inside = os.path.join(real(path), "")
        self.digests = Digests()
        self.originals = Originals(album, path, self.digests)
        self.manifest = read_manifest(path)
        if self.manifest and self.manifest.kind != kind:
            raise AlbumtoolError(
                f"{path} was written by `albumtool {_WRITTEN_BY[self.manifest.kind]}`. "
                "Choose another folder."
            )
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
            return file.source is not None and _link_target(path) == file.source.path
        return self.digests.of(path, file.size) == file.digest

    def reason_to_stay(self, file: File) -> str | None:
        """Why removing `file` could lose something, if it could."""
        if self.status(file.name) is None:
            return None
        if not self.is_unedited(file):
            return "it was edited"
        if file.form != "link" and file.source and not self.originals.exists(file.source):
            return "its original is gone or has changed, so this may be the last copy"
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
            if target := _link_target(self.path / name):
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
        free = shutil.disk_usage(_nearest_existing(self.path)).free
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

    def exchange(self, old: File, partial: Path) -> bool:
        """Put a finished file in the place of `old` in one step, unless `old` has to stay."""
        if self.status(old.name) is None or self.reason_to_stay(old):
            return False
        os.replace(partial, self.path / old.name)
        return True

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

    def save(self, manifest: Manifest) -> None:
        if manifest == self.manifest:
            return
        partial = self.partial()
        with partial.open("xb") as file:
            file.write(encode_manifest(manifest))
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, self.path / MANIFEST_NAME)
        self.manifest = manifest

    def sweep(self) -> None:
        with suppress(OSError):
            for name in os.listdir(self.path):
                if name.startswith(PARTIAL_PREFIX):
                    with suppress(OSError):
                        (self.path / name).unlink()


@contextmanager
def open_destination(
    out: Path, album: Path | Sequence[Path], kind: Kind, *, link: bool, dry_run: bool
) -> Iterator[Destination]:
    with ExitStack() as stack:
        with explained(out):
            if ".." in out.parts and not out.exists():
                out = real(out)  # `album/new/..` would become the album as soon as it was made
            _refuse_overlap(out, album)
            base = _nearest_existing(out)
            if not base.is_dir():
                raise AlbumtoolError(f"Cannot write to {out}: {base} is not a folder.")
            if not os.access(base, os.W_OK | os.X_OK):
                raise PermissionError(errno.EACCES, "Permission denied")
            if not dry_run:
                stack.enter_context(_made_and_locked(out))
            destination = Destination(out, album, kind)
            if not dry_run:
                destination.sweep()
                stack.callback(destination.sweep)
                _try_writing(destination, link)
        yield destination


@contextmanager
def explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Make room" if full else "Check that the album and this folder can be reached"
        if isinstance(error, PermissionError) or error.errno == errno.EROFS:
            remedy = "Choose a folder that you may write to"
        raise AlbumtoolError(
            f"Cannot write to {out}: {error.strerror or error}. {remedy}, and run it again."
        ) from error


def is_plain_folder(status: os.stat_result) -> bool:
    junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003  # Windows' other folder link
    return stat.S_ISDIR(status.st_mode) and not junction


def _link_target(path: Path) -> str | None:
    try:
        return os.readlink(path).removeprefix("\\\\?\\")
    except OSError:
        return None


@contextmanager
def _made_and_locked(out: Path) -> Iterator[None]:
    """Folders made here go again if they stay empty."""
    missing = [folder for folder in (out, *out.parents) if not os.path.lexists(folder)]
    out.mkdir(parents=True, exist_ok=True)
    with locked(out):
        try:
            yield
        finally:
            with suppress(OSError):
                for folder in missing:
                    folder.rmdir()


def _try_writing(destination: Destination, link: bool) -> None:
    probe = destination.partial()
    probe.touch(exist_ok=False)
    probe.unlink()
    if link:
        try:
            probe.symlink_to(MANIFEST_NAME)
        except OSError as error:
            raise AlbumtoolError(
                f"Cannot make links in {destination.path}: {error.strerror}. Leave out --link "
                "(on Windows, links need Developer Mode)."
            ) from error
        probe.unlink()


def _refuse_overlap(out: Path, album: Path | Sequence[Path]) -> None:
    if not out.exists():
        return
    if isinstance(album, Path):
        if _lies_in(real(album), out):
            raise UsageError(
                f"The output {out} is, or contains, the album {album}. Choose another folder."
            )
        return
    ours = written_files(real(out))
    parents = {parent: real(parent) for parent in {path.parent for path in album}}
    inside = {parent for parent, folder in parents.items() if _lies_in(folder, out)}
    theirs = [path for path in album if parents[path.parent] / path.name not in ours]
    # A `find` above the output also lists a few files in it, as reading that folder would.
    if album and all(
        path.parent in inside or (os.path.islink(path) and _lies_in(real(path), out))
        for path in theirs or album
    ):
        raise UsageError(f"The output {out} contains the listed photos. Choose another folder.")


def _lies_in(path: Path, folder: Path) -> bool:
    """By identity, as one folder can have two spellings or two mount points."""
    return any(os.path.exists(each) and each.samefile(folder) for each in (path, *path.parents))


def _nearest_existing(path: Path) -> Path:
    path = path.absolute()
    return next((each for each in (path, *path.parents) if os.path.lexists(each)), path)
