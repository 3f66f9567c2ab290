"""An album with the files that people picked, and which of its photos those are."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.system.spelling import as_typed
from albumtool.system.spreadsheet import Row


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
                outside[as_typed(photo.path.stem)].append(at)
        originals = {}
        for at in inside:
            namesakes = outside[as_typed(photos[at].path.stem)]
            namesakes = [other for other in namesakes if _may_be_one(photos[at], photos[other])]
            if len(namesakes) == 1:
                originals[at] = namesakes[0]
        return originals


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
