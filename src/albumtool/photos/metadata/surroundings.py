"""What the sources outside a photo's own files get to look at."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from albumtool.photos.files import names_in
from albumtool.photos.metadata.facts import Facts
from albumtool.photos.names import Name
from albumtool.progress import Progress


class Subject(Protocol):
    """A file to be described."""

    @property
    def path(self) -> Path: ...

    @property
    def name(self) -> Name: ...

    @property
    def own_time(self) -> datetime | None:
        """The time that the file itself states, if it states more than a day."""


class Finding(NamedTuple):
    subject: Subject
    facts: Facts
    file: Path | None = None  # one that describes this subject alone, and so travels with it


Findings = Iterator[Finding]


@dataclass(frozen=True)
class Surroundings:
    """Folders are absolute, with links left as they are."""

    roots: Sequence[Path]  # the album's folders, or the one that holds all of a list's paths
    folders: Mapping[Path, Sequence[Subject]]
    records: Sequence[Path]  # the album's JSON files that are no photo's sidecar
    progress: Progress
    ignores_folders: bool
    sidecars: Callable[[Subject], Sequence[Facts]]  # what a subject's own say
    other_names: Mapping[Path, Sequence[Path]]  # the links to a file, and where its own leads
    listed: dict[Path, list[str]] = field(default_factory=dict)

    def names_in(self, folder: Path) -> list[str]:
        """Of any folder, in the album or beside it."""
        if folder not in self.listed:
            self.listed[folder] = names_in(folder)
        return self.listed[folder]

    def below_root(self, folder: Path) -> list[Path]:
        """`folder` and those around it, up to and including the root."""
        around = (folder, *folder.parents)
        return [each for each in around if any(map(each.is_relative_to, self.roots))]
