"""The SQLite cache: which content a path holds, and what was computed from that content."""

import os
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Self

from albumtool.progress import SILENT, Progress
from albumtool.system.storage import cache_folder

FORMAT_VERSION = 1
FILE_NAME = "features.sqlite"
# The user may name any folder as the cache, so only these are albumtool's.
OWN_FILES = (FILE_NAME, f"{FILE_NAME}-journal")
SNAPSHOTS = "albumtool-snapshot-*.npz"
ORIGINS = "origins/1"  # the kind of value that says where a summary folder's originals are
LONGEST_TICK_NS = 2_000_000_000  # FAT's
LOCK_WAIT_SECONDS = 30.0
FLUSH_SECONDS = 1.0  # at most this much work is lost to a kill
_KEYS_PER_QUERY, _ROWS_PER_QUERY = 500, 2000
_ROWS_PER_LOOKUP = 7  # so many rows are read in order in the time that finding a digest takes

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS files (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS features (
    digest TEXT NOT NULL, kind TEXT NOT NULL, checksum INTEGER NOT NULL, value BLOB NOT NULL,
    PRIMARY KEY (digest, kind)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


def cache_file() -> Path:
    return cache_folder() / FILE_NAME


def stamp_of(stat: os.stat_result) -> str:
    """Changes when the file does: ctime and the inode catch an editor that restores mtime."""
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def is_settled(stat: os.stat_result, read_at_ns: int) -> bool:
    """Whether a later edit is sure to get a later time, given the file system's clock tick."""
    changed = max(stat.st_mtime_ns, stat.st_ctime_ns)
    tick_ns = LONGEST_TICK_NS if changed % 10_000_000 == 0 else 20_000_000
    return abs(read_at_ns - changed) > tick_ns


def connect(file: Path, wait: float = LOCK_WAIT_SECONDS) -> sqlite3.Connection:
    _keep_private(file)
    # The default journal, unlike WAL, also works in a home folder on a network share.
    database = sqlite3.connect(file, timeout=wait, check_same_thread=False)
    try:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise sqlite3.NotSupportedError("a newer albumtool wrote it")
        database.execute("PRAGMA synchronous = NORMAL")
        if version == 0:
            database.executescript(_SCHEMA)
    except BaseException:
        database.close()
        raise
    return database


def _keep_private(file: Path) -> None:
    """The cache holds paths and positions. SQLite gives its journal the file's own rights."""
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    # Only if new: closing a descriptor would drop the locks that this process has on the file.
    with suppress(FileExistsError):
        file.touch(0o600, exist_ok=False)
    names = {name for name in os.listdir(file.parent) if not fnmatch(name, SNAPSHOTS)}
    own = [file.with_name(name) for name in names.intersection(OWN_FILES)]
    for path in [*own, file.parent] if len(own) == len(names) else own:
        with suppress(FileNotFoundError, PermissionError):  # a finished journal; FAT has no rights
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)


class Cache:
    """Thread-safe, and never fails: a fault costs one warning, and lookups miss while it lasts."""

    def __init__(self, enabled: bool = True, progress: Progress = SILENT) -> None:
        self._file = cache_file()
        self._progress = progress
        self._lock = threading.RLock()
        self._database: sqlite3.Connection | None = None
        self._opened_inode: int | None = None
        self.is_enabled = self._readable = self._writable = enabled
        self._may_restart = True
        self._wait = LOCK_WAIT_SECONDS
        self._warned_of_lock = False
        self._new_files: list[tuple[bytes, str, str]] = []
        self._new_features: list[tuple[str, str, int, bytes]] = []
        self._flushed_at = time.monotonic()
        with self._surviving():
            self._connection()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self.flush()
            self._close()
            self._readable = self._writable = False

    def digests(self, stamps: Mapping[Path, str]) -> dict[Path, str]:
        """The content of those files that are unchanged since they were remembered."""
        paths = {_path_key(path): path for path in stamps}
        rows = self._select("SELECT path, stamp, digest FROM files WHERE path IN ({})", [*paths])
        return {
            paths[key]: digest
            for key, stamp, digest in rows
            if key in paths and stamps[paths[key]] == stamp
        }

    def paths(self, digest: str) -> list[Path]:
        """Where this content has been seen. Reads the whole table."""
        rows = self._select("SELECT path FROM files WHERE digest IN ({})", [digest])
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def get(self, kind: str, digests: Sequence[str]) -> dict[str, bytes]:
        return self.get_each([kind], digests)[kind]

    def get_each(self, kinds: Sequence[str], digests: Sequence[str]) -> dict[str, dict[str, bytes]]:
        """Faster than one kind at a time, as a photo's values lie side by side in the file."""
        found: dict[str, dict[str, bytes]] = {kind: {} for kind in kinds}
        wanted = {digest.encode(): digest for digest in digests}
        for key, kind, checksum, value in self._features(kinds, digests):
            digest = wanted.get(key)
            if digest and isinstance(value, bytes) and checksum == _checksum(digest, kind, value):
                found[kind][digest] = value
        return found

    def remember(self, path: Path, stamp: str, digest: str) -> None:
        with self._lock:
            self._new_files.append((_path_key(path), stamp, digest))
            self._flush_if_due()

    def put(self, kind: str, digest: str, value: bytes) -> None:
        with self._lock:
            self._new_features.append((digest, kind, _checksum(digest, kind, value), value))
            self._flush_if_due()

    def flush(self) -> None:
        """Store what is new, waiting for another run's lock if need be."""
        with self._lock:
            self._set_wait(LOCK_WAIT_SECONDS)
            self.store()

    def _flush_if_due(self) -> None:
        if time.monotonic() - self._flushed_at > FLUSH_SECONDS:
            self.store()

    def store(self) -> None:
        """Rows that meet a lock stay in memory for the next try."""
        for _ in range(2):  # the second time into a file that took the place of the first
            with self._lock, self._surviving(writing=True):
                files, features = self._new_files, self._new_features
                if self._writable and (files or features) and (database := self._connection()):
                    with database:
                        database.executemany("REPLACE INTO files VALUES (?, ?, ?)", files)
                        database.executemany("REPLACE INTO features VALUES (?, ?, ?, ?)", features)
                    self._set_wait(LOCK_WAIT_SECONDS)
                self._new_files, self._new_features = [], []
        self._flushed_at = time.monotonic()

    def _features(self, kinds: Sequence[str], digests: Sequence[str]) -> Iterator[Any]:
        """Their rows, and maybe others. Digests come as bytes, since a damaged one is no text."""
        query = "SELECT CAST(digest AS BLOB), kind, checksum, value FROM features WHERE "
        # The plus sign makes SQLite search its index once for a digest, not once for each kind.
        query += f"+kind IN ({_marks(kinds)}) AND "
        is_many = len(digests) > _KEYS_PER_QUERY
        last = self._rows("SELECT rowid FROM features ORDER BY 1 DESC LIMIT 1") if is_many else []
        if not last or last[0][0] > _ROWS_PER_LOOKUP * len(digests):
            return self._select(query + "digest IN ({})", digests, *kinds)
        # In steps, as a query keeps other runs from writing. What they replace moves to the end.
        query += "rowid > ? AND rowid <= ?"
        edges = [*range(0, last[0][0], _ROWS_PER_QUERY), sys.maxsize]
        return chain.from_iterable(self._rows(query, *kinds, *step) for step in pairwise(edges))

    def _select(self, query: str, keys: Sequence[Any], *first: str) -> Iterator[Any]:
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            chunk = keys[start : start + _KEYS_PER_QUERY]
            yield from self._rows(query.format(_marks(chunk)), *first, *chunk)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._surviving():
            if database := self._connection():
                return database.execute(query, values).fetchall()
        return []

    def _connection(self) -> sqlite3.Connection | None:
        if self._readable and self._database is None:
            self._opened_inode = self._inode()
            self._database = connect(self._file, self._wait)
            self._opened_inode = self._inode()
        return self._database

    def _inode(self) -> int | None:
        try:
            return self._file.stat().st_ino
        except OSError:
            return None

    def _set_wait(self, seconds: float) -> None:
        self._wait = seconds
        if self._database:
            self._database.execute(f"PRAGMA busy_timeout = {round(1000 * seconds)}")

    def _close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    @contextmanager
    def _surviving(self, writing: bool = False) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                if not self._warned_of_lock:
                    self._progress.warn(f"the cache {self._file} is locked; will try again")
                self._warned_of_lock = True
                self._set_wait(0)  # or every photo would wait in turn
            elif self._opened_inode not in (None, self._inode()):
                self._close()  # another run started it anew: the fault is the old file's
            elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) and self._may_restart:
                self._progress.warn(f"the cache {self._file} is damaged ({error}); starting anew")
                self._may_restart = False
                self._close()
                with suppress(OSError):
                    self._file.unlink()
            elif writing:
                self._progress.warn(f"cannot write the cache {self._file} ({error}); going on")
                self._writable = False
            else:
                self._progress.warn(
                    f"cannot use the cache {self._file} ({error}); going on. "
                    "If this lasts, `albumtool cache clear` empties it"
                )
                self._close()
                self._readable = self._writable = False


def _marks(values: Sequence[object]) -> str:
    return ",".join("?" * len(values))


def _path_key(path: Path) -> bytes:
    return os.fsencode(os.path.abspath(path))


def _checksum(digest: str, kind: str, value: bytes) -> int:
    """SQLite does not notice a flipped bit inside a value."""
    return zlib.crc32(value, zlib.crc32(f"{digest} {kind}".encode()))
