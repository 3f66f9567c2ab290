"""Where albumtool keeps its own files, and how it writes any file."""

import errno
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from albumtool.system.rights import UNLIMITED, Rights, created

PARTIAL_PREFIX = ".albumtool-partial-"


def cache_folder() -> Path:
    chosen = os.environ.get("ALBUMTOOL_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("albumtool", False)


def data_folder() -> Path:
    """For what the user made, which clearing the cache must not remove."""
    chosen = os.environ.get("ALBUMTOOL_DATA_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("albumtool", False)


def shipped(name: str) -> Path:
    """A file of `models/`, which is inside the package in a wheel and beside `src/` in a clone."""
    package = Path(__file__).parents[1]
    in_wheel = package / "models"
    return (in_wheel if in_wheel.is_dir() else package.parents[1] / "models") / name


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """A fresh name to write to, which becomes `target` only if the block finishes."""
    partial = target.with_name(PARTIAL_PREFIX + secrets.token_hex(8))
    try:
        yield partial
        os.replace(partial, target)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_atomically(target: Path, content: bytes, rights: Rights = UNLIMITED) -> None:
    with atomic_path(target) as partial, created(partial, rights) as file:
        file.write(content)


def sync_folder(folder: Path) -> None:
    """Puts its names on the disk: until then a power cut can undo a rename. NTFS needs no help."""
    if sys.platform != "win32":
        with suppress(PermissionError):  # it may be entered, but not read
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                sync(descriptor)
            finally:
                os.close(descriptor)


def sync(descriptor: int) -> None:
    """As far as the file system can. On macOS, fsync alone leaves it all in the drive's cache."""
    if sys.platform != "win32":
        import fcntl

        with _if_supported():
            os.fsync(descriptor)
        with _if_supported():
            if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
                fcntl.fcntl(descriptor, full_sync)


def bypass_memory(descriptor: int) -> None:
    """Has the file read from the disk itself, where the system allows that."""
    if sys.platform != "win32":
        import fcntl

        with _if_supported():
            os.fsync(descriptor)  # pages that are yet to be written would not be dropped
        with _if_supported():
            if hasattr(os, "posix_fadvise"):
                os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
            elif no_cache := getattr(fcntl, "F_NOCACHE", None):
                fcntl.fcntl(descriptor, no_cache, 1)


@contextmanager
def _if_supported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        refusals = errno.EINVAL, errno.ENOTSUP, errno.ENOSYS, errno.ENOTTY, errno.EBADF, errno.EROFS
        if error.errno not in refusals:
            raise
