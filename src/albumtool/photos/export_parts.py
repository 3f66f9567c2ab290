"""Exports that come in several archives, and were unpacked side by side."""

import os
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

_PART = re.compile(
    r"(takeout)(?:[-_ ]*\(?\d+\)?)?|(icloud[ \xa0].*?) \w+ \d+ \w+ \d+", re.IGNORECASE
)
# The folder that an archive unpacks into: takeout-20240115T101500Z-002, or "part 2".
_ARCHIVE = re.compile(r"(takeout.*?|part|teil|zip|)[-_ ]*\(?\d{1,3}\)?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def as_one_export(folder: str) -> str:
    """The same for the absolute folders that would be one, had the parts been unpacked together."""
    parts = [*Path(folder).parts]
    for at in _numbered(parts):
        match = _PART.fullmatch(parts[at]) or _ARCHIVE.fullmatch(parts[at])
        parts[at] = f"{(match[1] or match[match.re.groups] or '').lower() if match else ''}*"
    return os.path.join(*parts)


def is_export_top(name: str) -> bool:
    return _PART.fullmatch(name) is not None


def in_other_parts(folder: Path, names_in: Callable[[Path], Sequence[str]]) -> list[Path]:
    """Where the absolute `folder` would be in each of the other parts of its export."""
    parts, key = folder.parts, as_one_export(str(folder))
    numbered = _numbered(parts)
    found = [Path(*parts[: min(numbered)])] if numbered else []
    for at in sorted(numbered):
        found = [
            outer / name
            for outer in found
            for name in names_in(outer)
            if _PART.fullmatch(name) or (at < max(numbered) and _ARCHIVE.fullmatch(name))
        ]
    others = (part.joinpath(*parts[max(numbered) + 1 :]) for part in found)
    return [other for other in others if other != folder and as_one_export(str(other)) == key]


def _numbered(parts: Sequence[str]) -> list[int]:
    """Which folders of a path are named for a part: the export's own, and its archive's."""
    last = next((at for at in reversed(range(len(parts))) if _PART.fullmatch(parts[at])), None)
    if last is None:
        return []
    return [last - 1, last] if _ARCHIVE.fullmatch(parts[last - 1]) else [last]
