"""The default path on a CPU: SigLIP in int8, run by ONNX Runtime."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.backbones import Pixels
from albumtool.backbone.runtime import converted, session_of
from albumtool.backbone.siglip import image_weights, patches_of
from albumtool.progress import Progress
from albumtool.system.workers import map_ahead

_GRAPH_VERSION = 4  # raise it with any change to the conversion


class OnnxTower:
    def __init__(self, weights: Path, progress: Progress) -> None:
        def to_int8() -> bytes:
            from albumtool.backbone.int8.convert import convert

            progress.note("Converting the backbone to int8 for this computer, once")
            return convert(image_weights(weights))

        self._session = session_of(converted("siglip-int8", _GRAPH_VERSION, to_int8, progress))

    def embed(self, photos: Iterable[Pixels]) -> Iterator[NDArray[np.float32]]:
        return map_ahead(self._embed_one, photos)

    def _embed_one(self, photo: Pixels) -> NDArray[np.float32]:
        return np.hstack(
            [each.ravel() for each in self._session.run(None, {"patches": patches_of(photo)})]
        )
