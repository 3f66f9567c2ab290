"""A catalog as arrays, from which objects are made as needed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from albumtool.album.photo_table import table_arrays, table_in
from albumtool.indexing.array_file import Arrays, decoded, encoded
from albumtool.photos.photo import Catalog, Omission, Video
from albumtool.photos.shots import Shot

_K = TypeVar("_K")
_V = TypeVar("_V")


@dataclass(frozen=True)
class _Rest:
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
    rest = _Rest(
        catalog.videos,
        catalog.skipped,
        catalog.left_out,
        {**catalog.resaves},
        catalog.with_regions,
        [*catalog.unused_versions.items()],
        [*catalog.other_digests.items()],
    )
    return {**table_arrays(catalog.photos), "rest": encoded(rest), "shots": encoded(catalog.shots)}


def catalog_in(array: Arrays) -> Catalog:
    rest: _Rest = decoded(array("rest"), _Rest)
    shots = array("shots")
    return Catalog(
        table_in(array),
        rest.skipped,
        rest.left_out,
        rest.videos,
        shots=_Later(lambda: decoded(shots, dict[str, list[Shot]])),
        resaves=rest.resaves,
        with_regions=rest.with_regions,
        unused_versions=dict(rest.unused_versions),
        other_digests=dict(rest.other_digests),
    )
