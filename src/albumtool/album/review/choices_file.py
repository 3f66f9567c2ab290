"""Where a review's choices are kept: outside the album, and outside the cache."""

import dataclasses
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from albumtool.album.files import AlbumFiles
from albumtool.album.filters import Filter
from albumtool.album.review.choices import Choices, Chosen, Start
from albumtool.errors import AlbumtoolError
from albumtool.system.paths import real_path
from albumtool.system.storage import data_folder, write_atomically

VERSION = 1


def choices_path(found: AlbumFiles, only: Filter | None) -> Path:
    """An album has one review for each set of filters."""
    paths = [found.source] if isinstance(found.source, Path) else found.source
    filters = {name: str(value) for name, value in vars(only or Filter()).items() if value}
    key = json.dumps([sorted(map(real_path, paths)), filters], sort_keys=True)
    return data_folder() / "reviews" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


@contextmanager
def locked(path: Path, album: str) -> Iterator[None]:
    lock = filelock.FileLock(path.with_suffix(".lock"), timeout=0)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise AlbumtoolError(f"{album} is already open in another review; use that one") from None
    except OSError as error:
        raise _unwritable(path, error) from error
    try:
        yield
    finally:
        lock.release()


def read_choices(path: Path) -> tuple[Choices, Start] | None:
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > VERSION:
            raise AlbumtoolError(f"{path} is from a newer albumtool; upgrade to go on with it")
        picks, removed = (tuple(map(_chosen, record[name])) for name in ("picks", "removed"))
        saved = {key: [*map(str, each)] for key, each in dict(record.get("saved", {})).items()}
        options = dict(record["options"]) if record.get("options") is not None else None
        return Choices(picks, removed, str(record["title"])), Start(options, saved)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise AlbumtoolError(
            f"{path}, which holds this album's choices, is damaged; delete it to start again"
        ) from None


def write_choices(path: Path, choices: Choices, start: Start) -> None:
    record = {"version": VERSION, **dataclasses.asdict(choices), **dataclasses.asdict(start)}
    try:
        write_atomically(path, json.dumps(record).encode())
    except OSError as error:
        raise _unwritable(path, error) from error


def _chosen(record: Any) -> Chosen:
    reasons = tuple(map(str, record["reasons"]))
    flags = bool(record["by_hand"]), bool(record["pinned"])
    return Chosen(str(record["digest"]), str(record["path"]), reasons, *flags)


def _unwritable(path: Path, error: OSError) -> AlbumtoolError:
    return AlbumtoolError(f"cannot store your choices in {path.parent}: {error.strerror}")
