"""What was worked out from a large folder, kept for as long as nothing that it rests on changes.

It rests on albumtool's code, on every file in the folder, hidden or not, on the marks of the
folders above it, and on the folders beside it in which an export's records were looked for.
"""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

import albumtool
from albumtool.album.album import Album
from albumtool.album.files import AlbumFiles
from albumtool.album.snapshot_file import array_in, arrays_of, catalog_in, packed, unpacked
from albumtool.indexing.cache import SNAPSHOTS
from albumtool.output.folders.manifest import written_files
from albumtool.photos import names
from albumtool.photos.bundles import bundle_around
from albumtool.photos.find import find_photos
from albumtool.photos.survey import Survey
from albumtool.signals.faces import NOBODY, Faces
from albumtool.system.paths import real_path
from albumtool.system.rights import Rights, created
from albumtool.system.storage import atomic_path, cache_folder

VERSION = 1
LEAST_FILES = 3000  # fewer are worked out in a third of a second
_MOST_KEPT = 4
_DAMAGE = (OSError, ValueError, KeyError, EOFError, BadZipFile, RuntimeError, msgspec.DecodeError)


@dataclass(frozen=True)
class _About:
    version: int
    state: str  # of the folder
    beside: list[Path]
    state_beside: str
    kinds: dict[str, str]  # of the features, by column
    failures: list[tuple[Path, str]]
    warnings: list[str]


class Snapshot:
    """Make it before any file is read, so that a change during the run outdates it."""

    def __init__(self, found: AlbumFiles, shifts: Sequence[str]) -> None:
        assert found.folder
        self._found, self._was_listed = found, found.is_listed()
        ways = {name: value for name, value in sorted(found.changes.items()) if value}
        key = ascii((found.folder, found.top, ways, [*shifts])).encode()
        self._file = cache_folder() / SNAPSHOTS.replace("*", hashlib.sha256(key).hexdigest()[:32])
        self._survey, self._beside = _survey_of(found), Survey()
        self.is_wanted = self._survey.is_sure and self._survey.files >= LEAST_FILES
        self._kinds: Mapping[str, str] | None = None  # of the stored one, if that holds

    def open(
        self, kinds: Mapping[str, str], still_fail: Callable[[dict[Path, str]], bool]
    ) -> tuple[Album, list[str]] | None:
        """All its photos with those features, and the warnings that reading them gave."""
        with suppress(*_DAMAGE), ZipFile(self._file) as file:
            about: _About = unpacked(array_in(file, "about"), _About)
            (beside := Survey()).add_folders(about.beside)
            states = VERSION, self._survey.digest, beside.digest
            if (about.version, about.state, about.state_beside) != states:
                return None
            if not still_fail(dict(about.failures)):
                return None
            if kinds.items() <= about.kinds.items():
                return self._album_in(file, [*kinds]), about.warnings
            self._kinds = about.kinds
        return None

    def _album_in(self, file: ZipFile, wanted: Sequence[str]) -> Album:
        with ThreadPoolExecutor(1) as pool:  # reading and checking them needs no lock
            features = {name: pool.submit(array_in, file, f"feature {name}") for name in wanted}
            catalog, digests = catalog_in(file)
        columns = {name: each.result() for name, each in features.items()}
        media = (*catalog.photos, *catalog.videos)
        photos = tuple(map(media.__getitem__, array_in(file, "order").tolist())) if wanted else ()
        faces = Faces.none(len(photos))
        if (rows := columns.pop("faces", None)) is not None:
            faces = Faces(rows, array_in(file, "face starts"), np.full(len(rows), NOBODY))
        found = self._found
        return Album(found.name, catalog, digests, photos, columns, found.top, faces)

    def save(
        self,
        whole: Album,
        kinds: Mapping[str, str],
        failures: Mapping[Path, str],
        warnings: Sequence[str],
    ) -> None:
        """A fault only costs the next run its time."""
        if self._kinds is not None and kinds.items() <= self._kinds.items():
            return
        found, catalog = self._found, whole.catalog
        beside = sorted(f for f in catalog.looked_into if not f.is_relative_to(found.top))
        self._beside.add_folders(beside)
        if not self._beside.is_sure or (self._was_listed and self._lists_other_files()):
            return
        states = self._survey.digest, beside, self._beside.digest
        about = _About(VERSION, *states, {**kinds}, [*failures.items()], [*warnings])
        place = {each.digest: at for at, each in enumerate((*catalog.photos, *catalog.videos))}
        features = {**whole.columns, "faces": whole.faces.rows}
        with suppress(OSError, UnicodeError):
            arrays: dict[str, Any] = {
                "about": packed(about),
                **arrays_of(catalog, whole.digests),
                "order": np.array([place[photo.digest] for photo in whole.photos]),
                "face starts": whole.faces.starts,
                **{f"feature {name}": np.ascontiguousarray(features[name]) for name in kinds},
            }
            with atomic_path(self._file) as partial, created(partial, Rights(0o600)) as file:
                np.savez(file, **arrays)
            newest = sorted(cache_folder().glob(SNAPSHOTS), key=os.path.getmtime, reverse=True)
            for old in newest[_MOST_KEPT:]:
                old.unlink()

    def _lists_other_files(self) -> bool:
        """A file may have come between its listing and its survey."""
        assert self._found.folder
        return find_photos(self._found.folder, written_files) != self._found.list_files()


def _survey_of(found: AlbumFiles) -> Survey:
    survey, real = Survey(), Path(real_path(found.top))
    survey.is_sure = not (bundle_around(found.top) or bundle_around(real))  # its marks lie outside
    for folder in (*found.top.parents, real, *real.parents):
        marks = (".nomedia", names.MANIFEST_NAME)
        survey.add_facts(folder, *(os.path.lexists(folder / mark) for mark in marks))
    survey.add_tree(found.top, names.is_clutter)
    if survey.files >= LEAST_FILES:
        (code := Survey()).add_tree(Path(albumtool.__file__).parent, "__pycache__".__eq__)
        survey.add_facts(code.digest)
    return survey
