"""The marks in the database of an Apple Photos library."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from albumtool.photos.bundles import bundle_around
from albumtool.photos.metadata.facts import UNREAD, Facts
from albumtool.photos.metadata.surroundings import Finding, Findings, Surroundings

_DATABASE = "database/Photos.sqlite"
_TABLES = ("ZASSET", "ZGENERICASSET")  # the second is macOS 10.15's


def read(around: Surroundings) -> Findings:
    libraries: dict[Path, dict[str, Facts] | None] = {}
    for folder, subjects in around.folders.items():
        bundle = bundle_around(folder)
        if bundle is None or not (bundle / _DATABASE).is_file():
            continue
        if bundle not in libraries:
            try:
                libraries[bundle] = _marks(bundle / _DATABASE)
            except (OSError, sqlite3.Error) as error:
                libraries[bundle] = None
                around.progress.warn(
                    f"cannot read {bundle / _DATABASE}: {error}. It would say which photos are "
                    "hidden, so none of that library is picked"
                )
        marks = libraries[bundle]
        for subject in subjects:
            if facts := UNREAD if marks is None else marks.get(_asset(subject.path.name)):
                yield Finding(subject, facts)


def _marks(database: Path) -> dict[str, Facts]:
    """From a copy: the latest changes are in the log, and reading that writes beside it."""
    with tempfile.TemporaryDirectory() as folder:
        for file in (database, database.with_name(f"{database.name}-wal")):
            if file.is_file():
                shutil.copyfile(file, Path(folder, file.name))
        with closing(sqlite3.connect(Path(folder, database.name))) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            table = next((name for name in _TABLES if name in tables), _TABLES[0])
            rows = connection.execute(
                f"SELECT ZFILENAME, ZFAVORITE, ZHIDDEN, ZTRASHEDSTATE FROM {table} "
                "WHERE ZFAVORITE OR ZHIDDEN OR ZTRASHEDSTATE"
            ).fetchall()
    return {
        _asset(str(name)): Facts(favourite=bool(liked), hidden=bool(hidden), deleted=bool(gone))
        for name, liked, hidden, gone in rows
    }


def _asset(name: str) -> str:
    """The UUID that a picture shares with its RAW file and its video."""
    return name.partition(".")[0].partition("_")[0].upper()
