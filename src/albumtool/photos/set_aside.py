"""The folders that `clean` moves files to. They are no part of an album."""

import re
from itertools import pairwise
from pathlib import Path

from albumtool.system.trees import Folder

SET_ASIDE = "Set aside"
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?: \(\d+\))?")


def lies_aside(path: Path) -> bool:
    """Only in a day's folder: an owner's own folder of that name is read like any other."""
    return SET_ASIDE in path.parts and any(
        outer == SET_ASIDE and _DAY.fullmatch(inner) for outer, inner in pairwise(path.parts)
    )


def skip_set_aside(folder: Folder) -> None:
    if folder.path.name == SET_ASIDE:
        folder.subfolders = [each for each in folder.subfolders if not _DAY.fullmatch(each.name)]
