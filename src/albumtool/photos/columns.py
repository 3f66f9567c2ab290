"""Looking at many photos at once, without making objects of those that are held as columns."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from albumtool.system.paths import folder_of

_P = TypeVar("_P")

_OF_THE_PATH: dict[str, Callable[[Any], str]] = {
    "folder": lambda photo: folder_of(photo.path),
    "name": attrgetter("path.name"),
}


class Table(Sequence[_P]):
    @abstractmethod
    def column(self, name: str) -> Sequence[Any]: ...

    @abstractmethod
    def some(self, rows: Sequence[int]) -> "Table[_P]": ...


def column(photos: Sequence[object], name: str) -> Sequence[Any]:
    """Each one's attribute of that name, or its path's "folder" or "name"."""
    if isinstance(photos, Table):
        return photos.column(name)
    return [*map(_OF_THE_PATH.get(name) or attrgetter(name), photos)]


def some(photos: Sequence[_P], rows: Sequence[int]) -> Sequence[_P]:
    return photos.some(rows) if isinstance(photos, Table) else (*map(photos.__getitem__, rows),)
