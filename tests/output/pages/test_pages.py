# ruff: noqa: F811
import base64
import io
import os
import re
import sys
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.browser import (  # noqa: F401
    DESKTOP,
    PHONE,
    browser,
    open_page,
    picture_sizes,
    scrolls_sideways,
    wait_until,
)
from support.systems import needs_links, posix_only

from albumtool.errors import AlbumtoolError
from albumtool.events.labels import everyday
from albumtool.output.pages import album_pages, thumbnails
from albumtool.output.pages.album_pages import write_ranking_page, write_summary_page
from albumtool.output.pages.page import check_page_target
from albumtool.output.wording import date_span
from albumtool.photos.photo import Photo
from albumtool.results import UNSURE, Pick, RankedPhoto, Ranking, Summary


def make_photo(path, size=(600, 400), taken=None, **options):
    Image.new("RGB", size, "teal").save(path, "JPEG", **options)
    return Photo(path, path.name, *size, taken)


def summary_of(picks, album="/home/someone/Sicily", event="BeachTrip"):
    count = sum(1 + len(pick.stands_for) for pick in picks)
    return Summary(
        album=album,
        count=count,
        skipped=(),
        left_out=(),
        event=event,
        occasion=None if event == UNSURE else everyday(event),
        picks=(*picks,),
    )


def ranking_of(photos):
    ranked = tuple(RankedPhoto(photo, 2 / (at + 1)) for at, photo in enumerate(photos))
    return Ranking(
        album="-", count=len(photos), skipped=(), left_out=(), event=UNSURE, photos=ranked
    )


def embedded(page_file):
    found = re.findall(r'base64,([^"]+)"', page_file.read_text(encoding="utf-8"))
    return [Image.open(io.BytesIO(base64.b64decode(data))) for data in found]


@pytest.fixture
def summary(tmp_path):
    wide = make_photo(tmp_path / "wide.jpg", (2800, 1400), datetime(2024, 4, 30, 9, 5))
    tall = make_photo(tmp_path / f"{'long' * 40}.jpg", (400, 600), datetime(2024, 5, 2))
    others = tuple(make_photo(tmp_path / f"{n}.jpg") for n in range(14))
    return summary_of([Pick(wide, 2, 0.1, ("The best of 3", "sharp"), others), Pick(tall, 1, 0.2)])


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_the_summary_page_tells_the_story(summary, tmp_path, open_page, size):
    write_summary_page(summary, tmp_path / "page.html", "Trip")
    page = open_page(tmp_path / "page.html", size)
    assert page.locator("body > header > *").all_inner_texts() == [
        "Beach trip",
        "Trip",
        "30 April to 2 May 2024",
        "2 photos chosen from 16",
    ]
    assert picture_sizes(page, ".pick figure img") == [[1400, 700], [400, 600]]
    assert picture_sizes(page, ".stands-for > .tiles img") == [[600, 400]] * 11
    first = page.locator(".pick").first
    assert first.locator(".reasons li").all_inner_texts() == ["The best of 3", "sharp"]
    assert re.search(r"Chosen over 14 other photos\s+\+3", first.inner_text())
    assert first.locator("img").first.bounding_box()["width"] >= 0.7 * size[0]
    assert not scrolls_sideways(page)
    assert "someone" not in page.content()


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_the_ranking_page_lists_the_best_first(summary, tmp_path, open_page, size):
    photos = [*summary.picks[0].stands_for[:7], summary.picks[1].photo]
    write_ranking_page(ranking_of(photos), tmp_path / "page.html", "Trip")
    page = open_page(tmp_path / "page.html", size)
    assert page.title() == "Trip"
    assert page.locator(".name").all_text_contents() == [photo.path.name for photo in photos]
    assert page.locator(".number").all_text_contents() == list("12345678")
    assert page.locator(".score").all_inner_texts()[:2] == ["2.00", "1.00"]
    assert picture_sizes(page) == [[600, 400]] * 7 + [[400, 600]]
    assert not scrolls_sideways(page)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
