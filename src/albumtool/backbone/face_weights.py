"""The files of the two face models: in a folder that the user names, or downloaded once."""

import os
import time
from contextlib import suppress
from pathlib import Path

from albumtool.backbone.download import DownloadError, HubFile, download
from albumtool.backbone.runtime import derived_folder
from albumtool.errors import AlbumtoolError
from albumtool.progress import Progress

YUNET = HubFile(
    "opencv/face_detection_yunet",
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
SFACE = HubFile(
    "opencv/face_recognition_sface",
    "3d7082438a6e4551e840c9b2bb60b71e8da4b524",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
_PATIENCE_SECONDS = 5
_SLOW_SECONDS, _PAUSE_SECONDS = 1.5, 24 * 3600  # after a slow failure, so that runs do not wait
_SOURCES = " and ".join(
    f"{each.name} from huggingface.co/{each.repository}" for each in (YUNET, SFACE)
)


class NoFaceModels(AlbumtoolError):
    """They cannot be downloaded now. Commands that can do without them go on."""


def face_weights(named: Path | None, progress: Progress, insist: bool) -> tuple[Path, Path]:
    """YuNet's file and SFace's. Unless it `insist`s, a hub that kept a run waiting gets a pause."""
    if named is not None:
        return _in_folder(YUNET, named), _in_folder(SFACE, named)
    return _from_hub(YUNET, progress, insist), _from_hub(SFACE, progress, insist)


def _in_folder(file: HubFile, folder: Path) -> Path:
    path = folder / file.name
    try:
        cause = None if file.matches(path) else "it is incomplete or another model"
    except OSError as error:
        cause = error.strerror
    if cause:
        raise AlbumtoolError(
            f"cannot use {path}: {cause}. --face-weights needs a folder with {_SOURCES}"
        )
    return path


def _from_hub(file: HubFile, progress: Progress, insist: bool) -> Path:
    with suppress(OSError):
        if (found := file.cached()) and file.matches(found):
            return found
    failure, started = derived_folder() / "face-download-failed", time.time()
    try:
        failed_at = failure.stat().st_mtime if os.path.exists(failure) else 0
        if not insist and abs(started - failed_at) < _PAUSE_SECONDS:
            raise DownloadError("it failed earlier today")
        return download(file, progress, None if insist else _PATIENCE_SECONDS)
    except DownloadError as cause:
        if time.time() - started > _SLOW_SECONDS:
            with suppress(OSError):
                failure.parent.mkdir(parents=True, exist_ok=True)
                failure.touch()
        raise NoFaceModels(
            f"cannot download the face models from huggingface.co: {cause}. Run `albumtool people` "
            "when the network is back, or give a copy with --face-weights"
        ) from cause
