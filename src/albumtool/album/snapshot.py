"""A large folder's whole catalog, kept for as long as nothing that it rests on changes.

It rests on every file in the folder, hidden or not, on the marks of the folders above it, and on
the folders beside it in which an export's records were looked for.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from albumtool.album.files import AlbumFiles
from albumtool.album.snapshot_file import arrays_of, catalog_in
from albumtool.indexing.array_file import ArrayFile, Arrays, decoded, encoded
from albumtool.indexing.extract import Extractor
from albumtool.indexing.survey import State, Survey, combined, state_of
from albumtool.photos import names
from albumtool.photos.bundles import bundle_around
from albumtool.photos.photo import Catalog
from albumtool.progress import Progress
from albumtool.system.paths import real_path


@dataclass(frozen=True)
class _About:
    state: State  # of the folder, and of those beside it
    beside: list[Path]
    failures: list[tuple[Path, str]]
    warnings: list[str]


class Snapshot:
    """Make it before any file is read, so that a change during the run outdates it."""

    def __init__(self, found: AlbumFiles, survey: Survey, shifts: Sequence[str]) -> None:
        ways = {name: value for name, value in sorted(found.changes.items()) if value}
        self._file = ArrayFile("catalog", found.folder, found.top, ways, [*shifts])
        self._top, self._survey = found.top, survey
        self._inside = combined((survey.of_tree(found.top), _marks_above(found.top)))

    def open(self, extractor: Extractor, warnings: Progress) -> Catalog | None:
        """It repeats the warnings that reading the files gave."""

        def if_it_holds(array: Arrays) -> Catalog | None:
            about: _About = decoded(array("about"), _About)
            if about.state != self._state(about.beside):
                return None
            failures = dict(about.failures)
            extractor.extract([*failures], failures)  # memory or a download may have been lacking
            if extractor.failures != failures:
                return None
            catalog = catalog_in(array)
            for warning in about.warnings:
                warnings.warn(warning)
            return catalog

        return self._file.read(if_it_holds)

    def save(self, catalog: Catalog, failures: Mapping[Path, str], warnings: Sequence[str]) -> None:
        beside = sorted(f for f in catalog.looked_into if not f.is_relative_to(self._top))
        about = _About(self._state(beside), beside, [*failures.items()], [*warnings])
        if about.state.is_sure:
            with suppress(UnicodeError):
                self._file.write({"about": encoded(about), **arrays_of(catalog)})

    def _state(self, beside: Sequence[Path]) -> State:
        return combined((self._inside, self._survey.of_folders(beside)))


def _marks_above(top: Path) -> State:
    real = Path(real_path(top))
    marks = [
        (folder, [os.path.lexists(folder / mark) for mark in (".nomedia", names.MANIFEST_NAME)])
        for folder in (*top.parents, real, *real.parents)
    ]
    is_in_a_bundle = bundle_around(top) or bundle_around(real)  # whose marks lie outside
    return State(state_of(ascii(marks)).digest, not is_in_a_bundle)
