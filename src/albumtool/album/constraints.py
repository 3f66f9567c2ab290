"""`--keep` and `--exclude`: from what the user typed to the album's photos."""

import fnmatch
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from albumtool.album.album import Album
from albumtool.album.files import AlbumFiles
from albumtool.album.options import PathLike
from albumtool.errors import UsageError
from albumtool.photos.find import Listing
from albumtool.photos.names import shot_of
from albumtool.progress import Progress
from albumtool.system.paths import real_path
from albumtool.system.spelling import folded

_WILDCARD = re.compile(r"[*?]|\[.+\]")


class Constraints:
    """A name of any of a photo's files means that photo.

    What can be is checked from names alone, so that a typo costs no embedding.
    """

    def __init__(
        self,
        found: AlbumFiles,
        keep: Iterable[PathLike],
        exclude: Iterable[PathLike],
        progress: Progress,
    ) -> None:
        kept, globs = [*_several(keep)], [*_several(exclude)]
        files = _all_files(found.listing) if kept or globs else []
        # Of two links to one file, the later is the one that is read.
        by_place = cache(lambda: {real_path(path): path for path in files})
        self._progress = progress
        self._kept = {_named(Path(path), by_place(), found.folder) for path in kept}
        self._excluded: dict[str, set[Path]] = {}
        for glob in globs:
            if not glob:
                raise UsageError("--exclude is empty; give a name or a pattern")
            matching = {path for path in files if _matches(glob, path, found.folder)}
            matching |= {by_place()[real_path(p)] for p in matching if p.is_symlink()}
            matching = matching or _at(Path(glob), by_place(), found.folder)
            if not matching and not _WILDCARD.search(glob):
                raise UsageError(f"--exclude {glob} matches no photo; check the name")
            self._excluded[glob] = matching
            for path in self._kept & matching:
                raise _conflict(path)

    @property
    def fewest_kept(self) -> int:
        """A photo may be named twice, by two of its files."""
        return len({shot_of(path.name) for path in self._kept if path.suffix.lower() != ".json"})

    def digests(self, album: Album) -> tuple[set[str], set[str]]:
        """The photos to keep and to exclude."""
        if not (self._kept or self._excluded):
            return set(), set()
        catalog = album.catalog
        owner = {path: photo.digest for path, photo in catalog.owners.items()}.get
        exclude: set[str] = set()
        for glob, paths in self._excluded.items():
            photos = {digest for path in paths if (digest := owner(path))}
            if not photos:
                self._progress.warn(f"--exclude {glob} matches no photo")
            exclude |= photos
        keep = set()
        for path in sorted(self._kept):
            if (digest := owner(path)) is None:
                omissions = (*catalog.skipped, *catalog.left_out)
                reason = next((o.reason for o in omissions if o.path == path), "it is not used")
                raise UsageError(f"cannot keep {path}: {reason}")
            if digest not in album.places:
                raise UsageError(f"cannot keep {path}: it does not pass the filters")
            if digest in exclude:
                raise _conflict(path)
            keep.add(digest)
        return keep, exclude


def _several(values: Iterable[PathLike]) -> list[str]:
    """A lone string is one value, not a run of letters."""
    several = [values] if isinstance(values, str | os.PathLike) else values
    return [os.fspath(value) for value in several]


def _named(path: Path, files: Mapping[str, Path], folder: Path | None) -> Path:
    for base in filter(None, (Path(), folder)):
        if file := files.get(real_path(base / path)):
            return file
    raise UsageError(f"cannot keep {path}: the album has no such photo")


def _at(path: Path, files: Mapping[str, Path], folder: Path | None) -> set[Path]:
    """The files at or under `path`, from the working directory or, failing that, the album."""
    for base in filter(None, (Path(), folder)):
        if os.path.exists(base / path):
            place = real_path(base / path)
            if matching := {f for real, f in files.items() if Path(real).is_relative_to(place)}:
                return matching
    return set()


def _matches(glob: str, path: Path, folder: Path | None) -> bool:
    """By name, by the path inside the album or as printed, or by a folder on that path."""
    inside = path.relative_to(folder) if folder else path
    pattern = folded(Path(glob).as_posix())
    folders = [parent.as_posix() for parent in inside.parents if parent.name]
    names = map(folded, [path.name, inside.as_posix(), path.as_posix(), *folders])
    # A name such as "IMG [1].jpg" is not a pattern that matches itself.
    return any(name == pattern or fnmatch.fnmatchcase(name, pattern) for name in names)


def _conflict(path: Path) -> UsageError:
    return UsageError(f"{path} is named by both --keep and --exclude; drop one of them")


def _all_files(listing: Listing) -> list[Path]:
    omitted = (each.path for each in listing.left_out + listing.skipped)
    return [path for path in (*omitted, *listing.extras, *listing.stills) if "\0" not in str(path)]
