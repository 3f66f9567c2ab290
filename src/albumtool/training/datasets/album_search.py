"""Looking through an album's folder for the files that people name."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from albumtool.photos.names import STILL, is_clutter


def walk(root: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not is_clutter(name))
        yield Path(folder), subfolders, sorted(name for name in files if not is_clutter(name))


def photo_files(root: Path) -> Iterator[Path]:
    for folder, _, files in walk(root):
        paths = (folder / name for name in files)
        yield from (path for path in paths if path.suffix.lower() in STILL and os.path.isfile(path))


def loose(name: str) -> str:
    """Forgives letter case, accents as macOS spells them, and no-break spaces."""
    return unicodedata.normalize("NFKC", name).casefold()
