"""Photos to measure on, and a whole command's time and memory. Needs Linux or macOS."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
from PIL import Image

ALBUMTOOL = Path(sysconfig.get_path("scripts"), "albumtool")

# A child's peak memory starts from its parent's, so a small go-between runs the command.
_GO_BETWEEN = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
"""


def measure(*command):
    """Seconds, and the peak of resident memory in GB."""
    printed = subprocess.check_output([sys.executable, "-c", _GO_BETWEEN, *map(str, command)])
    seconds, peak = json.loads(printed)
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def development_photos():
    return sorted(Path(os.environ["ALBUMTOOL_SHARED"]).glob("albums/*/*/*.jpg"))


def phone_photos(folder, count):
    """12 MP JPEGs of about 3 MB: development photos, enlarged and given a sensor's grain."""
    sources = development_photos()
    grain = np.random.default_rng(0).normal(0, 4, (3024, 4032, 1)).astype(np.int16)
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number}.jpg" for number in range(count)]
    for number, path in enumerate(paths):
        enlarged = Image.open(sources[number * len(sources) // count]).resize((4032, 3024))
        pixels = (np.asarray(enlarged.convert("RGB")) + grain).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(path, quality=92)
    return paths


def distinct_copies(sources, folder, count):
    """Files that differ after the picture's end, so that each is hashed, decoded and embedded."""
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number}.jpg" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(sources[number % len(sources)].read_bytes() + os.fsencode(path))
    return paths
