"""Whether anything in a tree of folders has changed, by one look at each file's status."""

import hashlib
import os
import stat
import time
from array import array
from collections.abc import Callable, Iterable
from pathlib import Path

from albumtool.system.paths import file_status
from albumtool.system.trees import is_plain_folder

_64_BITS = 2**64 - 1  # ReFS has longer file numbers
_TICK_NS = 2_100_000_000  # FAT's: within it, a file can change and keep its times


class Survey:
    def __init__(self) -> None:
        self.files = 0
        self.is_sure = True  # false if a change could go unnoticed
        self._hash = hashlib.sha256()
        self._started = time.time_ns()

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def add_facts(self, *facts: object) -> None:
        self._hash.update(ascii(facts).encode())

    def add_tree(self, root: Path, passed_over: Callable[[str], bool]) -> None:
        waiting = [os.fspath(root)]
        while waiting:
            inner = self._add_folder(folder := waiting.pop())
            waiting += (os.path.join(folder, name) for name in inner if not passed_over(name))

    def add_folders(self, folders: Iterable[Path]) -> None:
        """Each one's own files, and the names of the folders in it."""
        for folder in folders:
            self._add_folder(os.fspath(folder), follow_links=True)

    def _add_folder(self, folder: str, follow_links: bool = False) -> list[str]:
        """Returns the folders in it."""
        inner, numbers, prefix = [], array("Q"), os.path.join(folder, "")
        try:
            names = sorted(os.listdir(folder))
        except OSError as error:
            self.add_facts(folder, error.errno)
            return []
        early, late = self._started - _TICK_NS, time.time_ns() + _TICK_NS
        try:
            for name in names:
                status = file_status(prefix + name, follow_links)
                if stat.S_ISREG(status.st_mode):
                    times = abs(status.st_mtime_ns), status.st_ctime_ns
                    numbers.extend((status.st_size, status.st_ino & _64_BITS, *times))
                    if early < times[0] < late or early < times[1] < late:
                        self.is_sure = False
                elif is_plain_folder(status):
                    inner.append(name)
                elif not follow_links:  # what a link leads to can change unseen
                    self.is_sure = False
        except (OSError, OverflowError):
            self.is_sure = False
        self.files += len(numbers) // 4
        self._hash.update(os.fsencode("\0".join((folder, *names, "", *inner))) + numbers.tobytes())
        return inner
