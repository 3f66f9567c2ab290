"""Whole commands on the CPU: their time against `import torch`, and their peak memory."""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from workloads import ALBUMTOOL, development_photos, distinct_copies, measure, phone_photos

from albumtool.album.options import DEFAULTS
from albumtool.backbone.embedder import choose_embedder, middle_kind
from albumtool.indexing.cache import Cache
from albumtool.indexing.extract import Extractor
from albumtool.indexing.face_finder import FaceFinder
from albumtool.indexing.kinds import FACES, QUALITY


def median_seconds(*command):
    return statistics.median(measure(*command)[0] for _ in range(5))


def prefill(paths, like):
    """Cache features for `paths`: those of the photos in `like`, with noise."""
    rng = np.random.default_rng(0)
    embedder = choose_embedder(device="cpu")
    with Cache() as cache:
        extractor = Extractor(embedder, cache, faces=FaceFinder(DEFAULTS.face_folder))
        extractor.extract(like + paths, set(like))
        digests = [extractor.digests[path] for path in like]
        embeddings, quality = extractor.embeddings(digests), extractor.columns(digests)["quality"]
        stored = cache.get_each([middle_kind(embedder.kind), FACES], digests)
        for path, row in zip(paths, rng.integers(len(like), size=len(paths)), strict=True):
            vector = embeddings[row] + rng.normal(0, 0.015, embeddings.shape[1])
            vector = (vector / np.linalg.norm(vector)).astype(np.float16)
            cache.put(embedder.kind, extractor.digests[path], vector.tobytes())
            for kind, values in stored.items():
                cache.put(kind, extractor.digests[path], values[digests[row]])
            cache.put(QUALITY, extractor.digests[path], quality[row].tobytes())


def first(scratch, size=1_000):
    """12 MP JPEGs (3 MB of scratch space each), from an empty cache and no conversion."""
    os.environ["ALBUMTOOL_CACHE_DIR"] = f"{scratch}/cache-{size}"
    os.environ["HF_ASSETS_CACHE"] = f"{scratch}/converted-{size}"
    album = Path(scratch, "album")
    sources = phone_photos(Path(scratch, "sources"), 100)
    distinct_copies(sources, album, size)
    summarize = ALBUMTOOL, "summarize", album, "--k", 20, "--device", "cpu", "--quiet"

    seconds, peak = measure(*summarize)
    print(f"first summary of {size:,} photos: {seconds:.0f} s, peak {peak:.2f} GB")
    return seconds, peak


def growth(scratch):
    small = first(scratch)
    time_ratio, peak_ratio = np.divide(first(scratch, 10_000), small)
    print(f"ten times the photos: {time_ratio:.1f}x the time, {peak_ratio:.2f}x the peak")


def compare_with_torch(summarize):
    """Needs an install with compiled bytecode, as pip makes by default."""
    torch = median_seconds(sys.executable, "-c", "import torch")
    print(f"import torch: {torch:.2f} s")
    for name, command in {
        "summary of 1,000 cached photos": summarize,
        "--help": (ALBUMTOOL, "--help"),
        "--version": (ALBUMTOOL, "--version"),
    }.items():
        seconds = median_seconds(*command)
        print(f"{name}: {seconds:.2f} s, {seconds / torch:.2f} of that import")


def later(scratch):
    """With the backbone already converted. All but 30 of the photos are small, and cached."""
    os.environ["ALBUMTOOL_CACHE_DIR"] = f"{scratch}/cache"
    sources = phone_photos(scratch / "sources", 10)
    album = distinct_copies(development_photos()[::10], scratch / "album", 29)
    summarize = ALBUMTOOL, "summarize", scratch / "album", "--k", 20, "--device", "cpu", "--quiet"
    measure(*summarize)
    peaks, count = [], len(album)
    for size in (1_000, 10_000):
        folder = scratch / "album" / str(size)
        prefill(distinct_copies(development_photos(), folder, size - count - 30), album)
        distinct_copies(sources, folder / "new", 30)
        peaks.append(measure(*summarize)[1])
        count = size
        print(f"{size:,} photos: peak {peaks[-1]:.2f} GB, {peaks[-1] / peaks[0]:.2f} of the first")
        if size == 1_000:
            compare_with_torch(summarize)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"first": first, "growth": growth, "later": later}
    parser.add_argument("part", choices=parts)
    part = parts[parser.parse_args().part]
    with tempfile.TemporaryDirectory() as scratch:
        part(Path(scratch))


if __name__ == "__main__":
    main()
