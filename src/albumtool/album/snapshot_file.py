"""A catalog and its features as one file of arrays, from which objects are made as needed."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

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


def packed(value: object) -> NDArray[np.uint8]:
    """Raises UnicodeError for a name that is no text."""
    return np.frombuffer(msgspec.json.encode(value, enc_hook=os.fspath), np.uint8)


def unpacked(array: NDArray[Any], kind: Any) -> Any:
    return msgspec.json.decode(array.data, type=kind, dec_hook=lambda _, text: Path(text))


def array_in(file: ZipFile, name: str) -> NDArray[Any]:
    """From `np.savez`, checked and read-only. `np.load` would copy it in small steps."""
    stream = io.BytesIO(content := file.read(f"{name}.npy"))
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)


def arrays_of(catalog: Catalog, digests: Mapping[Path, str]) -> dict[str, NDArray[Any]]:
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
    )
    return {
        "within": np.array(within),
        "names": packed([path.name for path in paths]),
        **{f"photo {c.name}": packed([*map(attrgetter(c.name), catalog.photos)]) for c in _COLUMNS},
        "rest": packed(rest),
        "shots": packed(catalog.shots),
        "digests": packed([*digests.items()]),
    }


def catalog_in(file: ZipFile) -> tuple[Catalog, Mapping[Path, str]]:
    rest: _Rest = unpacked(array_in(file, "rest"), _Rest)
    folders = map(rest.folders.__getitem__, array_in(file, "within").tolist())
    paths = [*map(Path.__truediv__, folders, unpacked(array_in(file, "names"), list[str]))]
    # A column at a time takes a fifth of the time that the frozen class's `__init__` would.
    photos = tuple(map(Photo.__new__, repeat(Photo, len(paths))))
    _fill(photos, "path", paths)
    for column in _COLUMNS:
        kind = list[column.type]  # type: ignore[name-defined]
        _fill(photos, column.name, unpacked(array_in(file, f"photo {column.name}"), kind))
    shots, digests = array_in(file, "shots"), array_in(file, "digests")
    catalog = Catalog(
        photos,
        rest.skipped,
        rest.left_out,
        rest.videos,
        shots=_Later(lambda: unpacked(shots, dict[str, list[Shot]])),
        resaves=rest.resaves,
        with_regions=rest.with_regions,
        unused_versions=dict(rest.unused_versions),
    )
    return catalog, _Later(lambda: dict(unpacked(digests, list[tuple[Path, str]])))


def _fill(photos: Sequence[Photo], name: str, values: Sequence[object]) -> None:
    deque(map(getattr(Photo, name).__set__, photos, values), 0)
