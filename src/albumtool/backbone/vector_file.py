"""Shipped vectors that were worked out with the backbone, so that no user need do it again."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.errors import AlbumtoolError
from albumtool.system.storage import write_atomically

FORMAT_VERSION = 1


def write_vectors(path: Path, vectors: Mapping[str, NDArray[np.floating]]) -> None:
    # One entry, because safetensors writes several in any order and rebuilds would then differ.
    about = json.dumps({"version": FORMAT_VERSION, "backbone": SIGLIP_NAME})
    halves = {name: array.astype(np.float16) for name, array in vectors.items()}
    write_atomically(path, save(halves, {"albumtool-vectors": about}))


def read_vectors(path: Path, names: Collection[str]) -> dict[str, NDArray[np.float32]]:
    try:
        with safe_open(path, "numpy") as file:
            if json.loads(file.metadata()["albumtool-vectors"])["version"] > FORMAT_VERSION:
                raise AlbumtoolError(f"{path} was written by a newer albumtool; upgrade to use it")
            return {name: file.get_tensor(name).astype(np.float32) for name in names}
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise AlbumtoolError(f"{path} is missing or damaged; reinstall albumtool") from error
