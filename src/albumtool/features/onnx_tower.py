"""The default path on a CPU: SigLIP in int8, run by ONNX Runtime."""

import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from albumtool.features.backbones import SIGLIP, Pixels
from albumtool.features.siglip import image_weights, patches_of
from albumtool.features.weights import weights_folder
from albumtool.features.workers import map_ahead
from albumtool.progress import Progress
from albumtool.storage import cache_folder, write_atomically


class OnnxTower:
    def __init__(self, version: int, weights: Path | None, progress: Progress) -> None:
        # Official builds report to Microsoft unless this is set before they load (see Privacy.md
        # in the package); the call covers Windows' tracing.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # A photo for each core scales better than all cores on one photo, and needs no batch.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            _graph(version, weights, progress), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, photos: Iterable[Pixels]) -> Iterator[NDArray[np.float32]]:
        return map_ahead(self._embed_one, photos)

    def _embed_one(self, photo: Pixels) -> NDArray[np.float32]:
        return self._session.run(None, {"patches": patches_of(photo)})[0].ravel()


def _graph(version: int, weights: Path | None, progress: Progress) -> bytes:
    """The converted model, from the cache folder if it is there and whole."""
    stem = f"siglip-int8-{version}"
    for file in sorted(cache_folder().glob(f"{stem}-*.onnx")):
        if os.access(file, os.R_OK) and file.name == _named(stem, graph := file.read_bytes()):
            return graph
    from albumtool.features.quantize import convert

    folder = weights_folder(SIGLIP, weights, progress)
    progress.note("Converting the backbone to int8 for this computer, once")
    graph = convert(image_weights(folder))
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        write_atomically(cache_folder() / _named(stem, graph), graph)
    except OSError as error:
        progress.warn(f"cannot keep the converted backbone in {cache_folder()}: {error.strerror}")
    return graph


def _named(stem: str, graph: bytes) -> str:
    return f"{stem}-{zlib.crc32(graph):08x}.onnx"
