"""Writes docs/review.jpg: the review page on drawn landscapes. Needs Chromium on the PATH."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from playwright.sync_api import sync_playwright

WIDTH, HEIGHT, SHORE = 1800, 1200, 800
# The top of the sky, the horizon and the nearest hills.
PALETTES = (
    ("#5b7fb5", "#ffd9b0", "#27364f"),
    ("#3d8fd1", "#dff2f7", "#1f5139"),
    ("#7fb7c9", "#fff4d6", "#6b4a2b"),
    ("#4a3f7a", "#ff9a5a", "#2a1a33"),
    ("#0d1633", "#4a6a9c", "#070b1a"),
    ("#9db8c9", "#f3f1ea", "#37505c"),
)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def landscape(rng, top, horizon, near):
    shades = Image.linear_gradient("L").resize((WIDTH, SHORE))
    land = ImageOps.colorize(shades, top, horizon)
    draw, (x, y) = ImageDraw.Draw(land), rng.uniform((200, 120), (1500, 300))
    draw.ellipse((x, y, x + 150, y + 150), "#fffbe8")
    haze = ImageOps.colorize(Image.linear_gradient("L"), horizon, near)
    for depth in range(4):
        ridge = np.cumsum(rng.normal(0, 26 - 5 * depth, 91))
        heights = 420 + 95 * depth + ridge - np.linspace(ridge[0], ridge[-1], 91)
        outline = [*zip(range(0, WIDTH + 1, 20), heights, strict=True), (WIDTH, SHORE), (0, SHORE)]
        draw.polygon(outline, haze.getpixel((0, 90 + 55 * depth)))
    lake = ImageOps.flip(land).resize((WIDTH, HEIGHT - SHORE))
    picture = Image.new("RGB", (WIDTH, HEIGHT))
    picture.paste(land)
    picture.paste(Image.blend(lake, Image.new("RGB", lake.size, top), 0.35), (0, SHORE))
    return picture


def draw_album(folder):
    rng = np.random.default_rng(3)
    for number in range(24):
        tags = Image.Exif()
        tags[0x8769] = {36867: f"2024:08:{10 + number // 4} {8 + 3 * (number % 4):02}:15:00"}
        picture = landscape(rng, *PALETTES[number // 4])
        picture.save(folder / f"IMG_{2040 + number}.jpg", exif=tags, quality=92)


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ.update(ALBUMTOOL_CACHE_DIR=scratch, ALBUMTOOL_DATA_DIR=scratch)
        (album := Path(scratch, "album")).mkdir()
        draw_album(album)
        command = [Path(sysconfig.get_path("scripts"), "albumtool"), "review", album]
        command += ["--k", "6", "--title", "A week at the lakes", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                chromium = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=OFFLINE
                )
                page = chromium.new_page(viewport={"width": 1600, "height": 960})
                page.goto(server.stdout.readline().strip())
                page.wait_for_selector(".pick", timeout=120_000)
                page.keyboard.press("ArrowRight")
                page.wait_for_timeout(2000)
                page.screenshot(path=Path(__file__).parents[1] / "docs/review.jpg", quality=85)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
