"""`organize --out`: the memory that a 4 GB video takes, and a second run against the first.

    python benchmarks/organize_again.py [--photos 20000] [--embed]

The photos are those of organize_scale.py. Without --embed their embeddings are already cached, so
the first run is spared most of its time. The video needs 8 GB of disk.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import av
import numpy as np
from organize_scale import measure

VIDEO_BYTES = 4e9


def make_video(path):
    """One frame of 1080p noise, repeated."""
    noise = np.random.default_rng(0).integers(0, 256, (1080, 1920, 3), np.uint8)
    with av.open(str(path), "w") as container:
        container.metadata["creation_time"] = "2024-05-01T10:00:00Z"
        stream = container.add_stream("mjpeg", rate=25, width=1920, height=1080, pix_fmt="yuvj420p")
        (first,) = stream.encode(av.VideoFrame.from_ndarray(noise)) + stream.encode()
        for number in range(int(VIDEO_BYTES / first.size) + 1):
            packet = av.Packet(bytes(first))
            packet.stream, packet.time_base = stream, first.time_base
            packet.pts = packet.dts = number
            container.mux(packet)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=20_000)
    parser.add_argument("--embed", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["ALBUMTOOL_CACHE_DIR"] = str(folder / "cache")
        (folder / "card").mkdir()
        make_video(video := folder / "card/clip.mov")
        seconds, _, peak, result = measure(video.parent, "--out", folder / "videos")
        assert result["loose_videos"] and not result["not_copied"]
        print(f"{video.stat().st_size / 1e9:.1f} GB of video: {seconds:.0f} s, {peak / 1e9:.2f} GB")

        make = ["--make", folder / "photos", "--sizes", str(arguments.photos)]
        subprocess.run([sys.executable, Path(__file__).with_name("organize_scale.py"), *make])
        if arguments.embed:
            os.environ["ALBUMTOOL_CACHE_DIR"] = str(folder / "empty cache")
        first, second = (measure(folder / "photos", "--out", folder / "events") for _ in range(2))
        assert first[3]["changes"] and not second[3]["changes"]
        print(
            f"{arguments.photos:,} photos: {first[0]:.1f} s, then {second[0]:.1f} s, "
            f"or {second[0] / first[0]:.2f} of the first"
        )


if __name__ == "__main__":
    main()
