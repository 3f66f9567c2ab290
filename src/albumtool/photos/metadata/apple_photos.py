"""The marks in the database of an Apple Photos or iPhoto library."""

import shutil
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing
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
    database = next((bundle / name for name in _DATABASES if (bundle / name).is_file()), None)
    try:
        return _marks(database) if database else {}
    except (OSError, sqlite3.Error) as error:
        around.progress.warn(
            f"cannot read {database}: {error}. It would say which photos are hidden, so none of "
            "that library is picked. Open the library once in Photos, or export its photos"
        )
        return None


def _marks(database: Path) -> dict[str, Facts]:
    """From a copy: the latest changes are in the log, and reading that writes beside it."""
    with tempfile.TemporaryDirectory() as folder:
        for file in (database, database.with_name(f"{database.name}-wal")):
            if file.is_file():
                shutil.copyfile(file, Path(folder, file.name))
        with closing(sqlite3.connect(Path(folder, database.name))) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            table = next((name for name in _QUERIES if name in tables), "ZASSET")
            columns = {row[1] for row in connection.execute(f"PRAGMA table_info({table})")}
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
