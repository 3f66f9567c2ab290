"""An album's files, before any is opened."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from albumtool.album.options import AlbumSource, PathLike, SeveralPaths
from albumtool.errors import UsageError
from albumtool.output.folders.manifest import written_files
from albumtool.photos.find import FilesWrittenIn, Listing, find_photos, list_photos
from albumtool.system.paths import folder_of

FROM_LIST = "-"


@dataclass(frozen=True)
class AlbumFiles:
    name: str
    listing: Listing
    source: Path | tuple[Path, ...]  # the folder or the list

    @property
    def folder(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    def read_with(self, **changes: Any) -> "AlbumFiles":
        """With other fields in its listing."""
        return replace(self, listing=replace(self.listing, **changes))

    def anchors(self) -> list[object]:
        """Changes when a share drops: its folders vanish, or show the mount point beneath them.

        A subfolder that is merely deleted does not count, unless it was a file system of its own.
        """
        parents = sorted({*map(folder_of, self.listing.stills)})
        if self.folder is None:
            return [*map(_device_of, parents)]
        is_gone = not os.path.isdir(self.folder) or not os.listdir(self.folder)
        return [is_gone, {_device_of(folder) for folder in (str(self.folder), *parents)} - {None}]


def find_files(album: AlbumSource, written: FilesWrittenIn = written_files) -> AlbumFiles:
    if not isinstance(album, str | os.PathLike):
        try:
            paths = tuple(map(Path, album))
        except TypeError:
            raise UsageError(
                "an album is a folder, a loaded album, or a list of paths or photos"
            ) from None
        name = album.name if isinstance(album, SeveralPaths) else FROM_LIST
        return AlbumFiles(name, list_photos(paths, written), paths)
    if album == "":  # an unset shell variable must not mean the working directory
        raise UsageError("the album's name is empty; give a folder of photos")
    return AlbumFiles(os.fspath(album), find_photos(Path(album), written), Path(album))


def _device_of(folder: PathLike) -> int | None:
    try:
        return os.stat(folder).st_dev
    except OSError:
        return None
