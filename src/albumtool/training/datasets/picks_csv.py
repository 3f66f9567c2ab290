"""Reference summaries, from a CSV of picks or from albums that hold a folder of favourites."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.photos.names import STILL, is_clutter
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.training.datasets.spreadsheet import Row, plain_number, read_rows

COLUMNS = {
    "album": ("album name", "album folder", "album id", "folder", "directory", "collection"),
    "picker": ("picker id", "picked by", "person", "who", "user", "annotator", "reference"),
    "photo": ("photo name", "photo id", "image", "picture", "file", "file name", "path"),
}
# "Anna's favourites" and "_best 2" are favourites; "Best man" is not.
_FAVOURITES = re.compile(
    r".*(?<![a-z])(favou?rites?|fave?s|picks|selects|keepers)(?![a-z]).*"
    r"|[^a-z]*(best|best.of|highlights|selected|selection|starred|chosen)[^a-z]*"
)


@dataclass(frozen=True)
class PickedAlbum:
    name: str
    folder: Path
    references: tuple[tuple[Path, ...], ...]  # files that exist
    favourites: tuple[Path, ...] = ()  # the folders that the references came from, if any
    rows: Mapping[Path, Row] = field(default_factory=dict, compare=False)  # or else their rows

    def match(
        self, photos: Sequence[Photo], progress: Progress = SILENT
    ) -> tuple[list[int], list[list[int]]]:
        """Given the photos read from `folder`: which are the album, and the references in it.

        The first list indexes `photos`, and the references index the first list. It lacks only
        favourites that are edited or resized copies of another photo, and so stand for that one.
        """
        originals = self._originals(photos)
        kept = [at for at in range(len(photos)) if at not in originals]
        place = {at: new for new, at in enumerate(kept)}
        place |= {copy: place[original] for copy, original in originals.items()}
        by_digest = {photo.digest: place[at] for at, photo in enumerate(photos)}
        by_path = {
            os.path.abspath(path): place[at]
            for at, photo in enumerate(photos)
            for path in (photo.path, *photo.companions)
        }
        found = {}
        for path in dict.fromkeys(path for reference in self.references for path in reference):
            at = by_path.get(os.path.abspath(path))
            if at is not None or (at := by_digest.get(_digest(path))) is not None:
                found[path] = at
            else:
                cause = f"{path} is not a usable photo of the album, and is left out of the picks"
                progress.warn(str(self.rows[path].error(cause)) if path in self.rows else cause)
        references = [sorted({found[p] for p in paths if p in found}) for paths in self.references]
        if not any(references):
            raise AlbumtoolError(f"none of the picks of {self.folder} is a usable photo")
        return kept, [reference for reference in references if reference]

    def _originals(self, photos: Sequence[Photo]) -> dict[int, int]:
        """For each favourite with one namesake elsewhere in the album, that photo."""
        folders = [os.path.abspath(folder) for folder in self.favourites]
        inside, outside = [], defaultdict(list)
        for at, photo in enumerate(photos):
            if any(Path(os.path.abspath(photo.path)).is_relative_to(f) for f in folders):
                inside.append(at)
            else:
                outside[_loose(photo.path.stem)].append(at)
        originals = {}
        for at in inside:
            namesakes = outside[_loose(photos[at].path.stem)]
            namesakes = [other for other in namesakes if _may_be_one(photos[at], photos[other])]
            if len(namesakes) == 1:
                originals[at] = namesakes[0]
        return originals


def read_picks(path: Path, progress: Progress = SILENT) -> list[PickedAlbum]:
    """The albums of a CSV (`album,picker,photo`) or of a folder, in order of name."""
    if not os.path.exists(path):
        raise UsageError(f"{path} does not exist")
    try:
        albums = _from_favourites(path, progress) if path.is_dir() else _from_csv(path)
    except OSError as error:
        raise AlbumtoolError(f"cannot read {error.filename}: {error.strerror}") from error
    return sorted(albums, key=lambda album: album.name)


def _from_csv(file: Path) -> list[PickedAlbum]:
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
    matches = [child for child in folder.iterdir() if _loose(child.name) == _loose(name)]
    return _only(row, name, matches) if matches else folder / name


def _listed_album(folder: Path, rows: Sequence[Row]) -> PickedAlbum:
    files = _AlbumFiles(folder)
    named = any(row.cells.get("picker") for row in rows)
    references: defaultdict[str, dict[Path, Row]] = defaultdict(dict)
    for row in rows:
        picker, path = _loose(plain_number(row.cells.get("picker", ""))), files.find(row)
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
class _AlbumFiles:
    folder: Path

    def find(self, row: Row) -> Path:
        """A path from the album or from the CSV, or a name that only one photo has."""
        name = row.cells["photo"]
        slashed = name.replace("\\", "/")
        for path in (self.folder / name, self.folder / slashed, row.file.parent / slashed):
            inside = Path(os.path.abspath(path)).is_relative_to(os.path.abspath(self.folder))
            if os.path.isfile(path) and (inside or os.path.isabs(slashed)):
                return path
        wanted = _loose(plain_number(slashed.removeprefix("./")))
        for index in self._indexes:
            if wanted in index:
                return _only(row, name, index[wanted])
        raise row.error(f"there is no photo {name!r} in {self.folder}")

    @cached_property
    def _indexes(self) -> list[dict[str, list[Path]]]:
        indexes: list[dict[str, list[Path]]] = [{}, {}, {}]
        for path in _photo_files(self.folder):
            keys = (path.relative_to(self.folder).as_posix(), path.name, plain_number(path.stem))
            for index, key in zip(indexes, keys, strict=True):
                index.setdefault(_loose(key), []).append(path)
        return indexes


def _from_favourites(root: Path, progress: Progress) -> list[PickedAlbum]:
    albums = []
    for folder, subfolders, _ in _walk(root):
        names = [name for name in subfolders if _FAVOURITES.fullmatch(_loose(name))]
        subfolders[:] = [name for name in subfolders if name not in names]
        chosen = {folder / name: tuple(_photo_files(folder / name)) for name in names}
        if chosen := {favourites: paths for favourites, paths in chosen.items() if paths}:
            name = folder.relative_to(root).as_posix() if folder != root else root.resolve().name
            albums.append(PickedAlbum(name, folder, tuple(chosen.values()), tuple(chosen)))
    if not albums:
        raise AlbumtoolError(
            f"no album in {root} holds a folder of photos called 'favourites'; "
            "make those, or give a CSV file with the columns album,picker,photo"
        )
    above = {parent for album in albums for parent in album.folder.parents}
    for album in albums:
        if album.folder in above:
            progress.warn(f"{album.favourites[0]} is not used: the albums beside it have their own")
    return [album for album in albums if album.folder not in above]


def _walk(root: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not is_clutter(name))
        yield Path(folder), subfolders, sorted(name for name in files if not is_clutter(name))


def _photo_files(root: Path) -> Iterator[Path]:
    for folder, _, files in _walk(root):
        paths = (folder / name for name in files)
        yield from (path for path in paths if path.suffix.lower() in STILL and os.path.isfile(path))


def _only(row: Row, name: str, matches: Sequence[Path]) -> Path:
    if len(matches) > 1:
        first, second, *_ = sorted(matches)
        raise row.error(f"{name!r} could be {first} or {second}; write it in full")
    return matches[0]


def _may_be_one(first: Photo, second: Photo) -> bool:
    """Two cameras can give one name to different photos, but hardly in the same second."""
    if first.taken is None or second.taken is None:
        return True
    apart = first.taken.replace(tzinfo=None) - second.taken.replace(tzinfo=None)
    return abs(apart.total_seconds()) < 1


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _loose(name: str) -> str:
    """Forgives letter case, accents as macOS spells them, and no-break spaces."""
    return unicodedata.normalize("NFKC", name).casefold()
