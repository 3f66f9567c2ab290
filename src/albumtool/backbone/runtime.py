"""ONNX Runtime sessions, for models that are converted once on the user's computer."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from albumtool.progress import Progress
from albumtool.system.storage import write_atomically


def derived_folder() -> Path:
    """Where the hub keeps files that are derived from its downloads."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "albumtool")


def session_of(graph: bytes) -> Any:
    # Official builds report to Microsoft unless this is set before they load (see Privacy.md in
    # the package); the call covers Windows' tracing.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A photo for each core scales better than all cores on one photo, and needs no batch.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def converted(model: str, version: int, convert: Callable[[], bytes], progress: Progress) -> bytes:
    """The graph that an earlier run kept, or a new one."""
    folder = derived_folder()

    def kept(version: int) -> Iterator[Path]:
        return folder.glob(f"{model}-{version}-{'[0-9a-f]' * 8}.onnx")

    def name_of(graph: bytes) -> str:
        """The checksum shows that the file is whole."""
        return f"{model}-{version}-{zlib.crc32(graph):08x}.onnx"

    for file in sorted(kept(version)):
        if os.access(file, os.R_OK) and file.name == name_of(graph := file.read_bytes()):
            return graph
    graph = convert()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name_of(graph), graph)
        for outdated in (file for earlier in range(version) for file in kept(earlier)):
            with suppress(OSError):
                outdated.unlink()
    except OSError as error:
        progress.warn(f"cannot keep the converted model in {folder}: {error.strerror}")
    return graph
