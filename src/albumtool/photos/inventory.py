"""Every file in a folder, photo or not. It is what a claim about copies is checked against."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from albumtool.photos import names
from albumtool.photos.files import FileFault, reason_for
from albumtool.photos.photo import Omission
from albumtool.system.paths import real_path, real_prefix
from albumtool.system.trees import Folder, is_plain_folder, walk

LEADS_UP = "a link to a folder above, which is not followed"


class Entry(NamedTuple):
    path: Path
    size: int
    mtime_ns: int


@dataclass
class Inventory:
    files: list[Entry] = field(default_factory=list)
    unreadable: list[Omission] = field(default_factory=list)  # files, folders and broken links
    upward_links: list[Path] = field(default_factory=list)

    def add(self, path: Path, status: os.stat_result) -> None:
        if stat.S_ISREG(status.st_mode):
            self.files.append(Entry(path, status.st_size, status.st_mtime_ns))

    def add_folder(self, folder: Folder, follow_links: bool) -> list[Path]:
        """Its own files. Returns the links to follow."""
        if folder.error:
            self.unreadable.append(Omission(folder.path, reason_for(folder.path, folder.error)))
        if not follow_links:
            folder.subfolders = [
                entry
                for entry in folder.subfolders
                if (status := self.status_of(folder.path / entry.name)) and is_plain_folder(status)
            ]
        links = []
        for path in (folder.path / entry.name for entry in folder.others):
            if status := self.status_of(path):
                self.add(path, status)
                links += [path] if follow_links and stat.S_ISLNK(status.st_mode) else []
        return links

    def status_of(self, path: Path, follow: bool = False) -> os.stat_result | None:
        try:
            return os.stat(path, follow_symlinks=follow)
        except ValueError:
            self.unreadable.append(Omission(path, FileFault.BAD_NAME))
        except OSError as error:
            reason = reason_for(path, error)
            broken = reason is FileFault.VANISHED and os.path.islink(path)
            self.unreadable.append(Omission(path, FileFault.BROKEN_LINK if broken else reason))
        return None


def every_file(
    source: Path | Sequence[Path],
    *,
    follow_links: bool = True,
    apart: Path | None = None,
    passed_over: Callable[[str], bool] = names.is_litter,
) -> Inventory:
    """The files under a folder, or under a list of paths, less all that lies in `apart`."""
    found = Inventory()
    roots = [source] if isinstance(source, Path) else [*without_parts(source, passed_over)]
    top = roots if isinstance(source, Path) else []
    outside = real_prefix(apart) if apart else None
    walked: set[str] = set()
    waiting, links = roots[::-1], list[Path]()

    def is_apart(path: Path, real: str) -> bool:
        if not (apart and outside):
            return False
        with suppress(OSError):
            if apart.samefile(path):  # by another mount
                return True
        return os.path.join(real, "").startswith(outside)

    while waiting or links:
        path = (waiting or links).pop()  # links last, so that a folder is listed under its own name
        status = found.status_of(path, follow=True)
        if status is None or (real := real_path(path)) in walked or is_apart(path, real):
            continue
        if not stat.S_ISDIR(status.st_mode):
            found.add(path, status)
        elif path not in top and leads_up(path, top):
            found.upward_links.append(path)
        else:
            for folder in walk(path, passed_over, walked):
                if is_apart(folder.path, folder.real):
                    folder.subfolders.clear()
                else:
                    links += found.add_folder(folder, follow_links)
    return found


def without_parts(paths: Sequence[Path], passed_over: Callable[[str], bool]) -> Iterator[Path]:
    """`find` lists clutter too. What all paths share is the album's own place, hidden or not."""
    levels = zip(*(path.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    for path in dict.fromkeys(paths):
        below = (part for part in path.parts[shared:] if part != "..")
        if not path.name.startswith("._") and not any(map(passed_over, below)):
            yield path


def leads_up(link: Path, roots: Sequence[Path]) -> bool:
    """Whether following a link to a folder would take in what lies around it or its album."""
    if not os.path.islink(link):
        return False
    target = real_path(link)
    return any(Path(real_path(p)).is_relative_to(target) for p in (link.parent, *roots))
