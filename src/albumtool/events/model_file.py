"""The safetensors file that holds a trained PETA model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from albumtool.errors import AlbumtoolError
from albumtool.events.occasions import Occasion
from albumtool.events.peta import Calibration, EventModel, PetaConfig
from albumtool.system.storage import shipped, write_atomically

FORMAT = "albumtool-events"
FORMAT_VERSION = 3  # version 2 has no scene centre or scale, and version 1 no occasions either
SHIPPED_FILE = "events.safetensors"
_EXTRA = "extras."


def save_model(model: EventModel, file: Path) -> None:
    # One key, since safetensors orders several at random and a seeded run should repeat exactly.
    about = {"version": FORMAT_VERSION, "config": asdict(model.config)}
    tensors = {name: np.ascontiguousarray(w, np.float16) for name, w in model.weights.items()}
    tensors |= {_EXTRA + name: np.ascontiguousarray(extra) for name, extra in model.extras.items()}
    try:
        write_atomically(file, safetensors.numpy.save(tensors, {FORMAT: json.dumps(about)}))
    except OSError as error:
        raise AlbumtoolError(f"cannot write the model {file}: {error.strerror}") from error


def load_model(file: Path | None = None) -> EventModel:
    """The model in `file`, or the shipped one."""
    return _shipped_model() if file is None else _read(file)


@cache
def _shipped_model() -> EventModel:
    return _read(shipped(SHIPPED_FILE))


def _read(file: Path) -> EventModel:
    if not file.is_file():
        raise AlbumtoolError(f"the model {file} does not exist, or is not a file")
    try:
        with safetensors.safe_open(file, "np") as stored:
            version, config = _header_in(stored.metadata() or {}, file)
            weights = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        extra_names = [name for name in weights if name.startswith(_EXTRA)]
        extras = {name.removeprefix(_EXTRA): weights.pop(name) for name in extra_names}
        if version < 3 and "scene_keys" in weights:
            weights["scene_centre"] = np.zeros(weights["scene_keys"].shape[1:])
        if len(weights) < config.depth or weight_shapes(config) != {
            name: weight.shape for name, weight in weights.items()
        }:
            raise ValueError("its weights do not match its configuration")
        weights = {name: weight.astype(np.float32) for name, weight in weights.items()}
        if not all(np.isfinite(weight).all() for weight in weights.values()):
            raise ValueError("some weights are not numbers")
    except OSError as error:
        raise AlbumtoolError(f"cannot read the model {file}: {error}") from error
    except (safetensors.SafetensorError, ValueError, TypeError, KeyError) as error:
        raise AlbumtoolError(f"the model {file} is damaged or not a model: {error}") from error
    return EventModel(config, weights, extras)


def _header_in(metadata: Mapping[str, str], file: Path) -> tuple[int, PetaConfig]:
    if FORMAT not in metadata:
        raise AlbumtoolError(f"{file} is not an event model; `albumtool train` writes those")
    about = json.loads(metadata[FORMAT])
    if about["version"] > FORMAT_VERSION:
        raise AlbumtoolError(
            f"the model {file} has format version {about['version']}, from a newer albumtool; "
            "upgrade albumtool to use it"
        )
    fields = _with_tuples(about["config"])
    occasions = tuple(Occasion(**_with_tuples(each)) for each in fields.pop("occasions", ()))
    numbers = fields.pop("calibration", None)
    calibration = Calibration(*map(float, numbers)) if numbers else None
    config = PetaConfig(**fields, occasions=occasions, calibration=calibration)
    sizes = (config.depth, config.heads, config.sample_size, len(config.labels))
    if (
        not all(isinstance(size, int) and size > 0 for size in sizes)
        or config.width % config.heads
        or not (config.scenes or config.direct)
        or not all(isinstance(name, str) for name in (config.backbone, *config.labels))
        or not 0 <= config.threshold <= 1
        or not 0 < config.scene_scale < 1e4
        or not _is_tree(occasions, config.labels)
        or (calibration and not (calibration.temperature > 0 and np.isfinite(calibration).all()))
    ):
        raise ValueError("its configuration is impossible")
    return about["version"], config


def _with_tuples(record: Any) -> dict[str, Any]:
    return {
        key: tuple(each) if isinstance(each, list) else each for key, each in dict(record).items()
    }


def _is_tree(occasions: Sequence[Occasion], labels: Sequence[str]) -> bool:
    names = {""}
    for each in occasions:
        is_text = all(isinstance(text, str) for text in (each.name, *each.dates))
        is_known = each.parent in names and {*each.labels, *each.also} <= {*labels}
        if not (is_text and is_known) or each.name in names or len(each.dates) not in (0, 2):
            return False
        names.add(each.name)
    return True


def weight_shapes(config: PetaConfig) -> dict[str, tuple[int, ...]]:
    """Every weight of a model with this configuration."""
    width = config.width
    shapes: dict[str, tuple[int, ...]] = {"cls": (width,), "appeal": (width,)}
    if config.positions:
        shapes["positions"] = (config.sample_size, width)
    if config.scenes:
        shapes["scene_centre"] = (config.embedding_width,)
        shapes["scene_keys"] = (config.scenes, config.embedding_width)
        shapes["scene_values"] = (config.scenes, width)
    layers: dict[str, tuple[int, ...]] = {"norm": (width,), "head": (len(config.labels), width)}
    if config.occasions:
        layers["occasion_head"] = (len(config.occasions) + 1, width)
    if config.direct:
        layers["direct"] = (width, config.embedding_width)
    for block in range(config.depth):
        layers |= {
            f"blocks.{block}.norm1": (width,),
            f"blocks.{block}.qkv": (3 * width, width),
            f"blocks.{block}.proj": (width, width),
            f"blocks.{block}.norm2": (width,),
            f"blocks.{block}.fc1": (config.mlp_width, width),
            f"blocks.{block}.fc2": (width, config.mlp_width),
        }
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return shapes
