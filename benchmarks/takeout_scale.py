"""`scan` of a Takeout in ten parts, at two sizes. Each sidecar lies in another part than its photo.

python benchmarks/takeout_scale.py [--photos 5000 50000]
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

PARTS, YEARS = 10, 5


def make_takeout(folder, count):
    picture = io.BytesIO()
    Image.new("RGB", (32, 24), "teal").save(picture, "JPEG")
    for number in range(count):
        name, year = f"IMG_{number:06}.jpg", f"Photos from {2015 + number * YEARS // count}"
        record = {
            "title": name,
            "photoTakenTime": {"timestamp": str(1_420_100_000 + 3000 * number)},
            "geoData": {"latitude": 38 + number % 97 / 10, "longitude": -8 + number % 89 / 10},
        }
        files = {
            name: picture.getvalue() + str(number).encode(),
            f"{name}.supplemental-metadata.json": json.dumps(record).encode(),
        }
        for later, (file, content) in enumerate(files.items()):
            path = (
                folder / f"Takeout {(number + later) % PARTS + 1}" / "Google Photos" / year / file
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def timed_scan(count):
    with tempfile.TemporaryDirectory() as folder:
        make_takeout(Path(folder, "export"), count)
        command = [Path(sys.executable).with_name("albumtool"), "scan", "export", "--json", "-q"]
        cache = {"ALBUMTOOL_CACHE_DIR": str(Path(folder, "cache"))}
        start = time.perf_counter()
        output = subprocess.check_output(command, cwd=folder, env=os.environ | cache)
        seconds = time.perf_counter() - start
    dated = sum(photo["dated_by"] == "takeout" for photo in json.loads(output)["photos"])
    print(f"{count:,} photos, {dated:,} dated by their sidecars: {seconds:.1f} s")
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, nargs=2, default=[5000, 50_000])
    few, many = map(timed_scan, parser.parse_args().photos)
    print(f"{many / few:.1f} times as long")
