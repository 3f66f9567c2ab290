"""The only code that moves an original: into `Set aside`, and back. It deletes and replaces none.

A batch's journal is on the disk before its first move, and lists them all. Each move is one rename,
so after a kill every file is at one of its two places, and an undo can see which.
"""

import errno
import itertools
import json
import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.output.folders.locking import locked
from albumtool.photos.photo import Omission
from albumtool.photos.set_aside import SET_ASIDE
from albumtool.results import Move
from albumtool.system.paths import real_path
from albumtool.system.rights import Rights
from albumtool.system.storage import PARTIAL_PREFIX, sync_folder, write_atomically
from albumtool.system.trees import is_plain_folder

VERSION = 1
_JOURNAL = ".albumtool-clean-"


def top_of(path: Path, tops: Sequence[Path]) -> Path | None:
    """The folder that holds it, with no link on the way."""
    for top in (
        top for top in tops if path.is_relative_to(top) and ".." not in path.parts[len(top.parts) :]
    ):
        if Path(real_path(path)) == Path(real_path(top), path.relative_to(top)):
            return top
    return None


@contextmanager
def holding(tops: Sequence[Path]) -> Iterator[None]:
    """Two runs at once might each move the file that the other keeps."""
    with ExitStack() as stack:
        for top in {real_path(top): top for top in tops}.values():
            stack.enter_context(locked(top))
        yield


def set_aside(files: Sequence[Path], tops: Sequence[Path]) -> tuple[int, list[Move]]:
    """The batch's number and its moves: all of them, or none. Call it under `holding`."""
    batch = max(time.time_ns(), *(1 + number for number, _ in _journals(tops)), 0)
    by_top: dict[Path, list[Path]] = {}
    for file in files:
        if top := top_of(file, tops):
            by_top.setdefault(top, []).append(file.relative_to(top))
    moves: list[Move] = []
    try:
        days = {top: _free_day(top, names) for top, names in by_top.items()}
        for top, names in by_top.items():
            _make(top / SET_ASIDE, like=top)
            record = {"version": VERSION, "day": days[top], "files": [n.as_posix() for n in names]}
            journal = top / SET_ASIDE / f"{_JOURNAL}{batch}.json"
            write_atomically(journal, json.dumps(record).encode(), Rights(0o600))
            sync_folder(journal.parent)
        for top, names in by_top.items():
            for name in names:
                target = top / SET_ASIDE / days[top] / name
                for folder in reversed(name.parents):
                    _make(top / SET_ASIDE / days[top] / folder, like=top / folder)
                moves.append(_rename(top / name, target))
        _sync(moves)
    except OSError as error:
        left = move_back(tops, batch)[1] if any(n == batch for n, _ in _journals(tops)) else ()
        for top in by_top:
            _remove_if_empty(top / SET_ASIDE)
        state = "`clean --undo` moves the others back" if left else "Nothing was moved"
        raise AlbumtoolError(
            f"cannot set aside {error.filename or 'files'}: {error.strerror}. {state}"
        ) from error
    return batch, moves


def move_back(tops: Sequence[Path], batch: int | None = None) -> tuple[list[Move], list[Omission]]:
    """The last batch, or that one; and the files that cannot go back. Call it under `holding`."""
    journals = _journals(tops)
    if not journals:
        for top in tops:  # a run may have been killed before its journal was whole
            _remove_if_empty(top / SET_ASIDE)
        raise AlbumtoolError(f"nothing is set aside in {' or '.join(map(str, tops))}")
    batch = batch or max(journals)[0]
    moves, stuck = [], []
    for journal in (journal for number, journal in journals if number == batch):
        top, (day, names), is_done = journal.parent.parent, _read(journal), True
        for name in names:
            source, target = day / name, top / name
            if not os.path.lexists(source):
                stuck += (
                    [] if os.path.lexists(target) else [Omission(source, "it is no longer there")]
                )
                continue
            try:
                for folder in reversed(name.parents[:-1]):
                    _make(top / folder, like=day / folder)
                moves.append(_rename(source, target))
            except OSError as error:
                stuck.append(Omission(source, f"cannot move it back to {target}: {error.strerror}"))
                is_done = False
        _sync(moves)
        for folder in sorted({each for name in names for each in name.parents}, reverse=True):
            _remove_if_empty(day / folder)
        if is_done:
            journal.unlink()
            _remove_if_empty(journal.parent)
    return moves, stuck


def _free_day(top: Path, names: Sequence[Path]) -> str:
    """Today's folder, or another if that has one of the names. Checks that all can move there."""
    aside = top / SET_ASIDE
    device = (aside if os.path.lexists(aside) else top).stat().st_dev
    for name in names:
        if (top / name).parent.stat().st_dev != device:
            cause = f"it is on another disk than {aside}; clean its own folder instead"
            raise OSError(errno.EXDEV, cause, str(top / name))
    days = (f"{date.today()}{f' ({n})' if n > 1 else ''}" for n in itertools.count(1))
    taken = {
        (day.name, name)
        for _, each in _journals([top])
        for day, own in [_read(each)]
        for name in own
    }
    return next(
        day
        for day in days
        if not any((day, name) in taken or os.path.lexists(aside / day / name) for name in names)
    )


def _make(folder: Path, like: Path) -> None:
    """No more open to others than the folder that it stands for."""
    if not os.path.lexists(folder):
        folder.mkdir(stat.S_IMODE(like.stat().st_mode) | 0o700)
    elif not is_plain_folder(folder.lstat()):
        raise OSError(errno.ENOTDIR, f"{folder} is a link or a file", str(folder))


def _rename(source: Path, target: Path) -> Move:
    if os.path.lexists(target):
        raise OSError(errno.EEXIST, "another file has that name now", str(target))
    os.rename(source, target)
    return Move(source, target)


def _sync(moves: Sequence[Move]) -> None:
    for folder in {path.parent for move in moves for path in (move.source, move.target)}:
        with suppress(FileNotFoundError):
            sync_folder(folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        for unfinished in folder.glob(f"{PARTIAL_PREFIX}*") if folder.name == SET_ASIDE else ():
            unfinished.unlink()  # a journal that a killed run was writing
        folder.rmdir()


def _journals(tops: Sequence[Path]) -> list[tuple[int, Path]]:
    found = {file for top in tops for file in (top / SET_ASIDE).glob(f"{_JOURNAL}*.json")}
    numbered = ((file.stem.removeprefix(_JOURNAL), file) for file in found)
    return [(int(number), file) for number, file in numbered if number.isdecimal()]


def _read(journal: Path) -> tuple[Path, list[Path]]:
    try:
        record = json.loads(journal.read_bytes())
        if record["version"] > VERSION:
            raise AlbumtoolError(f"{journal} is from a newer albumtool; upgrade to use it")
        day, *names = map(Path, (record["day"], *record["files"]))
        if any(each.anchor or ".." in each.parts or not each.parts for each in (day, *names)):
            raise ValueError
    except (ValueError, KeyError, TypeError, RecursionError):
        raise AlbumtoolError(
            f"{journal} is damaged; move the files of its day back yourself, and delete it"
        ) from None
    return journal.parent / day, names
