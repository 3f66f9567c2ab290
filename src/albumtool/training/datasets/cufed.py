"""ML-CUFED's own layout: `images/<album>/`, `event_type.json` and `image_importance.json`."""

import json
import math
from pathlib import Path, PurePosixPath
from typing import Any

from albumtool.errors import AlbumtoolError
from albumtool.photos.names import STILL
from albumtool.training.datasets.entries import ListedAlbum

EVENT_TYPES, IMPORTANCE = "event_type.json", "image_importance.json"


def is_cufed(root: Path) -> bool:
    return (root / EVENT_TYPES).exists() or (root / IMPORTANCE).exists()


def read_event_types(root: Path) -> list[ListedAlbum]:
    file = root / EVENT_TYPES
    entries = []
    for album, listed in _read(file).items():
        labels = [listed] if isinstance(listed, str) else listed
        if not (
            isinstance(labels, list)
            and labels
            and all(isinstance(label, str) and label.strip() for label in labels)
        ):
            raise AlbumtoolError(f"{file}: the album {album} needs a list of one or more labels")
        entries.append(ListedAlbum(root / "images" / album, frozenset(labels)))
    return entries


def read_importance(root: Path) -> dict[Path, dict[str, float]]:
    """For each album's folder, the scores of its photos by `photo_id`."""
    file = root / IMPORTANCE
    albums = {}
    for album, rows in _read(file).items():
        try:
            scores = {photo_id(photo): float(score) for _, photo, score in rows}
            if not all(map(math.isfinite, scores.values())):
                raise ValueError
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise AlbumtoolError(
                f'{file}: each row of the album {album} must be [id, "album/photo", score]'
            ) from error
        albums[root / "images" / album] = scores
    return albums


def photo_id(name: str) -> str:
    """The published file leaves the suffix off."""
    path = PurePosixPath(name.replace("\\", "/").casefold())
    return path.stem if path.suffix in STILL else path.name


def _read(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(file.read_bytes())
    except OSError as error:
        raise AlbumtoolError(f"cannot read {file}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise AlbumtoolError(f"{file} is not JSON: {error}") from error
    if not isinstance(content, dict) or not content:
        raise AlbumtoolError(f"{file} must be a JSON object with an entry for each album")
    if any("\0" in album or not album.strip() for album in content):
        raise AlbumtoolError(f"{file} has an album whose name no folder can have")
    return content
