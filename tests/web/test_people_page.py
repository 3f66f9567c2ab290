# ruff: noqa: F811
import signal

import pytest
from playwright.sync_api import expect
from support.browser import DESKTOP, PHONE, browser, picture_sizes, scrolls_sideways, visit  # noqa: F401
from support.command import run_json
from support.faces import DINNER
from support.reviewing import MARKUP, serve  # noqa: F401

expect.set_options(timeout=20_000)


@pytest.mark.parametrize(
    ("keys", "size", "scheme"), [(False, PHONE, "dark"), (True, DESKTOP, "light")]
)
def test_naming_correcting_joining_and_hiding_outlive_a_reload_and_a_kill(
    shared, serve, visit, tmp_path, keys, size, scheme
):
    album, env = shared / "albums" / DINNER, {"ALBUMTOOL_DATA_DIR": tmp_path}
    before = run_json("people", album, env=env)["people"]
    count = len(before[0]["photos"])
    running = serve("people", album, "--review", env=env)
    page = visit(running, size, scheme)
    cards, faces, notice = (page.locator(s) for s in ("#people li", "#faces li", "#notice"))
    expect(cards).to_have_count(len(before))
    assert not scrolls_sideways(page)

    def do(pressed, clicked):
        page.keyboard.press(pressed) if keys else clicked.click()

    do("n", cards.first.locator("input"))
    page.keyboard.type(f"{MARKUP}\n")
    expect(notice).to_contain_text(f"Named {MARKUP}")
    do("Enter", cards.first.locator(".tile"))
    expect(faces).to_have_count(count)
    expect(page.locator("#name")).to_have_value(MARKUP)
    do("x", faces.first.locator(".act"))
    expect(faces).to_have_count(count - 1)
    do("u", notice.get_by_text("Undo"))
    expect(faces).to_have_count(count)
    do("x", faces.first.locator(".act"))
    expect(faces).to_have_count(count - 1)
    if keys:
        page.keyboard.press("j")
    do("j", page.locator("#similar .act").first)
    expect(notice).to_contain_text("Joined")
    expect(faces).to_have_count(count)
    assert all(size == [200, 200] for size in picture_sizes(page, "dialog img[src]"))
    page.go_back()
    expect(page.locator("#person")).to_be_hidden()

    do("ArrowRight", cards.nth(1).locator(".tile"))
    expect(
        page.locator("#people li:nth-child(2) .tile" if keys else "#faces .tile").first
    ).to_be_focused()
    do("h", page.locator("#hide"))
    expect(cards.last).to_contain_text("hidden")
    page.reload()
    expect(cards.first.locator("input")).to_have_value(MARKUP)
    running.end(signal.SIGKILL)
    expect(page.locator("#waiting")).to_contain_text("Your choices are stored")
    page.loses_its_server = True

    first, *others = run_json("people", album, env=env)["people"]
    assert first["name"] == MARKUP and len(set(first["photos"]) ^ set(before[0]["photos"])) == 2
    assert others == before[2:]