def test_names_stay_text(tmp_path, open_page):
    markup = "\"'><img src=x onerror=alert(1)><script>alert(2)&amp;{{ 7 }}.jpg"
    names = [markup, os.fsdecode(b"caf\xe9\n\x1b.jpg")]
    photos = [make_photo(tmp_path / name) for name in names]
    picks = [Pick(photo, 1, 0, (markup,)) for photo in photos]
    write_summary_page(
        summary_of(picks, markup, "</title>" + markup),
        tmp_path / "summary.html",
        "</title>" + markup,
    )
    write_ranking_page(ranking_of(photos), tmp_path / "ranking.html", markup)
    for name in ("summary.html", "ranking.html"):
        page = open_page(tmp_path / name)
        assert page.locator(".name").all_inner_texts() == [markup, "caf\ufffd\ufffd\ufffd.jpg"]
        assert page.locator("img").first.get_attribute("alt") == markup
        assert page.title().endswith(markup)
        assert (page.locator("img").count(), page.locator("script").count()) == (2, 1)


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_a_thumbnail_opens_larger_and_arrow_keys_move_on(summary, tmp_path, open_page, size):
    write_summary_page(summary, tmp_path / "page.html", "Trip")
    page = open_page(tmp_path / "page.html", size)
    thumbnail, large = page.locator(".stands-for img").first, page.locator("dialog img")
    thumbnail.click()
    assert large.bounding_box()["width"] > 3 * thumbnail.bounding_box()["width"]
    for key, name in (("ArrowRight", "1.jpg"), ("ArrowLeft", "0.jpg"), ("ArrowLeft", "wide.jpg")):
        page.keyboard.press(key)
        assert large.get_attribute("alt") == name
    page.get_by_label("Next").click()
    assert large.get_attribute("alt") == "0.jpg"
    page.keyboard.press("Escape")
    assert not large.is_visible()
    page.keyboard.press("Enter")
    assert large.is_visible()


def test_a_photo_is_named_by_its_path_within_the_album(tmp_path):
    photos = [Photo(tmp_path / name, "", 1, 1) for name in ("a/b/1.jpg", "a/c/1.jpg")]
    for album, first in ((tmp_path, "a/b/1.jpg"), ("-", "b/1.jpg")):
        assert Path(thumbnails.paths_within(str(album), photos)[photos[0].path]) == Path(first)


def test_the_large_view_tells_where_and_closes_on_back(summary, tmp_path, open_page):
    write_summary_page(summary, tmp_path / "page.html", "Trip")
    page = open_page(tmp_path / "page.html", PHONE)
    page.locator(".pick img").first.click()
    about, path = page.locator("dialog small"), page.locator("dialog .path")
    assert about.inner_text() == "1 of 13 · Pick 1 · Beach trip · 30 April 2024, 09:05"
    path.click()
    assert page.evaluate("getSelection().toString().trim()") == "wide.jpg" and path.is_visible()
    page.mouse.move(300, 400)
    page.mouse.down()
    page.mouse.move(100, 400)
    page.mouse.up()
    assert about.inner_text().startswith("2 of 13 · Passed over for pick 1")
    page.go_back()
    wait_until(page, "!document.querySelector('dialog').open")
    page.get_by_text("+3").click()
    page.locator(".more img").last.click()
    assert (path.inner_text(), about.inner_text()[:8]) == ("13.jpg", "15 of 16")


def test_a_ranking_shows_the_stars_that_moved_a_photo(summary, tmp_path, open_page):
    photos = [
        replace(p, stars=n) for p, n in zip(summary.picks[0].stands_for, (4, 1), strict=False)
    ]
    write_ranking_page(ranking_of(photos), tmp_path / "page.html", "Trip")
    assert open_page(tmp_path / "page.html").locator(".stars").all_inner_texts() == ["★★★★"]


