"""The default path on a CPU: SigLIP in int8, run by ONNX Runtime."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from huggingface_hub import constants
from numpy.typing import NDArray

from albumtool.backbone.backbones import Pixels
from albumtool.backbone.siglip import image_weights, patches_of
from albumtool.progress import Progress
from albumtool.system.storage import write_atomically
from albumtool.system.workers import map_ahead

_GRAPH_VERSION = 3  # raise it with any change to the conversion


class OnnxTower:
    def __init__(self, weights: Path, progress: Progress) -> None:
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
            _graph(weights, progress), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, photos: Iterable[Pixels]) -> Iterator[NDArray[np.float32]]:
        return map_ahead(self._embed_one, photos)

    def _embed_one(self, photo: Pixels) -> NDArray[np.float32]:
        return self._session.run(["embedding"], {"patches": patches_of(photo)})[0].ravel()


def _graph(weights: Path, progress: Progress) -> bytes:
    """The converted model. It is kept where the hub keeps files derived from its downloads."""
    folder = Path(constants.HF_ASSETS_CACHE, "albumtool")
    for file in sorted(_converted(folder, _GRAPH_VERSION)):
        # The checksum in its name shows that the file is whole.
        if os.access(file, os.R_OK) and file.name == _name(graph := file.read_bytes()):
            return graph
    from albumtool.backbone.int8.convert import convert

    progress.note("Converting the backbone to int8 for this computer, once")
    graph = convert(image_weights(weights))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / _name(graph), graph)
        for version in range(_GRAPH_VERSION):
            for outdated in _converted(folder, version):
                with suppress(OSError):
                    outdated.unlink()
    except OSError as error:
        progress.warn(f"cannot keep the converted backbone in {folder}: {error.strerror}")
    return graph


def _converted(folder: Path, version: int) -> Iterator[Path]:
    return folder.glob(f"siglip-int8-{version}-{'[0-9a-f]' * 8}.onnx")


def _name(graph: bytes) -> str:
    return f"siglip-int8-{_GRAPH_VERSION}-{zlib.crc32(graph):08x}.onnx"
