"""Checking, making and locking an output folder, before any photo is embedded."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.output.folders.apply import sweep
from albumtool.output.folders.locking import LOCK_FILE, locked
from albumtool.output.folders.manifest import written_files
from albumtool.output.folders.sources import Given, folders_in
from albumtool.photos.names import MANIFEST_NAME
from albumtool.system.paths import real_path
from albumtool.system.storage import PARTIAL_PREFIX, sync_folder


@contextmanager
def opened(out: Path, given: Given, *, link: bool, dry_run: bool) -> Iterator[Path]:
    with ExitStack() as stack:
        with explained(out):
            if ".." in out.parts and not out.exists():
                out = _real(out)  # `album/new/..` would become the album as soon as it was made
            refuse_overlap(out, given)
            base = nearest_existing(out)
            if not base.is_dir():
                raise AlbumtoolError(f"Cannot write to {out}: {base} is not a folder.")
            if not os.access(base, os.W_OK | os.X_OK):
                raise PermissionError(errno.EACCES, "Permission denied")
            if not dry_run:
                stack.enter_context(_made_and_locked(out, given))
                sweep(out)
                stack.callback(sweep, out)
                _try_writing(out, link)
        yield out


def nearest_existing(path: Path) -> Path:
    path = path.absolute()
    return next((each for each in (path, *path.parents) if os.path.lexists(each)), path)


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


@contextmanager
def _made_and_locked(out: Path, given: Given) -> Iterator[None]:
    """A new output is as private as the album's folder, and goes again if it stays empty."""
    mode = 0o777
    for folder in filter(os.path.isdir, folders_in(given)):
        mode &= folder.stat().st_mode
    missing = [folder for folder in (out, *out.parents) if not os.path.lexists(folder)]
    out.mkdir(mode | 0o700, parents=True, exist_ok=True)

    def remove_if_empty() -> None:
        with suppress(OSError):
            for folder in missing:
                folder.rmdir()

    with ExitStack() as stack:
        after_the_lock = stack.enter_context(ExitStack())
        stack.enter_context(locked(out))
        stack.callback(remove_if_empty)
        if os.path.lexists(out / LOCK_FILE):  # which keeps the folder from being empty
            after_the_lock.callback(remove_if_empty)
        for folder in missing:
            sync_folder(folder.parent)
        yield


def _try_writing(out: Path, link: bool) -> None:
    probe = out / f"{PARTIAL_PREFIX}probe"
    probe.touch(exist_ok=False)
    probe.unlink()
    if link:
        try:
            probe.symlink_to(MANIFEST_NAME)
            probe.unlink()
        except OSError as error:
            raise AlbumtoolError(
                f"Cannot make links in {out}: {error.strerror}. Leave out --link "
                "(on Windows, links need Developer Mode)."
            ) from error


def refuse_overlap(out: Path, album: Given) -> None:
    if not out.exists():
        return
    for folder in folders_in(album):
        if _lies_in(_real(folder), out):
            raise UsageError(
                f"The output {out} is, or contains, the album {folder}. Choose another folder."
            )
    if isinstance(album, Path):
        return
    ours = written_files(_real(out))
    parents = {parent: _real(parent) for parent in {path.parent for path in album}}
    inside = {parent for parent, folder in parents.items() if _lies_in(folder, out)}
    theirs = [path for path in album if parents[path.parent] / path.name not in ours]
    # A `find` above the output also lists a few files in it, as reading that folder would.
    if album and all(
        path.parent in inside or (os.path.islink(path) and _lies_in(_real(path), out))
        for path in theirs or album
    ):
        raise UsageError(f"The output {out} contains the listed photos. Choose another folder.")


def _lies_in(path: Path, folder: Path) -> bool:
    """By identity, as one folder can have two spellings or two mount points."""
    return any(os.path.exists(each) and each.samefile(folder) for each in (path, *path.parents))


def _real(path: Path) -> Path:
    return Path(real_path(path))
