"""`Photo Details.csv`, in Apple's export of an iCloud library."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.photos.export_parts import in_other_parts
from albumtool.photos.metadata.facts import UNREAD, DateSource, Facts, KnownTo, stated
from albumtool.photos.metadata.precedence import is_within_a_zone
from albumtool.photos.metadata.spelled_dates import Order, readings_of
from albumtool.photos.metadata.surroundings import Finding, Findings, Subject, Surroundings
from albumtool.photos.names import is_photo_or_video, unnumbered
from albumtool.system.spelling import lowered
from albumtool.system.spreadsheet import read_rows

DETAILS = re.compile(r"photo[ _-]?details[-_ ()\d]*\.csv", re.IGNORECASE)
_COLUMNS = {
    "imgName": ("image name", "file name"),
    "favorite": ("favourite",),
    "hidden": (),
    "deleted": (),
    "originalCreationDate": (),
}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "0"), False
)

Table = dict[str, list[Facts]]  # by folded file name


def read(around: Surroundings) -> Findings:
    tables: dict[Path, Table | None] = {}

    def tables_in(folders: Sequence[Path]) -> list[Table | None]:
        files = [
            f / name for f in folders for name in around.names_in(f) if DETAILS.fullmatch(name)
        ]
        for file in files:
            if file not in tables:
                tables[file] = _read_table(file, around) if file.is_file() else {}
        return [tables[file] for file in files]

    for folder, subjects in around.folders.items():
        # A part's rows are not always those of its own files.
        own, others = tables_in([folder]), tables_in(in_other_parts(folder, around.names_in))
        for subject in subjects if own or others else ():
            rows = _rows_of(subject, own) or (None not in own and _rows_of(subject, others))
            if rows:
                yield Finding(subject, _one_of(rows, subject))
            elif None in own or None in others:
                yield Finding(subject, UNREAD)


def parse_details(file: Path) -> Table:
    """Raises AlbumtoolError if it is no such table."""
    table: Table = defaultdict(list)
    for row in read_rows(file, _COLUMNS, optional=[*_COLUMNS][1:]):
        if not is_photo_or_video(row.cells["imgName"]):
            continue
        said = {key: _ANSWERS.get(row.cells.get(key, "no").lower()) for key in _COLUMNS}
        readings = readings_of(row.cells.get("originalCreationDate", ""), DateSource.ICLOUD)
        stamp = readings.get(Order.PLAIN)
        if stamp and stamp.known_to is KnownTo.TIME:
            stamp = replace(stamp, time=stamp.time.replace(tzinfo=UTC), is_utc=True)
        if None in (said["hidden"], said["deleted"]):
            raise row.error("hidden and deleted must each be yes or no")
        marks = {key: bool(said[key]) for key in ("hidden", "deleted", "favorite")}
        table[lowered(row.cells["imgName"])].append(
            Facts(
                stated(stamp),
                favourite=marks["favorite"],
                hidden=marks["hidden"],
                deleted=marks["deleted"],
            )
        )
    return table


def _read_table(file: Path, around: Surroundings) -> Table | None:
    try:
        return parse_details(file)
    except AlbumtoolError as error:
        around.progress.warn(
            f"{error}. It would say which photos are hidden, so those it covers are not picked"
        )
        return None


def _rows_of(subject: Subject, tables: Sequence[Table | None]) -> list[Facts]:
    stem, suffix = lowered(subject.name.stem), subject.name.suffix
    if rows := [row for table in tables if table for row in table.get(stem + suffix, ())]:
        return rows
    # Photos that share a name are numbered as files, but not in the table.
    shared = unnumbered(stem) + suffix
    rows = [row for table in tables if table for row in table.get(shared, ())]
    return rows if len(rows) > 1 else []


def _one_of(rows: list[Facts], subject: Subject) -> Facts:
    """The camera's time tells namesakes apart. Where it cannot, one hidden hides them all."""
    if len(set(rows)) > 1 and (time := subject.own_time):
        fitting = [r for r in rows if any(is_within_a_zone(time, s.time) for s in r.stamps)]
        rows = fitting or rows
    if len(set(rows)) == 1:
        return rows[0]
    return Facts(hidden=any(row.hidden for row in rows), deleted=any(row.deleted for row in rows))
