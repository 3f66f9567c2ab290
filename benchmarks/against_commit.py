"""Whole commands beside an earlier commit's, in turns and with the same libraries.

    ALBUMTOOL_SHARED=FOLDER python benchmarks/against_commit.py [PART...] [--commit 1c85559]

The earlier commit is unpacked from git. Each side has its own cache and its own conversion.
"""

import argparse
import compileall
import io
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from workloads import ALBUMTOOL, development_photos, distinct_copies, measure, phone_photos

CLONE = Path(__file__).parents[1]


class Side:
    def __init__(self, tree, state):
        self.tree, self.state = tree, state
        compileall.compile_dir(tree / "src", quiet=1)

    def enter(self):
        os.environ["PYTHONPATH"] = str(self.tree / "src")
        os.environ["ALBUMTOOL_CACHE_DIR"] = str(self.state / "cache")
        os.environ["HF_ASSETS_CACHE"] = str(self.state / "converted")

    def seconds(self, *arguments):
        self.enter()
        return measure(ALBUMTOOL, *arguments)[0]

    def python(self, code, *arguments):
        """With that commit's own benchmarks at hand. Returns what it prints."""
        self.enter()
        command = [sys.executable, "-c", code, *map(str, arguments)]
        return subprocess.check_output(command, cwd=self.tree / "benchmarks", text=True)


def compare(title, sides, rounds, seconds_of):
    times = [[seconds_of(side) for side in sides] for _ in range(rounds)]
    then, now = (statistics.median(each) for each in zip(*times, strict=True))
    ratios = sorted(second / first for first, second in times)
    print(
        f"{title}: {then:.2f} s then, {now:.2f} s now, {now / then:.2f} of its time "
        f"({ratios[0]:.2f} to {ratios[-1]:.2f} in {rounds} rounds)",
        flush=True,
    )


def embedding(sides, scratch):
    phone_photos(scratch / "few", 32)
    code = (
        "import sys, pathlib, embedding as e; paths = sorted(pathlib.Path(sys.argv[1]).iterdir());"
        "e.pipeline(paths[:2]); print(len(paths) / e.rate(e.pipeline, paths)[0])"
    )
    title = "Embedding 32 12 MP JPEGs, start-up left out"
    compare(title, sides, 9, lambda side: float(side.python(code, scratch / "few")))


def first(sides, scratch):
    phone_photos(scratch / "first", 100)  # copies would be compared as possible re-saves

    def from_nothing(side):
        shutil.rmtree(side.state, ignore_errors=True)
        return side.seconds("summarize", scratch / "first", "--device", "cpu", "--quiet")

    compare("A first summary of 100 photos", sides, 9, from_nothing)


def cached(sides, scratch):
    album = scratch / "cached"
    distinct_copies(development_photos()[::30], album, 10)
    distinct_copies(development_photos(), album / "more", 990)
    fill = (
        "import sys, pathlib, commands; album = pathlib.Path(sys.argv[1]);"
        "commands.prefill(sorted(album.glob('more/*')), sorted(album.glob('*.jpg')))"
    )
    summarize = "summarize", album, "--k", 20, "--device", "cpu", "--quiet"
    for side in sides:
        side.python(fill, album)
        side.seconds(*summarize)
    compare("A summary of 1,000 cached photos", sides, 9, lambda side: side.seconds(*summarize))
    compare("--help", sides, 15, lambda side: side.seconds("--help"))


def organize(sides, scratch):
    make = (
        "import sys, pathlib, organize_scale;"
        "organize_scale.make_library(pathlib.Path(sys.argv[1]), 100_000)"
    )
    options = "--json", "--device", "cpu", "--quiet"
    for side in sides:
        side.python(make, side.state / "library")
    title = "Organizing 100,000 cached photos"
    compare(
        title, sides, 5, lambda side: side.seconds("organize", side.state / "library", *options)
    )


def copying(sides, scratch):
    """Give `--commit 4d9d9d1`. The photos are tiny, and their embeddings are cached."""
    make = (
        "import sys, pathlib, organize_scale;"
        "organize_scale.make_library(pathlib.Path(sys.argv[1]), 20_000)"
    )

    def organized(side):
        options = "--out", side.state / "events", "--device", "cpu", "--quiet"
        return side.seconds("organize", side.state / "photos", *options)

    def from_nothing(side):
        shutil.rmtree(side.state / "events", ignore_errors=True)
        return organized(side)

    for side in sides:
        side.python(make, side.state / "photos")
    compare("Organizing 20,000 photos into a new folder", sides, 3, from_nothing)
    compare("And again, with nothing changed", sides, 7, organized)


def main():
    parts = {part.__name__: part for part in (embedding, first, cached, organize, copying)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=[*parts], help=", ".join(parts))
    parser.add_argument("--commit", default="1c85559")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        archive = subprocess.check_output(["git", "archive", arguments.commit], cwd=CLONE)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(scratch / "commit", filter="data")
        sides = Side(scratch / "commit", scratch / "then"), Side(CLONE, scratch / "now")
        for part in arguments.parts:
            parts[part](sides, scratch)


if __name__ == "__main__":
    main()
