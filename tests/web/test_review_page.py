# ruff: noqa: F811
import signal

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from support.browser import (  # noqa: F401
    DESKTOP,
    PHONE,
    browser,
    open_page,
    picture_sizes,
    scrolls_sideways,
    visit,
    wait_until,
)
from support.command import own_cache
from support.reviewing import MARKUP, album, park, review, serve  # noqa: F401

expect.set_options(timeout=60_000)
CAR = {"IMG_4.jpg", "again.jpg"}


def names(page):
    expect(page.locator(".pick").first).to_be_visible()
    return page.locator(".pick .name").all_text_contents()


def expect_names(page, wanted):
    expect(page.locator(".pick .name")).to_have_text(wanted)


class Mouse:
    def __init__(self, page):
        self.page = page

    def click(self, selector):
        self.page.locator(selector).click()

    def on_pick(self, at, button):
        self.page.locator(".pick").nth(at).locator(button).click()

    def next_alternative(self):
        self.page.locator(".strip .tile").nth(1).click()

    def search(self, words):
        self.click("#add")
        self.page.locator("#words").fill(words)
        self.page.get_by_role("button", name="Search").click()

    def take_first_found(self):
        self.page.locator(".grid .tile").first.click()


class Keyboard(Mouse):
    KEYS = (
        *(("#more", "+"), ("#fewer", "-"), ("#undo", "u"), ("#save", "w"), ("#share", "e")),
        *(("#zoom", "z"), ("#swap", "Enter"), ("#both", "a"), ("dialog[open] .close", "Escape")),
        *((".picture", "Enter"), (".swap", "s"), (".pin", "p"), (".remove", "x"), ("#add", "a")),
        ("#book", "b"),
    )

    def click(self, selector):
        self.page.keyboard.press(dict(self.KEYS)[selector])

    def on_pick(self, at, button):
        for key in ("Home", *["ArrowRight"] * at):
            self.page.keyboard.press(key)
        self.click(button)

    def next_alternative(self):
        self.page.keyboard.press("ArrowRight")

    def search(self, words):
        self.page.keyboard.type(f"/{words}\n")

    def take_first_found(self):
        expect(self.page.locator(".grid .tile").first).to_be_focused()
        self.page.keyboard.press("Enter")


@pytest.mark.parametrize(
    ("hand", "size", "scheme"), [(Mouse, PHONE, "dark"), (Keyboard, DESKTOP, "light")]
)
def test_each_action_touches_only_its_photo(review, visit, open_page, tmp_path, hand, size, scheme):
    running = review("--k", 10, "--out", tmp_path / "best")
    page = visit(running, size, scheme)
    user, first = hand(page), names(page)
    assert not scrolls_sideways(page)
    [at] = [at for at, name in enumerate(first) if name in CAR]
    swapped = [*first[:at], *(CAR - {first[at]}), *first[at + 1 :]]

    user.on_pick(at, ".picture")
    expect(page.locator("#theirs")).to_contain_text("Same moment, 1 of")
    user.click("#zoom")
    wait_until(page, "document.querySelectorAll('.view img[src$=full]').length == 2")
    view, zoomed = (page.locator(each).last.bounding_box() for each in (".view", ".view img"))
    assert zoomed["width"] > 2 * view["width"]
    user.click("#swap")
    expect_names(page, swapped)
    user.click("#undo")
    expect_names(page, first)
    user.on_pick(at, ".swap")
    expect_names(page, swapped)

    user.on_pick(0, ".picture")
    expect(page.locator("#theirs")).to_be_visible()
    user.next_alternative()
    expect(page.locator("#theirs")).to_contain_text("2 of")
    other = page.locator("#theirs img").get_attribute("alt")
    user.click("#both")
    expect(page.locator(".pick")).to_have_count(11)
    assert set(names(page)) == {*swapped, other}
    user.click("#undo")
    expect_names(page, swapped)

    user.on_pick(1, ".pin")
    expect(page.locator(".pin").nth(1)).to_have_text("Pinned")
    user.on_pick(0, ".remove")
    expect_names(page, swapped[1:])
    for count in range(8, 0, -1):
        before = set(names(page))
        user.click("#fewer")
        expect(page.locator(".pick")).to_have_count(count)
        assert set(names(page)) < before
    expect_names(page, swapped[1:2])
    user.click("#more")
    expect(page.locator(".pick")).to_have_count(2)
    kept = set(names(page))
    assert swapped[1] in kept

    user.search("bottles on a shelf")
    user.take_first_found()
    expect(page.locator(".grid .tile").first).to_have_attribute("aria-pressed", "true")
    user.click("dialog[open] .close")
    assert set(names(page)) == {*kept, "IMG_7.jpg"}
    user.click("#add")
    expect(page.locator(".grid .tile")).to_have_count(12)
    expect(page.locator("#words")).to_be_focused()
    page.keyboard.press("ArrowDown")
    user.take_first_found()
    expect(page.locator(".pick")).to_have_count(4)
    user.click("dialog[open] .close")
    chosen = names(page)
    assert set(chosen) == {*kept, "IMG_7.jpg", "IMG_0.jpg"}

    user.click("#save")
    expect(page.locator("#notice")).to_contain_text("Saved 4 photos")
    assert len([*tmp_path.glob("best/[0-9]*")]) == 4
    with page.expect_download() as download:
        user.click("#share")
    download.value.save_as(tmp_path / "sent.html")
    assert len(picture_sizes(open_page(tmp_path / "sent.html"))) == 4
    with page.expect_download() as download:
        user.click("#book")
    assert sum(len(each.images) for each in PdfReader(download.value.path()).pages) == 4
    page.reload()
    expect_names(page, chosen)