def test_pictures_are_upright_and_carry_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Secret camera"
    photo = make_photo(tmp_path / "a.jpg", exif=exif, comment="secret")
    write_ranking_page(
        ranking_of([replace(photo, width=400, height=600)]), tmp_path / "page.html", "Trip"
    )
    (picture,) = embedded(tmp_path / "page.html")
    assert picture.size == (400, 600)
    assert not {"exif", "comment"} & set(picture.info)


def test_a_vanished_photo_leaves_a_gap(summary, tmp_path):
    summary.picks[0].path.unlink()
    write_summary_page(summary, tmp_path / "page.html", "Trip")
    assert "Could not be read" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert len(embedded(tmp_path / "page.html")) == 15


def test_a_huge_album_makes_a_bounded_page(tmp_path, monkeypatch):
    photo = make_photo(tmp_path / "a.jpg", (40, 30))
    order = np.random.default_rng(0).permutation(1000) + 1
    picks = [Pick(photo, int(n), 0, (f"Reason {n}.",), (photo,) * 99) for n in order]
    write_summary_page(summary_of(picks), tmp_path / "summary.html", "Trip")
    monkeypatch.setattr(album_pages, "MOST_PICTURES", 1200)
    write_ranking_page(ranking_of([photo] * 100_000), tmp_path / "ranking.html", "Trip")
    text = (tmp_path / "summary.html").read_text(encoding="utf-8")
    shown = [int(n) for n in re.findall(r"Reason (\d+)", text)]
    assert shown == [n for n in order if n <= album_pages.MOST_PICKS]
    assert len(embedded(tmp_path / "summary.html")) == 4 * album_pages.MOST_PICKS
    assert len(embedded(tmp_path / "ranking.html")) == 1200
    assert "shows the best 1,200" in (tmp_path / "ranking.html").read_text(encoding="utf-8")


def test_many_pictures_share_one_budget(summary, monkeypatch):
    monkeypatch.setattr(thumbnails, "_PIXEL_BUDGET", 14 * 90**2)
    photos = summary.picks[0].stands_for
    made = thumbnails.thumbnails(photos, thumbnails.LARGE, thumbnails.paths_within("-", photos))
    assert {(one.width, one.height) for one in made.values()} == {(90, 60)}


@needs_links
def test_only_an_earlier_page_is_replaced(summary, tmp_path):
    target = tmp_path / "new folder/page.html"
    check_page_target(target)
    assert not target.parent.exists()
    write_summary_page(summary, target, "Trip")
    write_summary_page(summary, target, "Zoo")
    assert "<h1>Zoo</h1>" in target.read_text(encoding="utf-8")
    assert os.listdir(target.parent) == ["page.html"]

    own, link, dangling = (tmp_path / name for name in ("own.html", "link.html", "dangling.html"))
    own.write_text("<!doctype html>\n<p>mine")
    link.symlink_to(target)
    dangling.symlink_to(tmp_path / "nowhere")
    before = summary.picks[0].path.read_bytes()
    for precious in (own, link, dangling, summary.picks[0].path, tmp_path):
        with pytest.raises(AlbumtoolError, match="not a page that albumtool wrote"):
            write_summary_page(summary, precious, "Trip")
    assert own.read_text().endswith("mine")
    assert summary.picks[0].path.read_bytes() == before


@pytest.mark.parametrize(
    "name", ["wide.jpg/page.html", pytest.param("long" * 99 + ".html", marks=posix_only)]
)
def test_an_unwritable_place_is_refused_beforehand(summary, tmp_path, name):
    with pytest.raises(AlbumtoolError, match="cannot write the page"):
        check_page_target(tmp_path / name)


@pytest.mark.parametrize(
    ("first", "text"),
    [
        (datetime(2024, 1, 2, 8), "2 January 2024"),
        (datetime(2024, 1, 1), "1 to 2 January 2024"),
        (datetime(2023, 12, 31), "31 December 2023 to 2 January 2024"),
    ],
)
def test_a_span_of_days_repeats_nothing(first, text):
    assert date_span(Photo(Path(), "", 1, 1, t) for t in (first, datetime(2024, 1, 2, 20))) == text
