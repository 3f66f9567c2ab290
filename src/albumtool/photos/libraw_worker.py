"""Develops the RAW file on stdin to a .npy array on stdout. Run as a script, by `develop.py`."""

import io
import sys

import numpy as np
import rawpy

if __name__ == "__main__":
    result = io.BytesIO()
    with rawpy.imread(io.BytesIO(sys.stdin.buffer.read())) as raw:
        half = sys.argv[1] == "half"
        np.save(result, raw.postprocess(use_camera_wb=True, half_size=half, user_flip=0))
    sys.stdout.buffer.write(result.getbuffer())
