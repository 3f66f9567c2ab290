"""What a data set is before any photo is opened."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Side = Literal["training", "validation", "test"]
SIDES: dict[str, Side] = {
    "train": "training",
    "training": "training",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "dev": "validation",
    "test": "test",
    "testing": "test",
}


@dataclass(frozen=True)
class ListedAlbum:
    """One album."""

    folder: Path
    labels: frozenset[str]
    aliases: tuple[Path, ...] = ()  # links to it or copies of it, filed under its other labels


@dataclass(frozen=True)
class Dataset:
    path: Path
    entries: tuple[ListedAlbum, ...]
    sides: Mapping[Side, tuple[ListedAlbum, ...]] = field(default_factory=dict)  # a CSV's own split

    @property
    def labels(self) -> set[str]:
        return {label for entry in self.entries for label in entry.labels}
