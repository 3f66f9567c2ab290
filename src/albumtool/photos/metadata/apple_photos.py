"""What the database of an Apple Photos or iPhoto library says: marks, and which photos it has."""

import os
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from albumtool.photos.bundles import bundle_around
from albumtool.photos.metadata.facts import UNREAD, Facts
from albumtool.photos.metadata.surroundings import Finding, Findings, Surroundings
from albumtool.system.spelling import lowered

# The newest first: macOS 10.15 and later leave an empty photos.db beside their own.
_DATABASES = (
    "database/Photos.sqlite",
    "database/photos.db",
    *(f"{d}atabase/{inner}Library.apdb" for d in "Dd" for inner in ("apdb/", "")),
)
_FILE_NAMES = ("Photos.sqlite", "photos.db")
_ASSETS = "SELECT ZFILENAME, ZFAVORITE, ZHIDDEN, ZTRASHEDSTATE FROM "
_QUERIES = {
    "ZASSET": _ASSETS + "ZASSET",
    "ZGENERICASSET": _ASSETS + "ZGENERICASSET",  # macOS 10.15
    "RKVersion": "SELECT m.imagePath, {favourite}, v.isHidden, v.isInTrash "
    "FROM RKVersion v JOIN RKMaster m ON v.masterUuid = m.uuid",
}


def read(around: Surroundings) -> Findings:
    libraries: dict[Path, dict[str, Facts] | None] = {}
    for folder, subjects in around.folders.items():
        if (bundle := bundle_around(folder)) is None:
            continue
        if bundle not in libraries:
            libraries[bundle] = _marks_of(bundle, around)
        marks = libraries[bundle]
        below_masters = folder.relative_to(bundle).parts[1:]
        for subject in subjects:
            name = subject.path.name
            path = lowered("/".join((*below_masters, name)))
            if facts := UNREAD if marks is None else marks.get(path) or marks.get(_asset(name)):
                yield Finding(subject, facts)


def _marks_of(bundle: Path, around: Surroundings) -> dict[str, Facts] | None:
    database = _database_of(bundle)
    try:
        return _marks(database) if database else {}
    except (OSError, sqlite3.Error) as error:
        around.progress.warn(
            f"cannot read {database}: {error}. It would say which photos are hidden, so none of "
            "that library is picked. Open the library once in Photos, or export its photos"
        )
        return None


def absent_originals(files: Iterable[Path]) -> list[Path]:
    """Those that the Photos libraries among `files` list but lack, as they are only in iCloud."""
    absent: list[Path] = []
    for database in (file for file in files if file.name in _FILE_NAMES):
        bundle = database.parent.parent
        if bundle_around(bundle.absolute()) and database == _database_of(bundle):
            with suppress(OSError, sqlite3.Error):  # reading its marks names the fault
                absent += (p for p in _originals(bundle, database) if not os.path.lexists(p))
    return absent


def _originals(bundle: Path, database: Path) -> list[Path]:
    """Not those of shared albums, nor those that it only refers to."""
    with _opened(database) as (connection, table, columns):
        if table == "RKVersion":
            query = "SELECT imagePath FROM RKMaster WHERE NOT isInTrash AND NOT fileIsReference"
            return [bundle / "Masters" / str(path) for (path,) in connection.execute(query)]
        is_own = "length(ZDIRECTORY) = 1" if "ZDIRECTORY" in columns else "1"
        query = f"SELECT ZFILENAME FROM {table} WHERE NOT ZTRASHEDSTATE AND {is_own}"
        listed = [str(name) for (name,) in connection.execute(query)]
    held = {_asset(file.name) for file in (bundle / "originals").glob("*/*")}
    return [bundle / "originals" / name[:1] / name for name in listed if _asset(name) not in held]


def _database_of(bundle: Path) -> Path | None:
    return next((bundle / name for name in _DATABASES if (bundle / name).is_file()), None)


@contextmanager
def _opened(database: Path) -> Iterator[tuple[sqlite3.Connection, str, set[str]]]:
    """With its table of photos, and that table's columns.

    From a copy: the latest changes are in the log, and reading that writes beside it.
    """
    with tempfile.TemporaryDirectory() as folder:
        for file in (database, database.with_name(f"{database.name}-wal")):
            if file.is_file():
                shutil.copyfile(file, Path(folder, file.name))
        with closing(sqlite3.connect(Path(folder, database.name))) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            table = next((name for name in _QUERIES if name in tables), "ZASSET")
            yield (
                connection,
                table,
                {r[1] for r in connection.execute(f"PRAGMA table_info({table})")},
            )


def _marks(database: Path) -> dict[str, Facts]:
    with _opened(database) as (connection, table, columns):
        favourite = "v.isFavorite" if "isFavorite" in columns else "0"  # iPhoto has none
        rows = connection.execute(_QUERIES[table].format(favourite=favourite)).fetchall()
    versions = defaultdict(list)
    for name, *said in rows:
        versions[lowered(str(name)) if table == "RKVersion" else _asset(str(name))].append(said)
    marks = {}
    for key, said in versions.items():
        liked, hidden, gone = zip(*said, strict=True)
        marks[key] = Facts(favourite=any(liked), hidden=any(hidden), deleted=all(gone))
    return marks


def _asset(name: str) -> str:
    """The UUID that a picture shares with its RAW file and its video."""
    return name.partition(".")[0].partition("_")[0].upper()
