"""Which folders have changed, by one look at each file's status."""

import hashlib
import os
import stat
import time
from array import array
from collections.abc import Callable, Iterable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from albumtool.indexing.cache import LONGEST_TICK_NS, is_settled
from albumtool.photos import names
from albumtool.system.paths import file_status
from albumtool.system.trees import is_plain_folder, walk

LEAST_FILES = 3000  # fewer are worked out in a third of a second
_64_BITS = 2**64 - 1  # ReFS has longer file numbers
_REWRITTEN_BY_BROWSING = frozenset({".DS_Store", "Thumbs.db", ".directory"})


class State(NamedTuple):
    digest: str
    is_sure: bool = True  # false if a change could leave the digest as it is


class _Folder(NamedTuple):
    state: State  # of its own files, and the names of the folders in it
    inner: tuple[str, ...] = ()
    has_links: bool = False


class Survey:
    """Looks at each folder once. Start it before any is read, as it doubts later changes."""

    def __init__(self) -> None:
        self._started = time.time_ns()
        self._folders: dict[str, _Folder] = {}

    def of_folders(self, folders: Iterable[str | Path]) -> State:
        return combined(self._folder(os.fspath(folder)).state for folder in folders)

    def of_tree(self, root: Path, passed_over: Callable[[str], bool] = names.is_clutter) -> State:
        """Not sure of one with links, as the folders that those lead to can change unseen."""
        states, waiting = [], [os.fspath(root)]
        while waiting:
            state, inner, has_links = self._folder(folder := waiting.pop())
            states.append(State(state.digest, state.is_sure and not has_links))
            waiting += (os.path.join(folder, name) for name in inner if not passed_over(name))
        return combined(states)

    def _folder(self, folder: str) -> _Folder:
        if folder not in self._folders:
            self._folders[folder] = _looked_at(folder, self._started)
        return self._folders[folder]


def survey_if_large(top: Path) -> Survey | None:
    survey = Survey()
    counts = accumulate(len(folder.others) for folder in walk(top, names.is_clutter))
    if not any(count >= LEAST_FILES for count in counts):
        return None
    survey.of_tree(top)
    return survey


def state_of(text: str) -> State:
    return State(hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest())


def combined(states: Iterable[State]) -> State:
    every = [*states]
    digest = state_of("".join(each.digest for each in every)).digest
    return State(digest, all(each.is_sure for each in every))


def _looked_at(folder: str, since: int) -> _Folder:
    try:
        listed = sorted(set(os.listdir(folder)) - _REWRITTEN_BY_BROWSING)
        recent = [os.stat(folder)]
    except OSError as error:
        return _Folder(state_of(f"{folder} {error.errno}"))
    inner, numbers, has_links, is_sure = [], array("Q"), False, True
    prefix, lately = os.path.join(folder, ""), since - LONGEST_TICK_NS
    for name in listed:
        try:
            status = file_status(prefix + name, follow_links=False)
            if not stat.S_ISREG(status.st_mode):
                if is_plain_folder(status):
                    inner.append(name)
                    continue
                has_links, status = True, file_status(prefix + name)
            changed, written = status.st_ctime_ns, status.st_mtime_ns
            numbers.extend((status.st_size, status.st_ino & _64_BITS, abs(written), changed))
            if changed >= lately or written >= lately:
                recent.append(status)
        except (OSError, OverflowError):
            is_sure = False
    is_sure = is_sure and all(_has_held_still(status, since) for status in recent)
    content = os.fsencode("\0".join((folder, *listed, "", *inner))) + numbers.tobytes()
    return _Folder(State(hashlib.sha256(content).hexdigest(), is_sure), tuple(inner), has_links)


def _has_held_still(status: os.stat_result, since: int) -> bool:
    """A time in the future is a wrong clock's."""
    now = time.time_ns()
    has_changed = any(since <= each <= now for each in (status.st_mtime_ns, status.st_ctime_ns))
    return not has_changed and is_settled(status, since) and is_settled(status, now)
