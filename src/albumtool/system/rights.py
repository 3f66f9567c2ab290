"""Who may read a file that albumtool writes: nobody who may not read its originals."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

# Windows refuses to replace or remove a read-only file.
_ALWAYS = 0o600 if sys.platform == "win32" else 0o400


@dataclass(frozen=True, slots=True)
class Rights:
    mode: int = 0o666
    group: int | None = None  # the group that the mode's group bits are meant for

    @classmethod
    def of(cls, status: os.stat_result) -> "Rights":
        return cls(status.st_mode & 0o666 | _ALWAYS, status.st_gid)

    def __and__(self, other: "Rights") -> "Rights":
        group = other.group if self.group is None else self.group
        return Rights(self.mode & other.mode_for(group), group)

    def excess_of(self, status: os.stat_result) -> int:
        """The bits of a real file's mode that give other users more."""
        is_real = stat.S_ISREG(status.st_mode)
        return is_real and status.st_mode & 0o066 & ~self.mode_for(status.st_gid)

    def mode_for(self, group: int | None) -> int:
        """Another group gets no more than everybody does."""
        if self.group in (None, group):
            return self.mode
        return self.mode & (0o707 | (self.mode & 0o007) << 3)


UNLIMITED = Rights()


def common_rights(paths: Iterable[Path]) -> Rights:
    """For a file that tells of all of `paths`. Its owner may always write it."""
    rights = UNLIMITED
    for path in paths:
        with suppress(OSError):
            rights &= Rights.of(path.stat())
    return Rights(rights.mode | 0o600, rights.group)


@contextmanager
def created(path: Path, rights: Rights = UNLIMITED) -> Iterator[BinaryIO]:
    """A new file that has its rights before its first byte, and is on the disk at the end."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, rights.mode)) as file:
        narrow(path, rights)
        yield file
        file.flush()
        os.fsync(file.fileno())


def narrow(path: Path, rights: Rights) -> None:
    """Take from other users what `rights` does not give them."""
    with suppress(OSError):  # FAT and some shares store no rights
        status = path.lstat()
        if excess := rights.excess_of(status):
            path.chmod(stat.S_IMODE(status.st_mode) & ~excess)
