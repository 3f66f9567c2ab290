"""Time and memory of `find` and `duplicates` as whole commands, with the cache filled.

    python benchmarks/finding_scale.py

The libraries are those of organize_scale.py. Every fifth photo has no camera's time, as copies from
chat apps have none, and so must be compared with all the others.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from organize_scale import make_library
from workloads import ALBUMTOOL, measure

from albumtool.indexing.sentences import embed_sentences

QUERIES = ("a red tent", "two dogs on a beach", "a birthday cake", "snow", "an old stone bridge")


def main():
    first = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ALBUMTOOL_CACHE_DIR"] = scratch
        embed_sentences(["converted once"])
        for size in (1_000, 10_000, 100_000):
            make_library(library := Path(scratch, str(size)), size, every_undated=5)
            if size == 1_000:
                rounds = [
                    (
                        measure(ALBUMTOOL, "find", query, library, "--quiet")[0],
                        measure(sys.executable, "-c", "import torch")[0],
                    )
                    for query in QUERIES
                ]
                find, torch = map(statistics.median, zip(*rounds, strict=True))
                print(f"A new query, 1,000 photos: {find:.2f} s, {find / torch:.2f}x import torch")
                continue
            for command in (("find", f"{size} balloons"), ("duplicates",)):
                seconds, peak = measure(ALBUMTOOL, *command, library, "--quiet")
                ratio = seconds / first.setdefault(command[0], seconds)
                print(
                    f"{command[0]}, {size:,} photos: {seconds:.1f} s, {ratio:.1f}x, {peak:.2f} GB"
                )


if __name__ == "__main__":
    main()
