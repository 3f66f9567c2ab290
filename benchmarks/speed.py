"""One table of whole commands, each beside a baseline that is timed in turns with it.

    ALBUMTOOL_SHARED=FOLDER python benchmarks/speed.py [PART...] [--commit 4d9d9d1] [--rounds 3]

The earlier commit is unpacked from git. Each side has its own cache and its own conversion.
`lock` needs py-spy, and `pages` Chromium.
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
import time
from functools import partial
from itertools import count
from pathlib import Path

import pages
from organize_scale import make_library
from workloads import ALBUMTOOL, camera_photos, distinct_copies, in_format, measure, phone_photos

CLONE = Path(__file__).parents[1]
MAKE_LIBRARY = (
    "import sys, pathlib, organize_scale;"
    "organize_scale.make_library(pathlib.Path(sys.argv[1]), int(sys.argv[2]), every_undated=5)"
)
LIST_AND_STAT = (
    "import os, sys;"
    "[os.stat(f'{top}/{name}') for top, _, names in os.walk(sys.argv[1]) for name in names]"
)
PLAIN_DECODING = """
import sys, pathlib, av, pillow_heif, rawpy, PIL.Image
pillow_heif.register_heif_opener()
for path in map(str, pathlib.Path(sys.argv[1]).iterdir()):
    if path.endswith("dng"): rawpy.imread(path).postprocess(half_size=True)
    elif path.endswith("mp4"): next(av.open(path).decode(video=0)).to_image()
    else: PIL.Image.open(path).load()
"""
WORDS = ("tent", "dog", "cake", "snowman", "bridge", "balloons")


class Side:
    def __init__(self, tree, state):
        self.tree, self.state = tree, state
        compileall.compile_dir(tree / "src", quiet=1)

    def enter(self):
        os.environ["PYTHONPATH"] = str(self.tree / "src")
        os.environ["ALBUMTOOL_CACHE_DIR"] = str(self.state / "cache")
        os.environ["ALBUMTOOL_DATA_DIR"] = str(self.state / "data")
        os.environ["HF_ASSETS_CACHE"] = str(self.state / "converted")

    def run(self, *arguments):
        self.enter()
        return measure(ALBUMTOOL, *arguments, "--quiet")

    def first(self, *arguments):
        shutil.rmtree(self.state / "cache", ignore_errors=True)
        return self.run(*arguments)

    def python(self, code, *arguments):
        self.enter()
        return measure(sys.executable, "-c", code, *arguments)

    def library(self, size):
        """Tiny photos with made-up features, by that commit's own benchmark."""
        self.enter()
        shutil.rmtree(self.state / "cache", ignore_errors=True)
        command = [sys.executable, "-c", MAKE_LIBRARY, self.state / str(size), str(size)]
        subprocess.run(command, cwd=self.tree / "benchmarks", check=True)
        time.sleep(2.5)  # files that are newer than that get no snapshot
        return self.state / str(size)


