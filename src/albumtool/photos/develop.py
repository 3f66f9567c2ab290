"""From sensor data to pixels, in a process of its own.

LibRaw prints to stderr about damaged data, rawpy cannot turn that off, and a crash or an endless
loop in it would cost the whole album. Starting a process is cheap beside developing.
"""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from albumtool.errors import PhotoError

_WORKER = Path(__file__).with_name("libraw_worker.py")
_PATIENCE = 600  # seconds


def develop(data: bytes, half_size: bool) -> Image.Image:
    """The picture as it lies on the sensor, with the camera's white balance."""
    try:
        worker = subprocess.run(
            [sys.executable, "-P", _WORKER, "half" if half_size else "full"],
            input=data,
            capture_output=True,
            timeout=_PATIENCE,
            start_new_session=True,  # Ctrl-C must not look like a damaged file
        )
    except subprocess.TimeoutExpired as error:
        raise PhotoError("damaged: LibRaw did not finish with the sensor data") from error
    if worker.returncode:
        last_words = worker.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if "LibRaw" in last_words:
            raise PhotoError("incomplete, damaged or unsupported: the sensor data cannot be read")
        raise PhotoError(f"LibRaw stopped: {last_words or f'status {worker.returncode}'}")
    pixels = np.load(io.BytesIO(worker.stdout))
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
