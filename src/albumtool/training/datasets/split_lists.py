"""Split lists: which albums are for training, validation and the test."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from albumtool.album.options import PathLike
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.system.spelling import as_typed
from albumtool.system.spreadsheet import Row, plain_number, read_text
from albumtool.training.datasets.entries import SIDES, Dataset, ListedAlbum, Side
from albumtool.training.events.label_spelling import label_key

_LIST_NAME = re.compile(rf"({'|'.join(SIDES)})(?:[_-](?:split|list))?\.txt")
_HEADINGS = {"album", "albums", "albumid", "albumname", "folder", "id", "name", "path"}


@dataclass(frozen=True)
class SplitList:
    source: Path  # the file that lists these albums
    entries: tuple[ListedAlbum, ...]


def read_parts(dataset: Dataset, given: Mapping[Side, PathLike | None]) -> dict[Side, SplitList]:
    """The lists that are given, or if none is, the data set's own. No album is in two."""
    files = {side: Path(file) for side, file in given.items() if file is not None}
    if not files and dataset.sides:
        parts = {side: SplitList(dataset.path, entries) for side, entries in dataset.sides.items()}
    else:
        names = _Names(dataset)
        parts = {side: names.read(file) for side, file in (files or _lists_in(dataset)).items()}
    for (side, part), (other_side, other) in combinations(parts.items(), 2):
        if both := {*part.entries} & {*other.entries}:
            raise AlbumtoolError(
                f"the album {min(entry.folder for entry in both)} is on both sides of the split: "
                f"{side} ({part.source}) and {other_side} ({other.source}); keep it on one"
            )
    return parts


def _lists_in(dataset: Dataset) -> dict[Side, Path]:
    files: dict[Side, Path] = {}
    for file in sorted(dataset.path.iterdir()) if dataset.path.is_dir() else ():
        if name := _LIST_NAME.fullmatch(file.name.lower()):
            first = files.setdefault(SIDES[name[1]], file)
            if first != file:
                raise UsageError(f"{first} and {file} are rival lists; name one with --split")
    return files


class _Names:
    """An album goes by its folder's name, by `label/name` as in PEC, or by a longer path."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._labels = {"", *map(label_key, dataset.labels)}
        self._exact: defaultdict[str, set[ListedAlbum]] = defaultdict(set)
        self._loose: defaultdict[tuple[str, str], set[ListedAlbum]] = defaultdict(set)
        for entry in dataset.entries:
            for folder in map(Path, map(os.path.abspath, (entry.folder, *entry.aliases))):
                for depth in range(1, len(folder.parts) + 1):
                    self._exact[Path(*folder.parts[-depth:]).as_posix()].add(entry)
                for parent in ("", folder.parent.name, *entry.labels):
                    self._loose[label_key(parent), _loosely(folder.name)].add(entry)

    def read(self, file: Path) -> SplitList:
        if not os.path.exists(file):
            raise UsageError(f"the split list {file} does not exist")
        lines = [(n, line.strip()) for n, line in enumerate(read_text(file).splitlines(), 1)]
        filled = [(n, line) for n, line in lines if line.strip(",;\t ")]
        entries: dict[ListedAlbum, None] = {}
        for number, line in filled:
            row, names = Row(file, number, {}), self._readings(line)
            found = next(filter(None, map(self._find, names)), set())
            if len(found) > 1:
                first, second, *_ = sorted(entry.folder for entry in found)
                raise row.error(f"{line!r} could be {first} or {second}; write <Label>/<album>")
            is_heading = not entries and any(label_key(name) in _HEADINGS for name in names)
            if not found and not is_heading and not line.startswith("#"):
                raise row.error(f"there is no album {line!r} in {self._dataset.path}")
            entries |= dict.fromkeys(found)
        if not entries:
            raise AlbumtoolError(f"the split list {file} names no album")
        return SplitList(file, tuple(entries))

    def _find(self, name: str) -> set[ListedAlbum]:
        path = Path(name.replace("\\", "/"))
        loose = label_key(path.parent.name), _loosely(path.name)
        return self._exact.get(path.as_posix()) or self._loose.get(loose, set())

    def _readings(self, line: str) -> list[str]:
        """The whole line, its first column, and the line less a label or number after a space."""
        column = re.match(r'"([^"]*)"|([^,;\t|]*)', line)
        assert column is not None
        words = line.split(" ")
        while words[1:] and (words[-1].isdecimal() or label_key(words[-1]) in self._labels):
            words.pop()
        return [line, (column[1] or column[2] or "").strip(), " ".join(words).strip()]


def _loosely(name: str) -> str:
    return as_typed(plain_number(name))