class Bench:
    def __init__(self, scratch, commit, rounds):
        self.scratch, self.commit, self.rounds = scratch, commit, rounds
        self.then, self.now = (
            Side(scratch / "commit", scratch / "then"),
            Side(CLONE, scratch / "now"),
        )

    def row(self, work, ours, baseline, theirs, rounds=None):
        """Both give seconds and peak memory."""
        runs = [(*ours(), theirs()[0]) for _ in range(rounds or self.rounds)]
        seconds, peak, other = map(statistics.median, zip(*runs, strict=True))
        cells = f"{seconds:.2f} s", f"{peak:.2f} GB", f"{baseline}: {other:.2f} s"
        print("|", " | ".join((work, *cells, f"{seconds / other:.2f}")), "|", flush=True)

    def against_then(self, work, commands, rounds=None):
        ours, theirs = (
            partial(s.run, *c) for s, c in zip((self.now, self.then), commands, strict=True)
        )
        self.row(work, ours, self.commit, theirs, rounds)

    def library(self, size=100_000):
        now, then = self.now, self.then
        ours, theirs = now.library(size), then.library(size)
        few = self.scratch / "few"
        phone_photos(few, 1)
        for word in WORDS:  # known queries, but never before asked of this library
            now.run("find", word, few, "--all"), then.run("find", word, few, "--all")
        asked = count()

        def find(side=now, folder=ours):
            return side.run("find", WORDS[next(asked) % len(WORDS)], folder, "--all")

        find(then, theirs), find()
        next(ours.glob("*/*/*.jpg")).with_suffix(".txt").touch()
        time.sleep(2.5)
        old_find = partial(find, then, theirs)
        self.row(f"`find` in {size:,}, after a change", find, self.commit, old_find, 1)
        self.row("The same, unchanged", find, self.commit, old_find)
        self.row("The same", find, "list and stat", partial(now.python, LIST_AND_STAT, ours))
        api = "import albumtool, sys; albumtool.find('dog', sys.argv[1])"
        self.row("The same by the API", partial(now.python, api, ours), "the command", find)
        for command in (["junk"], ["duplicates"], ["summarize", "--per", "year"], ["organize"]):
            now.run(*command, ours)
            self.against_then(f"`{' '.join(command)}`", [(*command, ours), (*command, theirs)], 1)
        now.enter()
        listed = subprocess.check_output([ALBUMTOOL, "people", ours, "--quiet"], text=True)
        self.row("`people`", partial(now.run, "people", ours), "`find`", find)
        person = "find", "--person", listed.split()[0], ours
        self.row("`find --person`", partial(now.run, *person), "`find`", find)

    def album(self):
        folders = self.now.library(1000), self.then.library(1000)
        for command in (["summarize", "--k", 20], ["rank"], ["classify"], ["scan"]):
            self.against_then(
                f"`{command[0]}` of 1,000, cached", [(*command, f) for f in folders], 5
            )

    def first(self):
        now, then = self.now, self.then
        phone_photos(phone := self.scratch / "phone", 100)
        camera_photos(camera := self.scratch / "camera", 60)
        phone_photos(few := self.scratch / "few", 1)
        now.run("index", few), then.run("index", few)  # converts the models
        bare = partial(now.first, "summarize", phone, "--no-faces")
        self.row(
            "First summary of 100 12 MP JPEGs, `--no-faces`",
            bare,
            self.commit,
            partial(then.first, "summarize", phone),
        )
        self.row("With faces", partial(now.first, "summarize", phone), "`--no-faces`", bare)
        self.row(
            "First `scan` of them",
            partial(now.first, "scan", phone),
            self.commit,
            partial(then.first, "scan", phone),
        )
        self.row(
            "First `index` of 60 24 MP JPEGs with previews, `--no-faces`",
            partial(now.first, "index", camera, "--no-faces"),
            self.commit,
            partial(then.first, "index", camera),
        )

    def formats(self):
        for suffix in ("jpg", "heic", "dng", "mp4"):
            in_format(folder := self.scratch / suffix, 12, suffix)
            plain = partial(self.now.python, PLAIN_DECODING, folder)
            self.now.run("organize", folder)
            for state, run in (("first", self.now.first), ("cached", self.now.run)):
                ours = partial(run, "organize", folder)
                self.row(f"`organize` 12 {suffix} files, {state}", ours, "decoding them", plain, 1)

    def book(self):
        now, folder = self.now, self.scratch / "book"
        sources = phone_photos(folder, 60)
        now.run("index", folder)
        pdf = "--pdf", self.scratch / "book.pdf"

        def jpegs():
            shutil.rmtree(out := self.scratch / "prints", ignore_errors=True)
            return now.run("summarize", folder, "--k", 60, "--jpeg", "--size", 3000, "--out", out)

        book = partial(now.run, "summarize", folder, "--k", 60, *pdf)
        self.row("A book of 60 12 MP photos", book, "`--jpeg --size 3000`", jpegs, 1)
        now.enter()
        make_library(
            many := self.scratch / "many", 600, plain=sources[0].read_bytes(), shape=(4032, 3024)
        )
        longer = partial(now.run, "summarize", many, "--k", 600, *pdf)
        self.row("A book of 600", longer, "of 60", book, 1)

    def lock(self, photos=500):
        """Milliseconds a photo in the busiest process, with the threads' and the processes' way."""
        distinct_copies(
            phone_photos(self.scratch / "ten", 10), folder := self.scratch / "lock", photos
        )
        for cores in (2, 24):
            self.now.enter()
            shutil.rmtree(self.now.state / "cache", ignore_errors=True)
            record = (
                "py-spy",
                "record",
                "--gil",
                "--nonblocking",
                "--subprocesses",
                "--format",
                "raw",
            )
            code = (
                "import sys, albumtool; from albumtool.indexing import extract;"
                f"extract.core_count = lambda: {cores}; extract._MOST_PROCESSES = 8;"
                "albumtool.index(sys.argv[1])"
            )
            command = (
                *record,
                "-o",
                self.scratch / "samples",
                "--",
                sys.executable,
                "-c",
                code,
                folder,
            )
            subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
            held = {}
            for line in (self.scratch / "samples").read_text().splitlines():
                if "importlib" not in line:
                    process = [f for f in line.split(";") if f.startswith("process ")][-1]
                    held[process] = held.get(process, 0) + 10 * int(line.rpartition(" ")[2])
            way = "8 reading processes" if cores > 2 else "threads"
            most = max(held.values()) / photos
            print(f"| Under the lock, with {way} | {most:.1f} ms a photo | | | |", flush=True)

    def copying(self):
        def organize(side, folder, is_new):
            if is_new:
                shutil.rmtree(side.state / "events", ignore_errors=True)
            return side.run("organize", folder, "--out", side.state / "events")

        sides = [(side, side.library(20_000)) for side in (self.now, self.then)]
        for work, is_new in (("`organize --out`, 20,000 tiny photos", True), ("Again", False)):
            ours, theirs = (partial(organize, *side, is_new) for side in sides)
            self.row(work, ours, self.commit, theirs)

    def pages(self):
        self.now.enter()
        pages.main()


def main():
    parts = ("library", "album", "first", "formats", "book", "lock", "copying", "pages")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--commit", default="4d9d9d1")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", arguments.commit], cwd=CLONE)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(Path(folder, "commit"), filter="data")
        bench = Bench(Path(folder), arguments.commit, arguments.rounds)
        print("| Work | Time | Memory | Baseline | Ratio |\n|---|---|---|---|---|")
        for part in arguments.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
