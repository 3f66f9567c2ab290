"""Which albums a data set has, and their labels."""

import filecmp
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from albumtool.album.options import PathLike
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.events.model_file import load_model
from albumtool.photos.names import STILL, is_clutter
from albumtool.progress import SILENT, Progress
from albumtool.system.paths import real_path
from albumtool.system.spreadsheet import Row, plain_number, read_rows
from albumtool.training.datasets.cufed import is_cufed, read_event_types
from albumtool.training.datasets.entries import SIDES, Dataset, ListedAlbum, Side
from albumtool.training.datasets.picks_csv import find_folder
from albumtool.training.events.label_spelling import label_key, places_by_key

_LABEL_HEADINGS = ("event", "event type", "event name", "class", "category")
_MORE_LABELS = {f"label {n}": (f"event {n}", f"class {n}") for n in range(2, 6)}
_COLUMNS = {
    "album": ("album name", "album folder", "album id", "folder", "directory", "path"),
    "label": (*_LABEL_HEADINGS, "label 1", "event 1", "class 1"),
}
_OPTIONAL = {**_MORE_LABELS, "split": ("subset",)}


def read_dataset(dataset: PathLike, progress: Progress = SILENT) -> Dataset:
    """A CSV of albums and labels, ML-CUFED's folder, or `<Label>/<album>/<photos>`."""
    path = Path(dataset)
    if dataset == "" or not os.path.exists(path):
        raise UsageError(f"the data set {os.fspath(dataset)!r} does not exist")
    try:
        if not path.is_dir():
            return _from_csv(path)
        entries = read_event_types(path) if is_cufed(path) else _from_folders(path, progress)
        return Dataset(path, _each_once(entries))
    except OSError as error:
        raise AlbumtoolError(f"cannot read {error.filename}: {error.strerror}") from error


def _from_folders(root: Path, progress: Progress) -> list[ListedAlbum]:
    entries = []
    for label in _subfolders(root):
        albums = _subfolders(label)
        if not albums:
            raise AlbumtoolError(
                f"the label {label.name} has no album: {label} holds no folder. "
                "A data set is <Label>/<album>/<photos>"
            )
        if _holds_photos(label):
            progress.warn(f"the photos directly in {label} are in no album, and are not used")
        entries += [ListedAlbum(album, frozenset([label.name])) for album in albums]
    if not entries:
        raise AlbumtoolError(
            f"{root} holds no labelled album; lay it out as <Label>/<album>/<photos>, "
            "or give a CSV file with the columns album,label"
        )
    return entries


def _subfolders(folder: Path) -> list[Path]:
    """A broken link counts, so that its album is reported as missing."""
    children = (c for c in folder.iterdir() if not is_clutter(c.name) and c.name != "__MACOSX")
    return sorted(c for c in children if c.is_dir() or (c.is_symlink() and not c.exists()))


def _holds_photos(folder: Path) -> bool:
    return any(c.suffix.lower() in STILL and not is_clutter(c.name) for c in folder.iterdir())


def _from_csv(file: Path) -> Dataset:
    rows = read_rows(file, _COLUMNS | _OPTIONAL, optional=_OPTIONAL)
    known = places_by_key(load_model().config.labels)
    entries = [
        ListedAlbum(find_folder(row, row.cells["album"]), _labels_in(row, known)) for row in rows
    ]
    merged = _each_once(entries)
    if not any(row.cells.get("split") for row in rows):
        return Dataset(file, merged)
    entry_at = {place: entry for entry in merged for place in (entry.folder, *entry.aliases)}
    sides: defaultdict[Side, dict[ListedAlbum, None]] = defaultdict(dict)
    for row, entry in zip(rows, entries, strict=True):
        if (side := SIDES.get(label_key(row.cells["split"]))) is None:
            raise row.error(f"the split is {row.cells['split']!r}; write train, validation or test")
        sides[side][entry_at[entry.folder]] = None
    return Dataset(file, merged, {side: tuple(own) for side, own in sides.items()})


def _labels_in(row: Row, known: Collection[str]) -> frozenset[str]:
    cells = [row.cells.get(name, "") for name in ("label", *_MORE_LABELS)] + [*row.spill]
    # The brackets and quotes are those of a list that pandas saved.
    pieces = [piece.strip().strip("[]'\"") for cell in cells for piece in re.split("[,;|]", cell)]
    if not any(pieces):
        raise row.error("the label is missing; fill it in, or delete the row")
    return frozenset(label for piece in pieces for label in _words_apart(piece, known))


def _words_apart(piece: str, known: Collection[str]) -> list[str]:
    """`Christmas Show` is two labels, as the shipped model has both; `rock concert` is one."""
    words = piece.split()
    if label_key(piece) not in known and all(label_key(word) in known for word in words):
        return words
    return [plain_number(" ".join(words))]


def _each_once(entries: Sequence[ListedAlbum]) -> tuple[ListedAlbum, ...]:
    """One spelling for each label, and one entry for an album that is filed under several."""
    spelling = _spellings(label for entry in entries for label in entry.labels)
    merged: dict[str, ListedAlbum] = {}  # by real path
    namesakes: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for entry in entries:
        labels = frozenset(spelling[label] for label in entry.labels)
        place = real_path(entry.folder)
        if place not in merged and os.path.isdir(place):
            files = sorted(name for name in os.listdir(place) if not is_clutter(name))
            others = namesakes[entry.folder.name, *files]
            place = next((other for other in others if _is_copy(other, place, files)), place)
            others.append(place)
        if first := merged.get(place):
            aliases = (*first.aliases, entry.folder)
            merged[place] = replace(first, labels=first.labels | labels, aliases=aliases)
        else:
            merged[place] = ListedAlbum(entry.folder, labels)
    return tuple(merged.values())


def _is_copy(first: str, second: str, files: list[str]) -> bool:
    return bool(files) and all(
        filecmp.cmpfiles(first, second, [name], shallow=False)[0] for name in files
    )


def _spellings(labels: Iterable[str]) -> dict[str, str]:
    """For each spelling, the commonest of those that mean the same."""
    counts = Counter(labels)
    chosen: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        chosen.setdefault(label_key(label), unicodedata.normalize("NFC", label.strip()))
    return {label: chosen[label_key(label)] for label in counts}
