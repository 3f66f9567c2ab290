"""Reference summaries from either source: a CSV file, or folders of favourites."""

import os
from pathlib import Path

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.progress import SILENT, Progress
from albumtool.training.datasets.favourites import picks_from_favourites
from albumtool.training.datasets.picked_album import PickedAlbum
from albumtool.training.datasets.picks_csv import picks_from_csv


def read_picks(path: Path, progress: Progress = SILENT) -> list[PickedAlbum]:
    """The albums of a CSV (`album,picker,photo`) or of a folder, in order of name."""
    if not os.path.exists(path):
        raise UsageError(f"{path} does not exist")
    try:
        albums = picks_from_favourites(path, progress) if path.is_dir() else picks_from_csv(path)
    except OSError as error:
        raise AlbumtoolError(f"cannot read {error.filename}: {error.strerror}") from error
    return sorted(albums, key=lambda album: album.name)
