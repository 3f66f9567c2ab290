"""The shots of each of a large album's folders, kept for as long as its files are unchanged."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from albumtool.album.files import AlbumFiles
from albumtool.indexing.array_file import ArrayFile, decoded, encoded
from albumtool.indexing.packs import Pack
from albumtool.indexing.survey import Survey, combined, state_of
from albumtool.photos.gathering import FolderFiles, Gathered


class KeptFolders:
    def __init__(self, found: AlbumFiles, survey: Survey) -> None:
        self._pack = Pack(ArrayFile("folders", found.folder, found.top, found.listing.with_videos))
        self._survey = survey
        self._key = cache(self._key_of)
        self._new: dict[str, bytes] = {}

    def get(self, files: FolderFiles) -> Gathered | None:
        """Ask before the files are read."""
        if (key := self._key(files)) and key in self._pack:
            paths = _listed(files)  # making them again would take as long as all the rest
            with suppress(msgspec.DecodeError, KeyError):
                gathered: Gathered = decoded(self._pack[key], Gathered, paths.__getitem__)
                return gathered
        return None

    def put(self, files: FolderFiles, gathered: Gathered) -> None:
        """Not with a skipped file, which may be readable the next time."""
        if key := self._key(files):
            self._new.pop(key, None)
            if not gathered.skipped:
                with suppress(UnicodeError):
                    self._new[key] = encoded(gathered).tobytes()

    def save(self, folders: Iterable[FolderFiles]) -> None:
        """These, and no others."""
        keys = [k for k in map(self._key, folders) if k and (k in self._new or k in self._pack)]
        if self._pack.lacking(keys):
            self._pack.packed(keys, self._new, always=True)

    def _key_of(self, files: FolderFiles) -> str | None:
        """Which of its files are listed can depend on other folders, by links and manifests."""
        names = state_of("\0".join(_listed(files)))
        state = combined((self._survey.of_folders(files.folders), names))
        return state.digest if state.is_sure else None


def _listed(files: FolderFiles) -> dict[str, Path]:
    return {str(path): path for path in (*files.listing.stills, *files.listing.extras)}
