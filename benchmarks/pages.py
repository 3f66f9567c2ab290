"""How soon the three pages answer on 5,000 cached photos: rows of the table in speed.py."""

import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from libraries import make_library
from playwright.sync_api import sync_playwright
from sides import line
from workloads import ALBUMTOOL, measure

PHOTOS, ROUNDS = 5000, 9
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# From a key press until that part of the page changes.
PRESS = """([key, part]) => new Promise(done => {
    const started = performance.now();
    setTimeout(() => done(NaN), 3000);
    new MutationObserver(() => done(performance.now() - started))
        .observe(document.querySelector(part), {childList: true, subtree: true});
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


@contextmanager
def opened(browser, *arguments, picture=".picture"):
    command = [ALBUMTOOL, *arguments, "--no-browser", "--quiet"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page, asked = browser.new_page(viewport={"width": 1280, "height": 900}), []
            page.on("request", lambda request: asked.append(request.resource_type))
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector(picture)
            waited = time.perf_counter() - started
            page.wait_for_timeout(1000)
            shown = sum(each.bounding_box()["y"] < 900 for each in page.locator(picture).all())
            pictures = f"{asked.count('image')} pictures loaded, {shown} shown"
            line(f"First screen of `{arguments[0]}`", f"{waited:.2f} s", baseline=pictures)
            yield page
        finally:
            server.send_signal(signal.SIGTERM)


def seconds(page, key, part):
    times = []
    for _ in range(ROUNDS):
        times.append(page.evaluate(PRESS, [key, part]) / 1000)
        time.sleep(0.3)
    return statistics.median(times)


def compared(work, ours, baseline, theirs):
    line(
        work, f"{ours:.3f} s", baseline=f"{baseline}: {theirs:.2f} s", ratio=f"{ours / theirs:.2f}"
    )


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ.update(ALBUMTOOL_CACHE_DIR=scratch, ALBUMTOOL_DATA_DIR=scratch)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        make_library(album := Path(scratch, "photos"), PHOTOS)
        whole = min(measure(ALBUMTOOL, "summarize", album, "-k", 20, "-q")[0] for _ in range(2))
        with opened(browser, "review", album, "--k", "20") as page:
            swap = seconds(page, "s", "#picks")
        compared("A swap among 5,000", swap, "`summarize`", whole)
        with opened(browser, "people", album, "--review", picture="#people .tile") as page:
            compared("Hiding a person", seconds(page, "h", "#people"), "a swap", swap)
        shutil.copytree(album, Path(scratch, "backup"))
        Path(scratch, "backup").rename(album / "backup")
        with opened(browser, "clean", album) as page:
            tick = seconds(page, " ", "#go")
        compared("A tick among 5,000 groups", tick, "a swap", swap)
