"""The SQLite cache: which content a path holds, and what was computed from that content."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from albumtool.progress import SILENT, Progress
from albumtool.storage import cache_folder

FORMAT_VERSION = 1
FILE_NAME = "features.sqlite"
LOCK_WAIT_SECONDS = 30
FLUSH_SECONDS = 1.0  # at most this much work is lost to a kill
_KEYS_PER_QUERY = 500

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
    tick_ns = 2_000_000_000 if changed % 10_000_000 == 0 else 20_000_000  # FAT counts in 2 s
    return abs(read_at_ns - changed) > tick_ns


def connect(file: Path) -> sqlite3.Connection:
    # The default journal, unlike WAL, also works in a home folder on a network share.
    database = sqlite3.connect(file, timeout=LOCK_WAIT_SECONDS, check_same_thread=False)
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


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Cache:
    """Thread-safe, and never fails: a fault costs one warning, and then lookups miss."""

    def __init__(self, enabled: bool = True, progress: Progress = SILENT) -> None:
        self._file = cache_file()
        self._progress = progress
        self._lock = threading.RLock()
        self._database: sqlite3.Connection | None = None
        self._writable = enabled
        self._may_restart = True
        self._new_files: list[tuple[bytes, str, str]] = []
        self._new_features: list[tuple[str, str, int, bytes]] = []
        self._flushed_at = time.monotonic()
        if enabled:
            self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()
        with self._lock:
            self._close()

    def digests(self, stamps: Mapping[Path, str]) -> dict[Path, str]:
        """The content of those files that are unchanged since they were remembered."""
        paths = {_path_key(path): path for path in stamps}
        rows = self._select("SELECT path, stamp, digest FROM files WHERE path IN ({})", [*paths])
        return {
            paths[key]: digest
            for key, stamp, digest in rows
            if key in paths and stamps[paths[key]] == stamp
        }

    def get(self, kind: str, digests: Sequence[str]) -> dict[str, bytes]:
        query = "SELECT digest, checksum, value FROM features WHERE digest IN ({}) AND kind = ?"
        return {
            digest: value
            for digest, checksum, value in self._select(query, digests, kind)
            if isinstance(value, bytes) and checksum == _checksum(digest, kind, value)
        }

    def remember(self, path: Path, stamp: str, digest: str) -> None:
        with self._lock:
            self._new_files.append((_path_key(path), stamp, digest))
            self._flush_if_due()

    def put(self, kind: str, digest: str, value: bytes) -> None:
        with self._lock:
            self._new_features.append((digest, kind, _checksum(digest, kind, value), value))
            self._flush_if_due()

    def flush(self) -> None:
        with self._lock, self._surviving(writing=True):
            files, features = self._new_files, self._new_features
            self._new_files, self._new_features = [], []
            if self._database and self._writable and (files or features):
                with self._database as database:
                    database.executemany("REPLACE INTO files VALUES (?, ?, ?)", files)
                    database.executemany("REPLACE INTO features VALUES (?, ?, ?, ?)", features)
        self._flushed_at = time.monotonic()

    def _flush_if_due(self) -> None:
        if time.monotonic() - self._flushed_at > FLUSH_SECONDS:
            self.flush()

    def _select(self, query: str, keys: Sequence[Any], *more: str) -> list[Any]:
        rows: list[Any] = []
        with self._lock, self._surviving():
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                chunk = keys[start : start + _KEYS_PER_QUERY]
                if self._database:
                    marks = ",".join("?" * len(chunk))
                    rows += self._database.execute(query.format(marks), [*chunk, *more])
        return rows

    def _open(self) -> None:
        with self._surviving():
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._database = connect(self._file)

    def _close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    @contextmanager
    def _surviving(self, writing: bool = False) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            if is_damage(error) and self._may_restart:
                self._progress.warn(f"the cache {self._file} is damaged ({error}); starting anew")
                self._may_restart = False
                self._close()
                with suppress(OSError):
                    self._file.unlink()
                self._open()
            elif writing:
                self._progress.warn(f"cannot write the cache {self._file} ({error}); going on")
                self._writable = False
            else:
                self._progress.warn(f"cannot use the cache {self._file} ({error}); going on")
                self._close()


def _path_key(path: Path) -> bytes:
    return os.fsencode(os.path.abspath(path))


def _checksum(digest: str, kind: str, value: bytes) -> int:
    """SQLite does not notice a flipped bit inside a value."""
    return zlib.crc32(value, zlib.crc32(f"{digest} {kind}".encode()))
