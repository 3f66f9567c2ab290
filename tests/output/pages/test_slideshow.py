# ruff: noqa: F811
import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.browser import PHONE, browser, open_page, scrolls_sideways, wait_until  # noqa: F401
from support.command import run, run_json
from support.pictures import save_photo
from support.reviewing import MARKUP, park  # noqa: F401

from albumtool.output.pages.slideshow import slideshow_of
from albumtool.photos.decode import load
from albumtool.photos.photo import Photo

PICTURE = re.compile(r'base64,([^"]+)')


def test_the_shared_file_holds_the_picks_and_nothing_else(park, tmp_path, open_page):
    target = tmp_path / "sent.html"
    result = run_json("summarize", park, "--k", 3, "--share", target)
    text = target.read_text(encoding="utf-8")
    jpegs = [*map(base64.b64decode, PICTURE.findall(text))]
    for jpeg, pick in zip(jpegs, result["summary"], strict=True):
        slide, original = Image.open(io.BytesIO(jpeg)), load(Path(pick["path"]))
        assert [marker for marker, _ in slide.applist] == ["APP0"]
        assert np.abs(np.asarray(slide, int) - np.asarray(original)).mean() < 8
    words = PICTURE.sub("", text)
    assert len(words) < 5000 and "<h1>Our secret folder</h1>" in words
    for private in ("IMG_", ".jpg", ".heic", tmp_path.parts[1], "28.37", "Best of"):
        assert private not in words

    done = run("summarize", park, "--k", 3, "--share", target, "--title", MARKUP)
    assert f"wrote the slideshow {target}" in done.err
    page = open_page(target, PHONE)
    assert page.locator("h1").inner_text() == MARKUP
    assert not scrolls_sideways(page)
    page.locator("main").click()
    wait_until(page, "place.textContent == '2 / 3'")
    page.keyboard.press("ArrowRight")
    wait_until(page, "place.textContent == '3 / 3'")
    box = page.locator("img").last.bounding_box()
    assert (box["x"], box["width"]) == (0, PHONE[0])
    for key, place in (("Home", 1), ("Space", 2), ("End", 3)):
        page.keyboard.press(key)
        wait_until(page, f"place.textContent == '{place} / 3'")
    page.set_viewport_size({"width": PHONE[1], "height": PHONE[0]})
    assert page.locator("main").bounding_box()["height"] == PHONE[0]


def test_twenty_photos_of_pure_noise_fit_in_ten_megabytes(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (1500, 1500, 3), np.uint8)
    photo = Photo(save_photo(tmp_path / "a.jpg", Image.fromarray(noise)), "", 1500, 1500, None)
    assert 5e6 < len(slideshow_of([photo] * 20, "Noise")) <= 10e6


@pytest.mark.parametrize(("other", "status"), [("--html", 2), ("--title", 1)])
def test_nothing_else_is_overwritten(tmp_path, other, status):
    save_photo(tmp_path / "album/a.jpg")
    (own := tmp_path / "mine.html").write_text("mine")
    run("summarize", tmp_path / "album", "--share", own, other, own, status=status)
    assert own.read_text() == "mine"
