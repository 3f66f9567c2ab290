# ruff: noqa: F811
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support import planted
from support.browser import DESKTOP, PHONE, browser, scrolls_sideways, visit  # noqa: F401
from support.command import contents, run
from support.pictures import save_photo, xmp_packet
from support.reviewing import MARKUP, album, park, serve  # noqa: F401

expect.set_options(timeout=60_000)


@pytest.fixture
def cluttered(album):
    (album / "backup").mkdir()
    for name in ("IMG_0.jpg", "IMG_1.jpg", MARKUP, "rejected.jpg", "rejected.xmp"):
        shutil.copy(album / name, album / "backup")
    planted.chat(np.random.default_rng(0)).save(album / "Screenshot.png")
    save_photo(album / "pocket.jpg", Image.new("RGB", (640, 480), (3, 3, 4)))
    return album


@pytest.mark.parametrize(
    ("keys", "size", "scheme"), [(False, PHONE, "dark"), (True, DESKTOP, "light")]
)
def test_only_what_is_ticked_is_moved_and_it_can_be_undone(
    cluttered, serve, visit, keys, size, scheme
):
    before, running = contents(cluttered), serve("clean", cluttered)
    page = visit(running, size, scheme)
    ticked, go, notice = (page.locator(s) for s in ("[aria-checked=true]", "#go", "#notice"))

    def do(pressed, clicked):
        page.keyboard.press(pressed) if keys else page.locator(clicked).first.click()

    expect(ticked).to_have_count(4)
    expect(page.locator(".gone")).to_have_text(["A hidden photo"] * 2)
    assert MARKUP in page.locator(".name").all_text_contents() and not scrolls_sideways(page)
    spared = page.locator("li:has(> [aria-checked=true]) .name").first.inner_text()
    do("Space", "[aria-checked=true]")
    expect(go).to_contain_text("Set aside 3")
    do("z", ".zoom")
    expect(page.locator("#large img")).to_be_visible()
    page.go_back()
    expect(page.locator("#large")).to_be_hidden()

    do("r", "[data-kind=retakes]")
    expect(page.locator(".why")).to_have_text(
        ["The best, by its sharpness, faces and your stars", "A retake"]
    )
    expect(ticked).to_have_count(0)
    retake = page.locator(".name").last.inner_text()
    do("a", ".group li:last-child .picture")
    expect(ticked).to_have_count(1)
    page.locator(".picture").first.click()
    expect(notice).to_contain_text("One of the retakes must stay")
    do("j", "[data-kind=junk]")
    expect(page.locator(".why")).to_have_text(["Black frame", "Screenshot"])
    do("a", ".picture")
    expect(go).to_contain_text("Set aside 5")
    assert contents(cluttered) == before

    page.reload()
    expect(go).to_contain_text("Set aside 5")
    expect(ticked).to_have_count(3)
    do("w", "#go")
    expect(notice).to_contain_text("Moved 6 files")
    gone = before.keys() - contents(cluttered).keys()
    assert {cluttered / retake, cluttered / "pocket.jpg"} < gone and cluttered / spared not in gone
    do("u", "#notice button")
    expect(notice).to_contain_text("Moved 6 files back")
    assert contents(cluttered) == before
    do("w", "#go")
    expect(page.locator(".is-gone")).to_have_count(3)
    running.end()
    run("clean", cluttered, "--undo")
    assert contents(cluttered) == before


def test_a_change_on_the_disk_and_a_second_tab_are_told(cluttered, serve, visit):
    running = serve("clean", cluttered)
    one, two = visit(running), visit(running)
    for page in (one, two):
        expect(page.locator("[aria-checked=true]")).to_have_count(4)
    one.keyboard.press("k")
    expect(two.locator("#notice")).to_have_text("Changed in another tab.")
    for name in ("IMG_1.xmp", "backup/IMG_1.xmp"):
        (cluttered / name).write_bytes(xmp_packet(xmp_Rating=5))
    two.keyboard.press("w")
    expect(two.locator("#notice")).to_contain_text(
        "IMG_1.jpg: it, or a file beside it, has changed"
    )
    assert (cluttered / "IMG_1.jpg").exists() and (cluttered / "backup/IMG_1.jpg").exists()
