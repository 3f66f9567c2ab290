"""A weighted choice of components, and its file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from albumtool.errors import AlbumtoolError
from albumtool.summary.components import BANK, PIXEL_WORDS
from albumtool.summary.functions import Coverage
from albumtool.summary.ground_set import GroundSet
from albumtool.system.storage import shipped, write_atomically

FORMAT = "albumtool-mixture"
VERSION = 1
_LARGEST_FILE = 1 << 20


@dataclass(frozen=True)
class Mixture:
    weights: Mapping[str, float]  # by component name; positive, and summing to 1
    training: Mapping[str, Any] = field(default_factory=dict)  # how it was learned, for people

    @property
    def word_kinds(self) -> tuple[str, ...]:
        """The kinds of visual words that `Signals.words` must hold."""
        used = {BANK[name].feature for name in self.weights}
        return tuple(kind for kind in PIXEL_WORDS if kind in used)

    @property
    def rewards(self) -> frozenset[str]:
        return frozenset(BANK[name].reward for name in self.weights)


def weighted_components(mixture: Mixture, ground: GroundSet) -> list[Coverage]:
    """On one album. Their sum is F_w of the paper's section 3."""
    return [BANK[name].scaled(ground).times(weight) for name, weight in mixture.weights.items()]


def save_mixture(mixture: Mixture, path: Path) -> None:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "components": {name: round(weight, 6) for name, weight in mixture.weights.items()},
        "training": dict(mixture.training),
    }
    try:
        write_atomically(path, (json.dumps(content, indent=2) + "\n").encode())
    except OSError as error:
        raise AlbumtoolError(f"cannot write {path}: {error.strerror}") from error


def load_mixture(path: Path | None = None) -> Mixture:
    """The mixture in `path`, or the shipped one."""
    path = path or shipped("mixture.json")
    try:
        with path.open("rb") as file:
            raw = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise AlbumtoolError(f"cannot read the mixture {path}: {error.strerror}") from error
    try:
        return _parse(raw)
    except (ValueError, RecursionError) as error:
        raise AlbumtoolError(f"cannot use the mixture {path}: {error}") from error


def is_mixture_file(path: Path) -> bool:
    """Whether `learn` wrote it, and so may replace it."""
    try:
        return path.is_file() and bool(load_mixture(path))
    except AlbumtoolError:
        return False


def _parse(raw: bytes) -> Mixture:
    if len(raw) > _LARGEST_FILE:
        raise ValueError("it is over 1 MB, so `albumtool learn` did not write it")
    try:
        content = json.loads(raw)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON ({error.msg})") from error
    except UnicodeDecodeError as error:
        raise ValueError("it is not a text file") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError("it is not a file that `albumtool learn` writes")
    version = content.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"its format, version {version}, is newer; upgrade albumtool")
    if version != VERSION:
        raise ValueError("its version is missing or damaged")
    weights = content.get("components")
    if not isinstance(weights, dict):
        raise ValueError("it lists no components")
    for name, weight in weights.items():
        if name not in BANK:
            raise ValueError(f"it names an unknown component, {name!r}")
        if type(weight) not in (int, float) or not 0 <= weight < 1e30:
            raise ValueError(f"the weight of {name} is not a number of 0 or more")
    total = sum(weights.values())
    if total == 0:
        raise ValueError("no component has any weight")
    training = content.get("training")
    return Mixture(
        {name: weight / total for name, weight in weights.items() if weight > 0},
        training if isinstance(training, dict) else {},
    )
