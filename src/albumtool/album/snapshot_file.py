"""A catalog as arrays, from which objects are made as needed."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from albumtool.indexing.array_file import Arrays, decoded, encoded
from albumtool.photos.photo import Catalog, Omission, Photo, Video
from albumtool.photos.shots import Shot
from albumtool.system.paths import folder_of

_K = TypeVar("_K")
_V = TypeVar("_V")

_COLUMNS = [each for each in fields(Photo) if each.name != "path"]


@dataclass(frozen=True)
class _Rest:
    folders: list[Path]
    videos: tuple[Video, ...]
    skipped: tuple[Omission, ...]
    left_out: tuple[Omission, ...]
    resaves: dict[str, str]
    with_regions: frozenset[str]
    unused_versions: list[tuple[Path, Path]]
    other_digests: list[tuple[Path, str]]


class _Later(Mapping[_K, _V]):
    """Most commands never look into it."""

    def __init__(self, make: Callable[[], dict[_K, _V]]) -> None:
        self._make = make

    @cached_property
    def _made(self) -> dict[_K, _V]:
        return self._make()

    def __getitem__(self, key: _K) -> _V:
        return self._made[key]

    def __iter__(self) -> Iterator[_K]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._made,)


def arrays_of(catalog: Catalog) -> dict[str, NDArray[Any]]:
    folders: dict[str, int] = {}
    paths = [photo.path for photo in catalog.photos]
    within = [folders.setdefault(folder_of(path), len(folders)) for path in paths]
    versions = [*catalog.unused_versions.items()]
    omitted = catalog.skipped, catalog.left_out
    rest = _Rest(
        [*map(Path, folders)],
        catalog.videos,
        *omitted,
        {**catalog.resaves},
        catalog.with_regions,
        versions,
        [*catalog.other_digests.items()],
    )
    return {
        "within": np.array(within),
        "names": encoded([path.name for path in paths]),
        **{
            f"photo {c.name}": encoded([*map(attrgetter(c.name), catalog.photos)]) for c in _COLUMNS
        },
        "rest": encoded(rest),
        "shots": encoded(catalog.shots),
    }


def catalog_in(array: Arrays) -> Catalog:
    rest: _Rest = decoded(array("rest"), _Rest)
    folders = map(rest.folders.__getitem__, array("within").tolist())
    paths = [*map(Path.__truediv__, folders, decoded(array("names"), list[str]))]
    # A column at a time takes a fifth of the time that the frozen class's `__init__` would.
    photos = tuple(map(Photo.__new__, repeat(Photo, len(paths))))
    _fill(photos, "path", paths)
    for column in _COLUMNS:
        kind = list[column.type]  # type: ignore[name-defined]
        _fill(photos, column.name, decoded(array(f"photo {column.name}"), kind))
    shots = array("shots")
    return Catalog(
        photos,
        rest.skipped,
        rest.left_out,
        rest.videos,
        shots=_Later(lambda: decoded(shots, dict[str, list[Shot]])),
        resaves=rest.resaves,
        with_regions=rest.with_regions,
        unused_versions=dict(rest.unused_versions),
        other_digests=dict(rest.other_digests),
    )


def _fill(photos: Sequence[Photo], name: str, values: Sequence[object]) -> None:
    deque(map(getattr(Photo, name).__set__, photos, values), 0)
