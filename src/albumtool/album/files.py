"""An album's files, before any is opened."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from albumtool.album.options import AlbumSource, PathLike, SeveralPaths
from albumtool.errors import UsageError
from albumtool.indexing.survey import Survey, survey_if_large
from albumtool.output.folders.manifest import written_files
from albumtool.photos.find import FilesWrittenIn, Listing, find_photos, list_photos, require_folder
from albumtool.system.paths import folder_of

FROM_LIST = "-"
_WAYS_OF_READING = {"with_videos", "ignores_folders", "sources"}


@dataclass(frozen=True)
class AlbumFiles:
    name: str
    list_files: Callable[[], Listing]  # when first needed, which with a snapshot may be never
    source: Path | tuple[Path, ...]  # the folder or the list
    changes: Mapping[str, Any] = field(default_factory=dict)
    is_whole_folder: bool = False  # less what albumtool wrote into it
    survey: Callable[[], Survey | None] = lambda: None  # of a large folder

    @cached_property
    def listing(self) -> Listing:
        self.survey()  # first, so that what comes or goes in between counts as a change
        return replace(self.list_files(), **self.changes)

    @property
    def folder(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    @property
    def top(self) -> Path:
        return Path(os.path.abspath(self.folder)) if self.folder else self.listing.top

    def read_with(self, **changes: Any) -> "AlbumFiles":
        """With other fields in its listing."""
        is_whole = self.is_whole_folder and changes.keys() <= _WAYS_OF_READING
        return replace(self, changes={**self.changes, **changes}, is_whole_folder=is_whole)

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
        listing = list_photos(paths, written)
        return AlbumFiles(name, lambda: listing, paths)
    if album == "":  # an unset shell variable must not mean the working directory
        raise UsageError("the album's name is empty; give a folder of photos")
    require_folder(folder := Path(album))
    list_files = cache(partial(find_photos, folder, written))
    survey = cache(partial(survey_if_large, Path(os.path.abspath(folder))))
    return AlbumFiles(os.fspath(album), list_files, folder, {}, written is written_files, survey)


def _device_of(folder: PathLike) -> int | None:
    try:
        return os.stat(folder).st_dev
    except OSError:
        return None
