"""Paths and their status: what they need on Windows, and for a large library."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateFileW.restype = wintypes.HANDLE
    _READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _BASIC_INFO = 0x80, 7, 3, 0
    _TICKS_TO_1970 = 116_444_736 * 10**9
    _FIRST_LONG_PATH_BUILD, _FLAGS_OFFSET, _LONG_PATH_AWARE = 15063, 3, 0x80

    def _with_change_time(path: str, status: os.stat_result) -> os.stat_result:
        """Python gives the creation time as `st_ctime`. NTFS has a change time too; FAT has not."""
        basic = (ctypes.c_int64 * 5)()  # the times of creation, access, writing and change; flags
        opened = _kernel.CreateFileW(
            path, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, 0, None
        )
        file = wintypes.HANDLE(opened)  # if it is not valid, both calls do nothing
        _kernel.GetFileInformationByHandleEx(file, _BASIC_INFO, basic, ctypes.sizeof(basic))
        _kernel.CloseHandle(file)
        if not basic[3]:
            return status
        named = {name: getattr(status, name) for name in ("st_atime_ns", "st_mtime_ns")}
        return os.stat_result(status, named | {"st_ctime_ns": (basic[3] - _TICKS_TO_1970) * 100})


def allow_long_paths() -> None:
    """Past 260 characters. Sets the flag in this process that an administrator's setting would.

    Microsoft does not document it, but every Go program relies on it. The documented way, a prefix
    on each path, would have to be kept out of all that is printed or stored.
    """
    if sys.platform == "win32" and sys.getwindowsversion().build >= _FIRST_LONG_PATH_BUILD:
        process_block = ctypes.WinDLL("ntdll").RtlGetCurrentPeb
        process_block.restype = ctypes.POINTER(ctypes.c_ubyte)
        process_block()[_FLAGS_OFFSET] |= _LONG_PATH_AWARE


def file_status(path: str | os.PathLike[str], follow_links: bool = True) -> os.stat_result:
    """With a `st_ctime_ns` that any edit moves, even one that restores the modification time."""
    status = os.stat(path, follow_symlinks=follow_links)
    if sys.platform == "win32" and stat.S_ISREG(status.st_mode):
        return _with_change_time(os.fspath(path), status)
    return status


def folder_of(file: Path) -> str:
    """Its path up to its name, or ".". For a whole library, `os.path.dirname` takes too long."""
    return str(file).removesuffix(file.name) or "."


def real_path(path: str | os.PathLike[str]) -> str:
    """`os.path.realpath` as far as it works: it fails on some of Windows' virtual drives."""
    try:
        return os.path.realpath(path)
    except OSError:
        folder, name = os.path.split(os.path.abspath(path))
        return os.path.join(real_path(folder), name) if name else folder


def link_target(path: Path) -> str | None:
    try:
        target = os.readlink(path)
    except OSError:
        return None
    # Windows gives \\?\C:\photo and \\?\UNC\server\share\photo.
    return target.replace("\\\\?\\UNC\\", "\\\\", 1).removeprefix("\\\\?\\")


def real_prefix(folder: str | os.PathLike[str]) -> str:
    """How the real paths in `folder` begin."""
    return os.path.join(real_path(folder), "")


def total_size(paths: Iterable[Path]) -> int:
    """Of those that are there."""
    total = 0
    for path in paths:
        with suppress(OSError):
            total += path.stat().st_size
    return total


def common_folder(files: Iterable[str | os.PathLike[str]]) -> Path:
    """The absolute folder that holds them all or, on Windows, those of the first drive."""
    folders = sorted({os.path.abspath(os.path.dirname(file)) for file in files} or {"/"})
    return Path(os.path.commonpath([f for f in folders if f[:2] == folders[0][:2] or f[0] == "/"]))
