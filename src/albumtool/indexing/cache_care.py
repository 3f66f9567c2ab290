"""Showing, trimming and emptying the cache."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import OWN_FILES, SNAPSHOTS, cache_file, connect
from albumtool.system.storage import PARTIAL_PREFIX, cache_folder

_DERIVED = (SNAPSHOTS, f"{PARTIAL_PREFIX}*")  # and those that a killed run left half written


@dataclass(frozen=True)
class CacheInfo:
    folder: Path
    size: int  # bytes
    files: int
    embeddings: int


def cache_info() -> CacheInfo:
    files = embeddings = 0
    if cache_file().exists():
        with _database() as database:
            (files,) = database.execute("SELECT count(*) FROM files").fetchone()
            (embeddings,) = database.execute(
                "SELECT count(*) FROM features WHERE kind LIKE 'embedding/%'"
            ).fetchone()
    size = sum(path.stat().st_size for path in _files(*OWN_FILES, SNAPSHOTS))
    return CacheInfo(cache_folder(), size, files, embeddings)


def prune_cache() -> int:
    """Forget deleted and edited photos, and outdated values. Returns how many files it forgot."""
    from albumtool.indexing.kinds import (
        NOT_OF_A_PHOTO,
        current_kinds,
    )  # numpy would slow `cache info`

    _remove(*_DERIVED)
    if not cache_file().exists():
        return 0
    with _database() as database:
        paths = [path for (path,) in database.execute("SELECT path FROM files")]
        is_reachable = cache(_has_entries)
        gone = [(path,) for path in paths if _is_missing(path)]
        gone = [(path,) for (path,) in gone if is_reachable(os.path.dirname(path))]
        with database:
            database.executemany("DELETE FROM files WHERE path = ?", gone)
            spared = ", ".join("?" * len(NOT_OF_A_PHOTO))
            database.execute(
                f"DELETE FROM features WHERE kind NOT IN ({spared}) "
                "AND digest NOT IN (SELECT digest FROM files)",
                NOT_OF_A_PHOTO,
            )
            kinds = current_kinds()
            outdated = " AND ".join(["kind NOT GLOB ?"] * len(kinds))
            database.execute(f"DELETE FROM features WHERE {outdated}", kinds)
        database.execute("VACUUM")
    return len(gone)


def forget_faces() -> None:
    """And the names that were read from photos' tags. No free page of the file keeps any."""
    from albumtool.photos.header import REGIONS_KEY

    _remove(*_DERIVED)
    if cache_file().exists():
        with _database() as database:
            database.execute("PRAGMA secure_delete = ON")
            with database:
                database.execute(
                    "DELETE FROM features WHERE kind GLOB 'faces/*' "
                    "OR (kind GLOB 'header/*' AND instr(value, ?))",
                    [f'{{"{REGIONS_KEY}":'.encode()],
                )
            database.execute("VACUUM")


def clear_cache() -> int:
    """Returns the bytes freed. The backbone stays in the Hugging Face cache."""
    return _remove(*OWN_FILES, *_DERIVED)


def _remove(*patterns: str) -> int:
    freed = 0
    for path in _files(*patterns):
        try:
            freed += path.stat().st_size
            path.unlink()
        except OSError as error:
            raise AlbumtoolError(f"cannot remove {path}: {error.strerror}") from error
    return freed


def _files(*patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in cache_folder().glob(pattern)]


def _is_missing(path: bytes) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _has_entries(folder: bytes) -> bool:
    """Whether a missing file was surely deleted, and is not on an unplugged disk or share.

    Those leave an empty mount point or none at all, so a folder that is empty or gone is spared.
    """
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is not None
    except OSError:
        return False


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    try:
        with closing(connect(cache_file())) as database:
            yield database
    except (sqlite3.Error, OSError) as error:
        raise AlbumtoolError(
            f"cannot use the cache {cache_file()}: {error}. `albumtool cache clear` empties it"
        ) from error
