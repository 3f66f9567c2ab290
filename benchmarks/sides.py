"""This clone and an earlier commit, each with its own cache, and the table that compares them."""

import compileall
import io
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
from pathlib import Path

from workloads import ALBUMTOOL, measure

CLONE = Path(__file__).parents[1]
HEAD = "| Work | Time | Memory | By the API | Baseline | Ratio |\n|---|---|---|---|---|---|"


class Side:
    """A run gives its seconds and peak memory."""

    def __init__(self, state, commit=None):
        self.name, self.state, self.tree = commit, state, state / "clone" if commit else CLONE
        state.mkdir()
        if commit:
            archive = subprocess.check_output(["git", "archive", commit], cwd=CLONE)
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(self.tree, filter="data")
        compileall.compile_dir(self.tree / "src", quiet=1)

    def enter(self):
        os.environ["PYTHONPATH"] = str(self.tree / "src")
        os.environ["ALBUMTOOL_CACHE_DIR"] = str(self.state / "cache")
        os.environ["ALBUMTOOL_DATA_DIR"] = str(self.state / "data")
        os.environ["HF_ASSETS_CACHE"] = str(self.state / "converted")

    def forget(self):
        self.enter()
        shutil.rmtree(self.state / "cache", ignore_errors=True)

    def run(self, *arguments):
        self.enter()
        return measure(ALBUMTOOL, *arguments, "--quiet")

    def first(self, *arguments):
        self.forget()
        return self.run(*arguments)

    def python(self, code, *arguments):
        self.enter()
        return measure(sys.executable, "-c", code, *arguments)

    def api(self, call, album):
        return self.python(f"import albumtool, sys; album = sys.argv[1]; albumtool.{call}", album)

    def library(self, size):
        """By that commit's own benchmark, which knows its cache."""
        self.forget()
        scripts, folder = self.tree / "benchmarks", self.state / str(size)
        module = "libraries" if (scripts / "libraries.py").exists() else "organize_scale"
        code = (
            f"import pathlib, sys, {module};"
            f"{module}.make_library(pathlib.Path(sys.argv[1]), {size}, every_undated=5)"
        )
        subprocess.run([sys.executable, "-c", code, folder], cwd=scripts, check=True)
        return folder


def row(work, ours, baseline, theirs, rounds, api=None):
    """The medians of runs that take turns."""
    runs = [(*ours(), theirs()[0], api()[0] if api else 0) for _ in range(rounds)]
    seconds, peak, other, by_api = map(statistics.median, zip(*runs, strict=True))
    line(
        work,
        f"{seconds:.2f} s",
        f"{peak:.2f} GB",
        f"{by_api:.2f} s" if api else "",
        f"{baseline}: {other:.2f} s",
        f"{seconds / other:.2f}",
    )


def line(work, time, memory="", api="", baseline="", ratio=""):
    print("|", " | ".join((work, time, memory, api, baseline, ratio)), "|", flush=True)
