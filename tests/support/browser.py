"""A real Chromium for the pages. Import `browser` and `open_page` into a test module."""

import shutil
import time

import pytest

PHONE, DESKTOP = (390, 844), (1280, 900)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        pytest.skip("install Chromium and put it on PATH")
    from playwright.sync_api import sync_playwright

    offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=executable, args=["--disable-gpu", "--disable-quic", *offline]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """Opens a file. The test fails if the page asks for another, logs, or shows a dialog."""
    pages, surprises = [], []

    def open_(path, size=DESKTOP):
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, offline=True)
        pages.append(page)
        address = path.resolve().as_uri()
        page.on("request", lambda r: r.url == address or surprises.append(r.url[:200]))
        page.on("console", lambda message: surprises.append(message.text))
        page.on("pageerror", lambda error: surprises.append(error.message))
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    yield open_
    for page in pages:
        page.close()
    assert surprises == []


def wait_until(page, condition):
    """Playwright's `wait_for_function` retries with eval, which the pages' policy forbids."""
    deadline = time.monotonic() + 60
    while not page.evaluate(condition):
        assert time.monotonic() < deadline, condition
        page.wait_for_timeout(50)


def picture_sizes(page, selector="img"):
    """The decoded size of each picture: [0, 0] for one that did not load."""
    return page.locator(selector).evaluate_all(
        """all => Promise.all(all.map(async image => {
            image.loading = "eager";
            await image.decode().catch(() => {});
            return [image.naturalWidth, image.naturalHeight];
        }))"""
    )


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


@pytest.fixture
def visit(browser):
    """Opens a served page. The test fails on what is left in a page's `errors`."""
    pages = []

    def visit_(running, size=DESKTOP, scheme="light"):
        viewport = {"width": size[0], "height": size[1]}
        page = browser.new_page(viewport=viewport, color_scheme=scheme)
        pages.append(page)
        page.errors, page.asked, page.loses_its_server = [], [], False
        page.on("console", lambda message: page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(error.message))
        page.on("request", lambda request: page.asked.append(request.url))
        page.goto(running.address)
        return page

    yield visit_
    for page in pages:
        assert [e for e in page.errors if not (page.loses_its_server and "net::ERR_" in e)] == []
        assert all("//127.0.0.1:" in address for address in page.asked)
        page.close()
