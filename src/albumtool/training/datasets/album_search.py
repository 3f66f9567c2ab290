"""Looking through an album's folder for the files that people name."""

import os
from collections.abc import Iterator
from pathlib import Path

from albumtool.photos.names import STILL, is_clutter
from albumtool.system.trees import walk


def photo_files(root: Path) -> Iterator[Path]:
    for folder in walk(root, is_clutter):
        paths = (folder.path / entry.name for entry in folder.others)
        yield from (path for path in paths if path.suffix.lower() in STILL and os.path.isfile(path))
