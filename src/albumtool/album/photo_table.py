"""Photos stored as a column for each field. One becomes an object only when it is asked for."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import Any, overload

from numpy.typing import NDArray

from albumtool.indexing.array_file import Arrays, decoded, encoded
from albumtool.photos.columns import Table, column
from albumtool.photos.photo import Photo

_FIELDS = {each.name: each.type for each in fields(Photo) if each.name != "path"}
_TYPES = {**_FIELDS, "folder": str, "name": str, "is_timed": bool, "is_withheld": bool}
_MOST_ONE_BY_ONE = 500  # whoever asks for more is going through them all


def table_arrays(photos: Sequence[Photo]) -> dict[str, NDArray[Any]]:
    return {f"photo {name}": encoded(column(photos, name)) for name in _TYPES}


def table_in(array: Arrays) -> Sequence[Photo]:
    stored = _Stored({name: array(f"photo {name}") for name in _TYPES})
    return _Rows(stored, range(len(stored.made)))


class _Stored:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays, self._columns = arrays, dict[str, list[Any]]()
        self.made: list[Any] = [None] * len(self.column("digest"))
        self.one_by_one = 0

    def column(self, name: str) -> list[Any]:
        if name not in self._columns:
            self._columns[name] = decoded(self._arrays[name], list[_TYPES[name]])  # type: ignore[valid-type]
        return self._columns[name]

    def make(self, rows: Iterable[int]) -> None:
        """A column at a time takes a fifth of the time that the frozen class's `__init__` would."""
        if not (new := sorted(row for row in rows if self.made[row] is None)):
            return
        photos = [*map(Photo.__new__, repeat(Photo, len(new)))]
        values = {name: map(self.column(name).__getitem__, new) for name in _FIELDS}
        folders, names = (map(self.column(name).__getitem__, new) for name in ("folder", "name"))
        values["path"] = map(Path.__truediv__, map(cache(Path), folders), names)
        for name, own in values.items():
            deque(map(getattr(Photo, name).__set__, photos, own), 0)
        deque(map(self.made.__setitem__, new, photos), 0)  # last, as other threads may be looking


class _Rows(Table[Photo]):
    def __init__(self, stored: _Stored, rows: Sequence[int]) -> None:
        self._stored, self._rows = stored, rows
        self._columns: dict[str, list[Any]] = {}

    def column(self, name: str) -> Sequence[Any]:
        if name not in self._columns:
            self._columns[name] = [*map(self._stored.column(name).__getitem__, self._rows)]
        return self._columns[name]

    def some(self, rows: Sequence[int]) -> "_Rows":
        return _Rows(self._stored, [*map(self._rows.__getitem__, rows)])

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Photo]:
        self._stored.make(self._rows)
        return map(self._stored.made.__getitem__, self._rows)

    @overload
    def __getitem__(self, at: int) -> Photo: ...

    @overload
    def __getitem__(self, at: slice) -> Sequence[Photo]: ...

    def __getitem__(self, at: int | slice) -> Photo | Sequence[Photo]:
        stored = self._stored
        if isinstance(at, slice):
            return _Rows(stored, self._rows[at])
        if stored.made[row := self._rows[at]] is None:
            stored.one_by_one += 1
            stored.make(self._rows if stored.one_by_one > _MOST_ONE_BY_ONE else [row])
        photo: Photo = stored.made[row]
        return photo

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ([*self],)
