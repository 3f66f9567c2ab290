"""Photos to measure on, and a whole command's time and memory. Needs Linux or macOS."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import av
import numpy as np
from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.pictures import encode, save_photo, with_preview
from support.videos import save_video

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


def camera_photos(folder, count):
    """24 MP JPEGs of about 8 MB, each with a 1620-pixel preview after it as cameras write one."""
    sources = development_photos()
    grain = np.random.default_rng(0).normal(0, 4, (4000, 6000, 1)).astype(np.int16)
    folder.mkdir()
    for number in range(count):
        source = Image.open(sources[number * len(sources) // count]).convert("RGB")
        pixels = np.asarray(source.resize((6000, 4000), Image.Resampling.BILINEAR)) + grain
        whole = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        preview = whole.resize((1620, 1080), Image.Resampling.BOX)
        main = encode(whole, options={"quality": 95, "subsampling": "4:2:2"})
        (folder / f"{number}.jpg").write_bytes(with_preview(main, encode(preview)))


def in_format(folder, count, suffix):
    """12 MP JPEG or HEIC, 6 MP DNG with a preview, or 2 s of small video."""
    sources = development_photos()
    for number in range(count):
        path, source = (
            folder / f"{number}.{suffix}",
            Image.open(sources[number * 20]).convert("RGB"),
        )
        if suffix == "mp4":
            save_video(path, number)
        elif suffix == "dng":
            save_photo(path, source.resize((3000, 2000)), preview=source.resize((1620, 1080)))
        else:
            save_photo(path, source.resize((4032, 3024), Image.Resampling.BILINEAR))


def huge_photos(folder):
    """A folder of ten 200 MP photos for each of four formats."""
    picture = Image.open(development_photos()[0]).resize((16320, 12240), Image.Resampling.NEAREST)
    sources = [Path(os.environ["ALBUMTOOL_SHARED"], "formats", "200MP.heic")]
    folder.mkdir()
    for name, settings in (
        ("baseline.jpg", {}),
        ("progressive.jpg", {"progressive": True}),
        ("plain.png", {"compress_level": 1}),
    ):
        picture.save(folder / name, **settings)
        sources.append(folder / name)
    return [distinct_copies([each], folder / each.stem, 10)[0].parent for each in sources]


def long_video(path, size):
    """One frame of 1080p noise, repeated up to so many bytes."""
    noise = np.random.default_rng(0).integers(0, 256, (1080, 1920, 3), np.uint8)
    path.parent.mkdir()
    with av.open(str(path), "w") as container:
        container.metadata["creation_time"] = "2024-05-01T10:00:00Z"
        stream = container.add_stream("mjpeg", rate=25, width=1920, height=1080, pix_fmt="yuvj420p")
        (first,) = stream.encode(av.VideoFrame.from_ndarray(noise)) + stream.encode()
        for number in range(size // first.size + 1):
            packet = av.Packet(bytes(first))
            packet.stream, packet.time_base = stream, first.time_base
            packet.pts = packet.dts = number
            container.mux(packet)


def random_files(folder, count, size):
    random = np.random.default_rng(0)
    for number in range(count):
        path = folder / f"{number // 200}" / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(random.bytes(size + int(random.integers(size // 10))))


def distinct_copies(sources, folder, count):
    """Files that differ after the picture's end, so that each is hashed, decoded and embedded."""
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number}.jpg" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(sources[number % len(sources)].read_bytes() + os.fsencode(path))
    return paths