def test_a_first_run_shows_its_progress_and_loads_what_it_shows(review, visit, tmp_path):
    running = review("--k", 12, env=own_cache(tmp_path / "cache"))
    page = visit(running)
    expect(page.locator("#waiting progress")).to_be_visible()
    assert len(names(page)) == 12
    wait_until(page, "document.querySelectorAll('img[src]').length")
    assert all(size[0] for size in picture_sizes(page, "img[src]"))
    on_screen = sum(p.bounding_box()["y"] < DESKTOP[1] for p in page.locator(".picture").all())
    assert sum("/photo/" in address for address in page.asked) == on_screen == 4
    assert running.end() == 130
    expect(page.locator("#waiting")).to_contain_text("The review has ended")


def test_two_tabs_agree_text_stays_text_and_a_kill_loses_nothing(review, visit):
    running = review("--k", 12)
    one, two = visit(running), visit(running)
    first = names(one)
    assert MARKUP in names(two)
    one.keyboard.type(f"t{MARKUP}\nx")
    expect_names(two, first[1:])
    expect(two.locator("#notice")).to_have_text("Changed in another tab.")
    assert two.title() == MARKUP
    two.keyboard.type("/<b>a giraffe</b>\n")
    expect(two.locator("#end")).to_have_text("No photo shows “<b>a giraffe</b>”.")

    running.end(signal.SIGKILL)
    for page in (one, two):
        expect(page.locator("#waiting")).to_contain_text("Your choices are stored")
        page.loses_its_server = True
    expect_names(visit(review()), first[1:])


def test_a_photo_that_vanishes_is_named_and_can_be_removed(review, visit, album):
    running = review("--k", 3)
    gone, *rest = running.names()
    (album / gone).unlink()
    page = visit(running)
    expect(page.locator(".gone")).to_contain_text(f"{gone} is no longer there")
    assert "410" in page.errors.pop()
    page.keyboard.press("Delete")
    expect_names(page, rest)
    page.keyboard.press("w")
    expect(page.locator("#notice")).to_contain_text("--out FOLDER")


def test_no_slip_of_the_hand_changes_a_choice(review, visit, tmp_path):
    page = visit(review("--k", 10, "--out", tmp_path / "best"), (380, 700))
    first, notice = names(page), page.locator("#notice")
    expect(page.locator("#saved")).to_contain_text("out of date")
    assert page.locator(".reasons").evaluate_all(
        "all => all.every(r => r.scrollWidth <= r.clientWidth)"
    )
    page.keyboard.type("tNot this")
    page.keyboard.press("Escape")
    expect(page.locator("#title")).to_have_value("Our secret folder")
    page.keyboard.type("a")
    expect(page.locator(".grid .tile").first).to_be_visible()
    page.keyboard.type("us at a lake")
    expect(page.locator("#words")).to_have_value("us at a lake")
    page.go_back()
    expect(page.locator("#browse")).to_be_hidden()

    page.evaluate("scrollTo(0, 2000)")
    page.keyboard.press("x")
    expect(notice).to_contain_text("Press the key again")
    page.locator(".remove").first.dblclick(delay=150)
    expect(notice).to_contain_text(f"Removed {first[0]}")
    expect_names(page, first[1:])
    notice.get_by_text("Undo").click()
    expect_names(page, first)

    page.loses_its_server = True
    page.route("**/state*", lambda route: route.abort(), times=1)
    page.keyboard.press("w")
    expect(page.locator("#saved")).to_contain_text("Saved in")
    page.keyboard.press("-")
    expect(page.locator("#saved")).to_contain_text("out of date")
