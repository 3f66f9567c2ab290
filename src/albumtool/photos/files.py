"""Reading a file once, and telling one bad file from a failing disk."""

import errno
import hashlib
import os
import stat
import sys
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.photos.limits import MAX_PHOTO_BYTES
from albumtool.photos.names import is_clutter, is_video
from albumtool.system.paths import file_status


class FileFault(StrEnum):
    """Why one file cannot be opened."""

    VANISHED = "no such file"
    BROKEN_LINK = "a broken link"
    FORBIDDEN = "permission denied"
    NOT_A_FILE = "not a regular file"
    LINK_LOOP = "a link that leads back to itself"
    LONG_NAME = "the name is too long"
    BAD_NAME = "not a valid file name"
    ONLINE_ONLY = "it is online only, and could not be downloaded"


# Every other error is the device's or the system's, and no result should come from half an album.
_FAULTS_OF_ONE_FILE = {
    errno.ENOENT: FileFault.VANISHED,
    errno.ENOTDIR: FileFault.VANISHED,
    errno.EACCES: FileFault.FORBIDDEN,
    errno.EPERM: FileFault.FORBIDDEN,
    errno.EISDIR: FileFault.NOT_A_FILE,
    errno.ELOOP: FileFault.LINK_LOOP,
    errno.ENAMETOOLONG: FileFault.LONG_NAME,
    errno.EILSEQ: FileFault.BAD_NAME,
    errno.EINVAL: FileFault.BAD_NAME,
}
_OFFLINE_OR_RECALLED, _DATALESS = 0x1000 | 0x40000 | 0x400000, 0x40000000
TOO_LARGE = "not enough memory to read it"
_CHANGED = "changed while it was being read"
_WINDOWS_NETWORK_ERRORS = (21, 53, 55, 64, 65, 67)  # Python files these under ENOENT and the like


@dataclass(frozen=True, slots=True)
class PhotoBytes:
    path: Path
    data: bytes = field(repr=False)
    digest: str  # SHA-256, in hex
    stat: os.stat_result


def reason_for(path: Path, error: OSError) -> FileFault:
    """Why one file is skipped. Raises AlbumtoolError if the fault is not the file's own."""
    if is_online_only(path):
        return FileFault.ONLINE_ONLY
    reason = _FAULTS_OF_ONE_FILE.get(error.errno or 0)
    if reason is None or getattr(error, "winerror", None) in _WINDOWS_NETWORK_ERRORS:
        raise AlbumtoolError(
            f"cannot read {path}: {error.strerror or error}. Check the disk or share and run again"
        ) from error
    return reason


def is_online_only(path: Path) -> bool:
    """Whether OneDrive, iCloud Drive or their like would have to download it."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return False
    windows, mac = (getattr(status, name, 0) for name in ("st_file_attributes", "st_flags"))
    return bool(windows & _OFFLINE_OR_RECALLED or mac & _DATALESS)


def stat_photo(path: Path) -> os.stat_result:
    """A video is never held in memory, so it may be of any size."""
    return _stat(path, sys.maxsize if is_video(path.name) else MAX_PHOTO_BYTES)


def hash_video(path: Path) -> tuple[str, os.stat_result]:
    before = stat_photo(path)
    try:
        with path.open("rb", buffering=0) as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _failed_read(path, error) from error
    if _version(stat_photo(path)) != _version(before):
        raise PhotoError(_CHANGED)
    return digest, before


def read_photo(path: Path) -> PhotoBytes:
    data, status = read_file(path, MAX_PHOTO_BYTES)
    return PhotoBytes(path, data, hashlib.sha256(data).hexdigest(), status)


def read_file(path: Path, limit: int) -> tuple[bytes, os.stat_result]:
    """The content of a regular file that held still while it was read."""
    before = _stat(path, limit)  # before opening, which would wait for ever on a pipe
    try:
        with open(path, "rb") as file:
            data = file.read(before.st_size)
    except OSError as error:
        raise _failed_read(path, error) from error
    except MemoryError as error:
        raise PhotoError(TOO_LARGE) from error
    if len(data) != before.st_size or _version(_stat(path, limit)) != _version(before):
        raise PhotoError(_CHANGED)
    return data, before


def _failed_read(path: Path, error: OSError) -> PhotoError:
    """On Windows a share that drops fails `open` and `read` with a bare ENOENT or EINVAL."""
    _stat(path, sys.maxsize)  # which does name the network's fault
    if error.errno == errno.EINVAL:  # and the name was valid a moment ago
        error = OSError(errno.EIO, os.strerror(errno.EIO))
    return PhotoError(reason_for(path, error))


def _version(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def _stat(path: Path, limit: int) -> os.stat_result:
    try:
        status = file_status(path)
    except OSError as error:
        raise PhotoError(reason_for(path, error)) from error
    if not stat.S_ISREG(status.st_mode):
        raise PhotoError(FileFault.NOT_A_FILE)
    if status.st_size > limit:
        size = -(-status.st_size >> 20)
        raise PhotoError(f"too large: {size:,} MiB is over the limit of {limit >> 20:,} MiB")
    return status


def names_in(folder: Path) -> list[str]:
    """Less the clutter. A folder that is missing or may not be listed holds nothing."""
    try:
        return sorted(name for name in os.listdir(folder) if not is_clutter(name))
    except OSError as error:
        reason_for(folder, error)
        return []
