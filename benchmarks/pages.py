"""How soon `review` and `clean` answer on 5,000 cached photos: rows of the table in speed.py."""

import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from organize_scale import make_library
from playwright.sync_api import sync_playwright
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
def opened(browser, *arguments):
    command = [ALBUMTOOL, *arguments, "--no-browser", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page, asked = browser.new_page(viewport={"width": 1280, "height": 900}), []
            page.on("request", lambda request: asked.append(request.resource_type))
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector(".picture", timeout=120_000)
            page.wait_for_timeout(1000)
            shown = sum(each.bounding_box()["y"] < 900 for each in page.locator(".picture").all())
            loaded = f"{asked.count('image')} pictures loaded"
            print(f"| First screen of `{arguments[0]}` | {loaded} | | {shown} shown | |")
            yield page
        finally:
            server.send_signal(signal.SIGTERM)


def seconds(page, key, part):
    times = []
    for _ in range(ROUNDS):
        times.append(page.evaluate(PRESS, [key, part]) / 1000)
        time.sleep(0.3)
    return statistics.median(times)


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ.update(ALBUMTOOL_CACHE_DIR=scratch, ALBUMTOOL_DATA_DIR=scratch)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        make_library(album := Path(scratch, "photos"), PHOTOS)
        whole = min(measure(ALBUMTOOL, "summarize", album, "-k", 20, "-q")[0] for _ in range(2))
        with opened(browser, "review", album, "--k", "20") as page:
            swap = seconds(page, "s", "#picks")
        baseline = f"`summarize`: {whole:.2f} s | {swap / whole:.2f}"
        print(f"| A swap among 5,000 | {swap:.3f} s | | {baseline} |")
        shutil.copytree(album, Path(scratch, "backup"))
        Path(scratch, "backup").rename(album / "backup")
        with opened(browser, "clean", album) as page:
            tick = seconds(page, " ", "#go")
        print(f"| A tick among 5,000 groups | {tick:.3f} s | | a swap | {tick / swap:.2f} |")
