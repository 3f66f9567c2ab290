"""`--keep` and `--exclude`: from what the user typed to the album's photos."""

import fnmatch
import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from albumtool.api.album import Album
from albumtool.api.options import PathLike
from albumtool.api.reader import Found
from albumtool.errors import UsageError
from albumtool.progress import Progress


class Demands:
    """Checks what it can from names alone, so that a typo costs no embedding."""

    def __init__(
        self, found: Found, keep: Iterable[PathLike], exclude: Iterable[str], progress: Progress
    ) -> None:
        self.kept = _find_kept(found, [Path(path) for path in keep])
        self.excluded: set[Path] = set()
        for glob in exclude:
            matching = {path for path in found.listing.stills if _matches(glob, path, found.folder)}
            if not matching:
                progress.warn(f"--exclude {glob} matches no photo")
            self.excluded |= matching
        for path in self.kept & self.excluded:
            raise _conflict(path)

    def digests(self, album: Album) -> tuple[set[str], set[str]]:
        """The photos to keep and to exclude. An exact copy stands for its photo in both."""
        owners = {path: photo.digest for photo in album.photos for path in photo.companions}
        exclude = {album.digests[path] for path in self.excluded if path in album.digests}
        keep = set()
        for path in sorted(self.kept):
            digest = owners.get(path) or album.digests.get(path)
            if digest is None or digest not in album.places:
                omissions = (*album.catalog.skipped, *album.catalog.left_out)
                reason = next((o.reason for o in omissions if o.path == path), "it is not used")
                raise UsageError(f"cannot keep {path}: {reason}")
            if digest in exclude:
                raise _conflict(path)
            keep.add(digest)
        return keep, exclude


def _find_kept(found: Found, keep: list[Path]) -> set[Path]:
    """A kept path starts at the working directory or, failing that, at the album."""
    stills = {os.path.realpath(path): path for path in found.listing.stills} if keep else {}
    kept = set()
    for path in keep:
        places = [os.path.realpath(base / path) for base in (Path(), found.folder) if base]
        if not (matches := [stills[place] for place in places if place in stills]):
            raise UsageError(f"cannot keep {path}: the album has no such photo")
        kept.add(matches[0])
    return kept


def _matches(glob: str, path: Path, folder: Path | None) -> bool:
    """By name, by the path inside the album or as printed, or by a folder on that path."""
    inside = path.relative_to(folder) if folder else path
    pattern = _plain(Path(glob).as_posix())
    folders = [parent.as_posix() for parent in inside.parents if parent.name]
    names = map(_plain, [path.name, inside.as_posix(), path.as_posix(), *folders])
    # A name such as "IMG [1].jpg" is not a pattern that matches itself.
    return any(name == pattern or fnmatch.fnmatchcase(name, pattern) for name in names)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _conflict(path: Path) -> UsageError:
    return UsageError(f"{path} is named by both --keep and --exclude; drop one of them")
