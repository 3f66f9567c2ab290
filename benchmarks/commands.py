"""Whole commands on the CPU: start-up against `import torch`, and peak memory.

The album is 1,000 12 MP JPEGs (3 GB of scratch space), all embedded from an empty cache, so the
first run also converts the backbone. Its 10,000-photo version adds small photos with embeddings
put straight into the cache, and 200 more 12 MP ones that are not.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from workloads import ALBUMTOOL, development_photos, distinct_copies, measure, phone_photos

from albumtool.features.cache import Cache
from albumtool.features.extract import QUALITY, Extractor
from albumtool.features.towers import choose_embedder


def median_seconds(*command):
    return statistics.median(measure(*command)[0] for _ in range(5))


def prefill(paths, like):
    """Cache features for `paths`: those of the photos in `like`, with noise."""
    rng = np.random.default_rng(0)
    embedder = choose_embedder(device="cpu")
    with Cache() as cache:
        extractor = Extractor(embedder, cache)
        extractor.extract(like + paths, set(like))
        digests = [extractor.digests[path] for path in like]
        embeddings, quality = extractor.embeddings(digests), extractor.quality(digests)
        for path, row in zip(paths, rng.integers(len(like), size=len(paths)), strict=True):
            vector = embeddings[row] + rng.normal(0, 0.015, embeddings.shape[1])
            vector = (vector / np.linalg.norm(vector)).astype(np.float16)
            cache.put(embedder.kind, extractor.digests[path], vector.tobytes())
            cache.put(QUALITY, extractor.digests[path], quality[row].tobytes())


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ALBUMTOOL_CACHE_DIR"] = f"{scratch}/cache"
        os.environ["HF_ASSETS_CACHE"] = f"{scratch}/converted"
        album = Path(scratch, "album")
        sources = phone_photos(Path(scratch, "sources"), 100)
        first = distinct_copies(sources, album, 1000)
        summarize = ALBUMTOOL, "summarize", album, "--k", 20, "--device", "cpu", "--quiet"

        seconds, peak = measure(*summarize)
        print(f"first summary of 1,000 photos: {seconds:.0f} s, peak {peak:.2f} GB")
        measure(sys.executable, "-c", "import torch")  # lets Python compile it
        torch = median_seconds(sys.executable, "-c", "import torch")
        print(f"import torch: {torch:.2f} s")
        for name, command in {
            "summary of 1,000 cached photos": summarize,
            "--help": (ALBUMTOOL, "--help"),
            "--version": (ALBUMTOOL, "--version"),
        }.items():
            seconds = median_seconds(*command)
            print(f"{name}: {seconds:.2f} s, {seconds / torch:.2f} of that import")

        distinct_copies(sources, album / "few", 50)
        _, warm_peak = measure(*summarize)
        print(f"1,050 photos, 50 of them new, no conversion: peak {warm_peak:.2f} GB")
        prefill(distinct_copies(development_photos(), album / "small", 8750), first)
        distinct_copies(sources, album / "new", 200)
        _, large_peak = measure(*summarize)
        print(f"10,000 photos, 200 of them new: peak {large_peak:.2f} GB")
        print(f"that is {large_peak / peak:.2f} and {large_peak / warm_peak:.2f} of the two peaks")


if __name__ == "__main__":
    main()
