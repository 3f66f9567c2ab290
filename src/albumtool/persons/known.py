"""What the owner said about people, and its file in the data folder.

Only a person with a name has vectors there. The others are held as places in photos.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from albumtool.errors import AlbumtoolError
from albumtool.indexing.face_rows import VECTOR
from albumtool.system.rights import Rights
from albumtool.system.spelling import as_typed
from albumtool.system.storage import data_folder, write_atomically

VERSION = 1


class Spot(NamedTuple):
    """A face, by the middle of it. That outlasts a change of detector, as a number would not."""

    digest: str
    x: float
    y: float


@dataclass(frozen=True)
class Sighting:
    """A group of faces that the owner said are this person."""

    spots: tuple[Spot, ...]  # of a large group, some
    look: tuple[float, ...] = ()  # as `linkage.looks` gives it
    is_from_tags: bool = False  # those are read afresh, so its spots bind no face


@dataclass(frozen=True)
class Known:
    name: str | None = None
    hidden: bool = False
    sightings: tuple[Sighting, ...] = ()
    others: tuple[Spot, ...] = ()  # faces that are not this person

    def is_called(self, name: str) -> bool:
        return self.name is not None and as_typed(self.name) == as_typed(name.strip())


def people_file() -> Path:
    return data_folder() / "people.json"


def read_known() -> tuple[Known, ...]:
    path = people_file()
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > VERSION:
            raise AlbumtoolError(f"{path} is from a newer albumtool; upgrade to go on with it")
        return tuple(map(_known, record["people"]))
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except OSError as error:
        raise AlbumtoolError(f"cannot read people's names in {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError):
        raise AlbumtoolError(
            f"{path}, which holds people's names, is damaged; restore it, or move it away"
        ) from None


def write_known(people: Sequence[Known]) -> None:
    """Call it under `changing`."""
    if people:
        content = json.dumps({"version": VERSION, "people": [*map(asdict, people)]})
        write_atomically(people_file(), content.encode(), Rights(0o600))
    else:
        people_file().unlink(missing_ok=True)


@contextmanager
def changing() -> Iterator[None]:
    """So that of two runs that read the file and then write it, neither loses its change."""
    import filelock

    path = people_file()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with filelock.FileLock(path.with_suffix(".lock")):
            yield
    except OSError as error:
        raise AlbumtoolError(f"cannot store people's names in {path}: {error.strerror}") from error


def _known(record: Any) -> Known:
    sightings = tuple(
        Sighting(_spots(each["spots"]), tuple(map(float, each["look"])), bool(each["is_from_tags"]))
        for each in record["sightings"]
    )
    if any(len(each.look) not in (0, VECTOR.stop - VECTOR.start) for each in sightings):
        raise ValueError
    name = None if record["name"] is None else str(record["name"])
    return Known(name, bool(record["hidden"]), sightings, _spots(record["others"]))


def _spots(records: Any) -> tuple[Spot, ...]:
    return tuple(Spot(str(digest), float(x), float(y)) for digest, x, y in records)
