"""Picks from a CSV file with the columns album, picker and photo."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from albumtool.photos.names import STILL
from albumtool.system.spelling import as_typed
from albumtool.system.spreadsheet import Row, plain_number, read_rows
from albumtool.training.datasets.album_search import photo_files
from albumtool.training.datasets.picked_album import PickedAlbum

COLUMNS = {
    "album": ("album name", "album folder", "album id", "folder", "directory", "collection"),
    "picker": ("picker id", "picked by", "person", "who", "user", "annotator", "reference"),
    "photo": ("photo name", "photo id", "image", "picture", "file", "file name", "path"),
}


def picks_from_csv(file: Path) -> list[PickedAlbum]:
    folders: dict[str, Path] = {}
    rows_of: defaultdict[Path, list[Row]] = defaultdict(list)
    for row in read_rows(file, COLUMNS, optional=["picker"]):
        if (name := row.cells["album"]) not in folders:
            folders[name] = find_folder(row, name)
        rows_of[folders[name]].append(row)
    return [_listed_album(folder, rows) for folder, rows in rows_of.items()]


def find_folder(row: Row, name: str) -> Path:
    """The folder that a cell names, relative to its CSV, with either slash and in any case."""
    for spelling in (name, name.replace("\\", "/"), plain_number(name)):
        folder = row.file.parent
        for part in Path(os.path.expanduser(spelling)).parts:
            folder = _child(row, folder, part)
        if os.path.isdir(folder):
            return folder
    raise row.error(f"there is no folder {name!r} in {row.file.parent.absolute()}")


def _child(row: Row, folder: Path, name: str) -> Path:
    if os.path.exists(folder / name) or not os.path.isdir(folder):
        return folder / name
    matches = [child for child in folder.iterdir() if as_typed(child.name) == as_typed(name)]
    return _only(row, name, matches) if matches else folder / name


def _listed_album(folder: Path, rows: Sequence[Row]) -> PickedAlbum:
    files = _PhotoFinder(folder)
    named = any(row.cells.get("picker") for row in rows)
    references: defaultdict[str, dict[Path, Row]] = defaultdict(dict)
    for row in rows:
        picker, path = as_typed(plain_number(row.cells.get("picker", ""))), files.find(row)
        if any(Path(cell).suffix.lower() in STILL for cell in row.spill):
            raise row.error("there is more than one photo here; give each a row of its own")
        if named and not picker:
            raise row.error("the picker is missing; fill it in")
        if "picker" not in row.cells and path in references[picker]:
            raise row.error(
                f"{path.name} is picked twice; if by two people, head their column 'picker'"
            )
        references[picker].setdefault(path, row)
    base = rows[0].file.parent
    return PickedAlbum(
        (folder.relative_to(base) if folder.is_relative_to(base) else folder).as_posix(),
        folder,
        tuple(tuple(sorted(references[picker])) for picker in sorted(references)),
        rows={path: row for reference in references.values() for path, row in reference.items()},
    )


@dataclass
class _PhotoFinder:
    folder: Path

    def find(self, row: Row) -> Path:
        """A path from the album or from the CSV, or a name that only one photo has."""
        name = row.cells["photo"]
        slashed = name.replace("\\", "/")
        for path in (self.folder / name, self.folder / slashed, row.file.parent / slashed):
            inside = Path(os.path.abspath(path)).is_relative_to(os.path.abspath(self.folder))
            if os.path.isfile(path) and (inside or os.path.isabs(slashed)):
                return path
        wanted = as_typed(plain_number(slashed.removeprefix("./")))
        for index in self._indexes:
            if wanted in index:
                return _only(row, name, index[wanted])
        raise row.error(f"there is no photo {name!r} in {self.folder}")

    @cached_property
    def _indexes(self) -> list[dict[str, list[Path]]]:
        indexes: list[dict[str, list[Path]]] = [{}, {}, {}]
        for path in photo_files(self.folder):
            keys = (path.relative_to(self.folder).as_posix(), path.name, plain_number(path.stem))
            for index, key in zip(indexes, keys, strict=True):
                index.setdefault(as_typed(key), []).append(path)
        return indexes


def _only(row: Row, name: str, matches: Sequence[Path]) -> Path:
    if len(matches) > 1:
        first, second, *_ = sorted(matches)
        raise row.error(f"{name!r} could be {first} or {second}; write it in full")
    return matches[0]
