"""Reading services' JSON records, in which any value may be missing or of another type."""

import json
import math
from pathlib import Path
from typing import Any

from albumtool.errors import PhotoError
from albumtool.photos.files import read_file
from albumtool.photos.limits import MAX_SIDECAR_BYTES
from albumtool.progress import Progress


def parse_json(content: bytes) -> Any:
    """Raises ValueError if it is not JSON."""
    try:
        return json.loads(content)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def read_record(path: Path, progress: Progress) -> Any:
    """None, with a warning, if it cannot be read."""
    try:
        return parse_json(read_file(path, MAX_SIDECAR_BYTES)[0])
    except (PhotoError, ValueError) as error:
        progress.warn(f"cannot read {path}, so its dates and positions are not used: {error}")
        return None


def number_at(record: Any, *keys: str) -> float:
    """NaN if there is none."""
    try:
        for key in keys:
            record = record[key]
        return float(record)
    except (KeyError, TypeError, ValueError, OverflowError):
        return math.nan
