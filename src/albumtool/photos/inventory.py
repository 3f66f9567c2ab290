"""Every file in a folder, photo or not. It is what a claim about copies is checked against."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from albumtool.paths import real_path
from albumtool.photos import names
from albumtool.photos.files import FileFault, reason_for
from albumtool.photos.photo import Omission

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
    outside = os.path.join(real_path(apart), "") if apart else None
    walked: set[str] = set()
    waiting, links = [(path, True) for path in reversed(roots)], list[Path]()
    while waiting or links:
        # Links come last, so that a folder is listed under its own name.
        path, follow = waiting.pop() if waiting else (links.pop(), True)
        try:
            status = os.stat(path, follow_symlinks=follow)
            if stat.S_ISLNK(status.st_mode):
                links += [path] if follow_links else []
            elif stat.S_ISREG(status.st_mode):
                if not (follow and outside and real_path(path).startswith(outside)):
                    found.files.append(Entry(path, status.st_size, status.st_mtime_ns))
            elif stat.S_ISDIR(status.st_mode) and (
                follow_links or follow or is_plain_folder(status)
            ):
                real = os.path.join(real_path(path), "")
                if real in walked or (outside and real.startswith(outside)):
                    continue
                if apart and os.path.exists(apart) and apart.samefile(path):  # by another mount
                    continue
                if path not in top and leads_up(path, top):
                    found.upward_links.append(path)
                    continue
                walked.add(real)
                waiting += ((path / n, False) for n in os.listdir(path) if not passed_over(n))
        except ValueError:
            found.unreadable.append(Omission(path, FileFault.BAD_NAME))
        except OSError as error:
            reason = reason_for(path, error)
            broken = reason is FileFault.VANISHED and os.path.islink(path)
            found.unreadable.append(Omission(path, FileFault.BROKEN_LINK if broken else reason))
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


def is_plain_folder(status: os.stat_result) -> bool:
    junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003  # Windows' other folder link
    return stat.S_ISDIR(status.st_mode) and not junction
