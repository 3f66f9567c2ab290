"""How soon `review` answers on 5,000 cached photos, against the whole `summarize` command.

    python benchmarks/review.py

The photos are those of organize_scale.py. Needs Chromium on the PATH.
"""

import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from organize_scale import make_library
from playwright.sync_api import sync_playwright
from workloads import ALBUMTOOL, measure

PHOTOS, K, ROUNDS = 5000, 20, 9
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# From a key press until the page shows other picks.
PRESS = """key => new Promise(done => {
    const started = performance.now();
    new MutationObserver(() => done(performance.now() - started))
        .observe(document.querySelector("#picks"), {childList: true});
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


def time_the_page(address, whole):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page, asked = browser.new_page(viewport={"width": 1280, "height": 900}), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(address)
        page.wait_for_selector(".pick", timeout=120_000)
        page.wait_for_timeout(1000)
        shown = sum(each.bounding_box()["y"] < 900 for each in page.locator(".picture").all())
        loaded = sum("/photo/" in address for address in asked)
        print(f"The first screen shows {shown} pictures and loads {loaded}")
        for name, key in (("A swap", "s"), ("One more", "+"), ("One fewer", "-")):
            times = []
            for _ in range(ROUNDS):
                times.append(page.evaluate(PRESS, key) / 1000)
                time.sleep(0.3)
            middle = statistics.median(times)
            print(
                f"{name}: {middle:.3f} s, {middle / whole:.3f}x; slowest {max(times) / whole:.3f}x"
            )


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(ALBUMTOOL_CACHE_DIR=scratch, ALBUMTOOL_DATA_DIR=scratch)
        make_library(album := Path(scratch, "photos"), PHOTOS)
        options = [album, "--k", str(K), "--quiet"]
        whole = statistics.median(measure(ALBUMTOOL, "summarize", *options)[0] for _ in range(3))
        print(f"summarize: {whole:.2f} s")
        command = [ALBUMTOOL, "review", *options, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                time_the_page(server.stdout.readline().strip(), whole)
            finally:
                server.send_signal(signal.SIGTERM)


if __name__ == "__main__":
    main()
