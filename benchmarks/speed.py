"""One table of whole commands, each beside a baseline that is timed in turns with it.

    ALBUMTOOL_SHARED=FOLDER python benchmarks/speed.py [PART...] [--commit 4d9d9d1] [--rounds 3]

All parts take about an hour on two cores, and up to 6 GB of disk. They need Linux, `lock` needs
py-spy, and `pages` Chromium.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import count, cycle
from pathlib import Path

import pages
import workloads
from libraries import make_library, make_takeout
from sides import HEAD, Side, line, row
from workloads import ALBUMTOOL, distinct_copies, phone_photos

COMMANDS = {
    "scan": "scan(album)",
    "classify": "classify(album)",
    "rank": "rank(album)",
    "summarize --k 20": "summarize(album, 20)",
    "summarize --per year": "summarize(album, per='year')",
    "junk": "junk(album)",
    "duplicates": "duplicates(album)",
    "organize": "organize(album)",
    "index": "index(album)",
}
WORDS = ("tent", "dog", "cake", "snowman", "bridge", "balloons")
STAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/" xmlns:xmp="http://ns.adobe.com/xap/1.0/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmp:Rating="4"/></rdf:RDF></x:xmpmeta>"""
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
PLAIN_HASHING = """
import concurrent.futures, hashlib, os, sys
paths = [f"{d}/{name}" for top in sys.argv[1:] for d, _, names in os.walk(top) for name in names]
def digests(share):
    for path in paths[share :: os.cpu_count()]:
        with open(path, "rb", buffering=0) as file:
            if path.startswith(sys.argv[2]):  # a copy is read from the disk itself
                os.fsync(file), os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            hashlib.file_digest(file, "sha256")
[*concurrent.futures.ThreadPoolExecutor().map(digests, range(os.cpu_count()))]
"""
AS_IF_ON_MANY_CORES = (
    "from albumtool.indexing import extract;"
    "extract.core_count, extract._MOST_PROCESSES = lambda: 64, {};"
)


