"""Walking a tree of folders. Without recursion, so no depth is too great."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from albumtool.system.paths import real_path


@dataclass
class Folder:
    path: Path
    real: str
    subfolders: list[os.DirEntry[str]] = field(default_factory=list)  # take one out to skip it
    others: list[os.DirEntry[str]] = field(default_factory=list)  # files, and links to anything
    passed_over: list[str] = field(default_factory=list)
    error: OSError | None = None  # why it could not be listed


def walk(
    root: Path, passed_over: Callable[[str], bool], walked: set[str] | None = None
) -> Iterator[Folder]:
    """Each folder before those in it, by name. `walked` holds real paths, to be entered once."""
    walked = set() if walked is None else walked
    waiting = [Folder(root, real_path(root))]
    while waiting:
        if (folder := waiting.pop()).real not in walked:
            walked.add(folder.real)
            yield _listed(folder, passed_over)
            waiting += (_inside(folder, entry.name) for entry in reversed(folder.subfolders))


def _inside(parent: Folder, name: str) -> Folder:
    path = parent.path / name
    # A junction passes for a folder, and may lead anywhere.
    return Folder(path, real_path(path) if os.name == "nt" else os.path.join(parent.real, name))


def _listed(folder: Folder, passed_over: Callable[[str], bool]) -> Folder:
    try:
        with os.scandir(folder.path) as entries:
            listed = sorted(entries, key=attrgetter("name"))
    except OSError as error:
        folder.error, listed = error, []
    for entry in listed:
        if passed_over(entry.name):
            folder.passed_over.append(entry.name)
        else:
            (folder.subfolders if _is_folder(entry) else folder.others).append(entry)
    return folder


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir(follow_symlinks=False)
    except OSError:
        return False  # whoever looks at it next meets the same fault, and names it


def is_plain_folder(status: os.stat_result) -> bool:
    junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003  # Windows' other folder link
    return stat.S_ISDIR(status.st_mode) and not junction
