"""Where albumtool keeps its own files, and how it writes any file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from albumtool.rights import UNLIMITED, Rights, created

PARTIAL_PREFIX = ".albumtool-partial-"


def cache_folder() -> Path:
    chosen = os.environ.get("ALBUMTOOL_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("albumtool", False)


def data_folder() -> Path:
    """For what the user made, which clearing the cache must not remove."""
    chosen = os.environ.get("ALBUMTOOL_DATA_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("albumtool", False)


def shipped(name: str) -> Path:
    """A file of `models/`, which is inside the package in a wheel and beside `src/` in a clone."""
    package = Path(__file__).parent
    in_wheel = package / "models"
    return (in_wheel if in_wheel.is_dir() else package.parents[1] / "models") / name


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """A fresh name to write to, which becomes `target` only if the block finishes."""
    partial = target.with_name(PARTIAL_PREFIX + secrets.token_hex(8))
    try:
        yield partial
        os.replace(partial, target)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_atomically(target: Path, content: bytes, rights: Rights = UNLIMITED) -> None:
    with atomic_path(target) as partial, created(partial, rights) as file:
        file.write(content)