class Bench:
    def __init__(self, scratch, commit, rounds):
        self.scratch, self.rounds = scratch, rounds
        self.now, self.then = Side(scratch / "now"), Side(scratch / "then", commit)

    def against_then(self, work, run, rounds=None, api=None):
        """`run` is given a side."""
        ours, theirs = partial(run, self.now), partial(run, self.then)
        row(work, ours, self.then.name, theirs, rounds or self.rounds, api)

    def converted(self):
        """Has both sides convert their models, and embed the queries."""
        phone_photos(few := self.scratch / "few", 1)
        for side in (self.now, self.then):
            for word in WORDS:
                side.run("find", word, few, "--all")

    def cached(self, size):
        now, words = self.now, {side: cycle(WORDS) for side in (self.now, self.then)}
        folders = {side: side.library(size) for side in (now, self.then)}
        album = folders[now]
        self.converted()

        def find(side=now):
            return side.run("find", next(words[side]), folders[side], "--all")

        def starred(side):
            next(unstarred[side]).with_suffix(".xmp").write_text(STAR)
            time.sleep(0.1)
            return find(side)

        unstarred = {side: folder.glob("*/*/*.jpg") for side, folder in folders.items()}
        self.against_then(f"`find` in {size:,}, with only its features cached", find, 1)
        self.against_then("The same after a new star", starred)
        self.against_then(
            "The same, unchanged", find, api=partial(now.api, "find('dog', album)", album)
        )
        row(
            "The same",
            find,
            "list and stat",
            partial(now.python, LIST_AND_STAT, album),
            self.rounds,
        )
        for command, call in COMMANDS.items():

            def run(side, command=command):
                return side.run(*command.split(), folders[side])

            run(now)  # it may keep more than `find` needed
            self.against_then(f"`{command}`", run, api=partial(now.api, call, album))
        now.enter()
        who = subprocess.check_output([ALBUMTOOL, "people", album, "--quiet"], text=True).split()[0]
        for work, command, call in (
            ("`people`", ["people"], "people(album)"),
            ("`find --person`", ["find", "--person", who], f"find(None, album, person={who!r})"),
        ):
            ours, api = partial(now.run, *command, album), partial(now.api, call, album)
            row(work, ours, "`find`", find, self.rounds, api)

    def library(self):
        self.cached(100_000)

    def album(self):
        self.cached(1000)
        self.against_then("`--help`", lambda side: side.run("summarize", "--help"))

    def takeout(self, size=20_000):
        make_takeout(folder := self.scratch / "takeout", size)
        numbers = count()

        def after_a_change(side):
            next(folder.glob("*/*/*/*.json")).with_name(f"{next(numbers)}.txt").touch()
            time.sleep(0.1)
            return side.run("scan", folder)

        work = f"`scan` of a Takeout of {size:,} in ten parts, first"
        self.against_then(work, lambda side: side.first("scan", folder), 1)
        self.against_then("The same after a change", after_a_change)
        self.now.run("scan", folder)
        self.against_then("The same, unchanged", lambda side: side.run("scan", folder))

    def first(self):
        now = self.now
        phone_photos(phone := self.scratch / "phone", 100)
        workloads.camera_photos(camera := self.scratch / "camera", 150)
        self.converted()

        def without_faces(command, folder, side):
            return side.first(command, folder, *["--no-faces"] * (side is now))

        summary = partial(without_faces, "summarize", phone)
        self.against_then("First summary of 100 12 MP JPEGs, `--no-faces`", summary)
        with_faces = partial(now.first, "summarize", phone)
        row("With faces", with_faces, "`--no-faces`", partial(summary, now), self.rounds)
        distinct_copies(sorted(phone.iterdir()), more := self.scratch / "more", 1000)
        few, many = (partial(now.first, "index", folder) for folder in (phone, more))
        row("First `index` of 1,000", many, "of 100", few, 1)
        self.against_then("First `scan` of 100", lambda side: side.first("scan", phone))
        work = "First `index` of 150 24 MP JPEGs with previews, `--no-faces`"
        self.against_then(work, partial(without_faces, "index", camera))

    def formats(self):
        for suffix in ("jpg", "heic", "dng", "mp4"):
            workloads.in_format(folder := self.scratch / suffix, 12, suffix)
            plain = partial(self.now.python, PLAIN_DECODING, folder)
            self.now.run("organize", folder)
            for state, run in (("first", self.now.first), ("cached", self.now.run)):
                ours = partial(run, "organize", folder)
                row(f"`organize` 12 {suffix} files, {state}", ours, "decoding", plain, self.rounds)

    def huge(self):
        """For their memory, with 16 decoding threads."""
        self.converted()
        os.environ["OMP_NUM_THREADS"] = "16"
        for folder in workloads.huge_photos(self.scratch / "huge"):
            work = f"First `index` of ten 200 MP photos: {folder.name}"
            self.against_then(work, lambda s, f=folder: s.first("index", f), 1)
        del os.environ["OMP_NUM_THREADS"]

    def book(self):
        now, folder = self.now, self.scratch / "book"
        sources = phone_photos(folder, 60)
        now.run("index", folder)
        pdf = "--pdf", self.scratch / "book.pdf"

        def jpegs():
            shutil.rmtree(out := self.scratch / "prints", ignore_errors=True)
            return now.run("summarize", folder, "--k", 60, "--jpeg", "--size", 3000, "--out", out)

        book = partial(now.run, "summarize", folder, "--k", 60, *pdf)
        row("A book of 60 12 MP photos", book, "`--jpeg --size 3000`", jpegs, 1)
        many = self.scratch / "many"
        make_library(many, 600, plain=sources[0].read_bytes(), shape=(4032, 3024))
        row(
            "A book of 600", partial(now.run, "summarize", many, "--k", 600, *pdf), "of 60", book, 1
        )

    def lock(self, photos=600):
        """Milliseconds a photo in the busiest process, less imports and loading the models."""
        folder, samples = self.scratch / "lock", self.scratch / "samples"
        distinct_copies(phone_photos(self.scratch / "sixty", 60), folder, photos)
        self.converted()
        record = "py-spy record --gil --nonblocking --subprocesses --format raw --rate 100 --output"
        for way, setting in {
            "one thread that reads": "import os; os.environ['OMP_NUM_THREADS'] = '1';",
            "this machine's default": "",
            "8 processes that read": AS_IF_ON_MANY_CORES.format(8),
        }.items():
            self.now.forget()
            code = f"{setting}import sys, albumtool; albumtool.index(sys.argv[1])"
            command = *record.split(), samples, "--", sys.executable, "-c", code, folder
            subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
            held = Counter()
            for stack in samples.read_text().splitlines():
                processes = [each for each in stack.split(";") if each.startswith("process ")]
                if processes and "importlib" not in stack and "session_of" not in stack:
                    held[processes[-1]] += 10 * int(stack.rpartition(" ")[2])
            line(f"Under the lock, with {way}", f"{max(held.values()) / photos:.1f} ms a photo")

    def copying(self):
        folders = {side: side.library(20_000) for side in (self.now, self.then)}

        def organize(side, source=None, is_new=True):
            if is_new:
                shutil.rmtree(side.state / "events", ignore_errors=True)
            return side.run("organize", source or folders[side], "--out", side.state / "events")

        self.against_then("`organize --out`, 20,000 tiny photos", organize)
        self.against_then("The same again", partial(organize, is_new=False))
        workloads.long_video(video := self.scratch / "card/clip.mov", 2 * 10**9)
        self.against_then(
            "`organize --out`, a 2 GB video", partial(organize, source=video.parent), 1
        )

    def verify(self):
        for files, size in ((600, 4_000_000), (20_000, 100_000)):
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                workloads.random_files(library := Path(folder, "library"), files, size)
                out = shutil.copytree(library, Path(folder, "out"))
                os.sync()
                row(
                    f"`verify` {files:,} files of {size // 1000:,} kB",
                    partial(self.now.first, "verify", library, "--out", out),
                    "hashing on every core",
                    partial(self.now.python, PLAIN_HASHING, library, out),
                    self.rounds,
                    partial(self.now.api, f"verify(album, out={str(out)!r})", library),
                )

    def pages(self):
        self.now.enter()
        pages.main()


def main():
    parts = "library album takeout first formats huge book lock copying verify pages"
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=parts.split(), help=parts)
    parser.add_argument("--commit", default="4d9d9d1")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(HEAD)
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            getattr(Bench(Path(scratch), arguments.commit, arguments.rounds), part)()


if __name__ == "__main__":
    main()
