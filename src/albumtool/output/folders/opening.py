"""Checking, making and locking an output folder, before any photo is embedded."""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.indexing.cache import Cache
from albumtool.output.folders.destination import Destination, nearest_existing
from albumtool.output.folders.locking import LOCK_FILE, locked
from albumtool.output.folders.manifest import Kind, written_files
from albumtool.output.folders.originals import real
from albumtool.photos.names import MANIFEST_NAME


@contextmanager
def open_destination(
    out: Path, album: Path | Sequence[Path], kind: Kind, cache: Cache, *, link: bool, dry_run: bool
) -> Iterator[Destination]:
    with ExitStack() as stack:
        with explained(out):
            if ".." in out.parts and not out.exists():
                out = real(out)  # `album/new/..` would become the album as soon as it was made
            refuse_overlap(out, album)
            base = nearest_existing(out)
            if not base.is_dir():
                raise AlbumtoolError(f"Cannot write to {out}: {base} is not a folder.")
            if not os.access(base, os.W_OK | os.X_OK):
                raise PermissionError(errno.EACCES, "Permission denied")
            if not dry_run:
                stack.enter_context(_made_and_locked(out, album))
            destination = Destination(out, album, kind, cache)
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


@contextmanager
def _made_and_locked(out: Path, album: Path | Sequence[Path]) -> Iterator[None]:
    """A new output is as private as the album's folder, and goes again if it stays empty."""
    mode = album.stat().st_mode if isinstance(album, Path) and album.is_dir() else 0o777
    missing = [folder for folder in (out, *out.parents) if not os.path.lexists(folder)]
    out.mkdir(mode & 0o777 | 0o700, parents=True, exist_ok=True)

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
        yield


def _try_writing(destination: Destination, link: bool) -> None:
    probe = destination.partial()
    probe.touch(exist_ok=False)
    probe.unlink()
    if link:
        try:
            probe.symlink_to(MANIFEST_NAME)
            probe.unlink()
        except OSError as error:
            raise AlbumtoolError(
                f"Cannot make links in {destination.path}: {error.strerror}. Leave out --link "
                "(on Windows, links need Developer Mode)."
            ) from error


def refuse_overlap(out: Path, album: Path | Sequence[Path]) -> None:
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
