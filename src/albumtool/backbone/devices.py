"""Choosing the processor that runs the backbone."""

import os
import platform
import re
import shutil
import sys

from albumtool.errors import AlbumtoolError, UsageError


def is_open_question(wanted: str) -> bool:
    """Whether only torch can say what `auto` means here."""
    return wanted.strip().lower() == "auto" and _may_have_gpu()


def choose_device(wanted: str) -> str:
    """`cpu`, `mps` or `cuda:N`. Imports torch only where a GPU may exist."""
    wanted = wanted.strip().lower()
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", wanted):
        raise UsageError(f"unknown device {wanted!r}; use auto, cpu, cuda, cuda:N or mps")
    if wanted == "cpu" or (wanted == "auto" and not _may_have_gpu()):
        return "cpu"
    import torch

    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present += ["mps"] if torch.backends.mps.is_available() else []
    present += ["cpu"]
    device = {"auto": present[0], "cuda": "cuda:0"}.get(wanted, wanted)
    if device not in present:
        raise AlbumtoolError(
            f"device {wanted} is not available; use --device auto or one of: {', '.join(present)}"
        )
    return device


def is_apple_silicon() -> bool:
    return sys.platform == "darwin" and platform.machine() == "arm64"


def _may_have_gpu() -> bool:
    drivers = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")  # NVIDIA, WSL, ROCm
    has_driver = any(map(os.path.exists, drivers)) or shutil.which("nvidia-smi") is not None
    return has_driver or is_apple_silicon()
