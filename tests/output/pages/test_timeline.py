import os
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from support.browser import (  # noqa: F401
    PHONE,
    browser,
    open_page,
    picture_sizes,
    scrolls_sideways,
    wait_until,
)
from support.pictures import save_photo

from albumtool.output.pages.timeline import write_timeline
from albumtool.photos.photo import Photo
from albumtool.results import Event, Organization


def library(folder, names, days_apart=200, place="Florence"):
    events = []
    for number, name in enumerate(names):
        taken = datetime(2022, 6, 15, 11) + timedelta(days=number * days_apart)
        photo = Photo(save_photo(folder / f"{number}.jpg", seed=number), "", 320, 240, taken)
        times = {"start": taken, "end": taken}
        photos = {"photos": (photo,) * 7, "highlights": (photo,), "cover": photo}
        events.append(Event(name=name, label="Zoo", place=place, **times, **photos))
    rest = dict.fromkeys(("loose", "undated", "skipped", "left_out"), ())
    return Organization(library=str(folder), events=tuple(events), **rest)


def test_events_stand_under_their_years_with_their_covers(tmp_path, open_page):  # noqa: F811
    names = ["2022-06-15 Zoo, Florence", "<script>alert(1)</script> & {{ 7 * 7 }}", "x" * 80]
    write_timeline(library(tmp_path / "roll", names), tmp_path / "page.html")
    page = open_page(tmp_path / "page.html", PHONE)
    assert page.locator("h1").inner_text() == "roll"
    assert page.locator("#year-2022 .name").all_text_contents() == names[:1]
    assert page.locator("#year-2023 .name").all_text_contents() == names[1:]
    assert picture_sizes(page, "summary img") == [[320, 240]] * 3
    assert "7 photos" in page.locator(".event").first.inner_text()
    assert "GeoNames" in page.locator("body > footer").inner_text()
    assert str(tmp_path) not in page.content()
    assert not scrolls_sideways(page)


def test_an_event_opens_to_its_photos_but_for_hidden_ones(tmp_path, open_page):  # noqa: F811
    result = library(tmp_path, ["Zoo"])
    tall, hidden = (
        Photo(save_photo(tmp_path / name, size=(200, 400)), name, 200, 400, None, private=private)
        for name, private in (("tall.jpg", False), ("hidden.jpg", True))
    )
    [event] = result.events
    event = replace(event, photos=(event.cover, tall, hidden), cover=tall)
    write_timeline(replace(result, events=(event,)), tmp_path / "page.html")
    page = open_page(tmp_path / "page.html")
    assert page.locator("summary img").evaluate("i => getComputedStyle(i).objectFit") == "contain"
    inside = page.locator(".tiles img")
    assert not inside.first.is_visible()
    page.locator("summary").click()
    assert [each.get_attribute("alt") for each in inside.all()] == ["0.jpg", "tall.jpg"]
    inside.last.click()
    assert page.locator("dialog img").get_attribute("alt") == "tall.jpg"


@pytest.mark.parametrize("names", [[], ["2022-06-15"]])
def test_a_library_without_events_or_places_has_a_page(tmp_path, open_page, names):  # noqa: F811
    write_timeline(library(tmp_path, names, place=None), tmp_path / "page.html")
    page = open_page(tmp_path / "page.html")
    assert page.locator(".event").count() == len(names)
    assert "GeoNames" not in page.content()


def test_of_a_thousand_events_only_those_on_screen_are_drawn(tmp_path, open_page):  # noqa: F811
    names = [f"event {number}" for number in range(1000)]
    write_timeline(library(tmp_path / "roll", names, days_apart=4), tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 30e6
    page = open_page(tmp_path / "page.html")
    drawn = """() => [...document.querySelectorAll('summary img')]
        .filter(image => image.checkVisibility({contentVisibilityAuto: true})).map(i => i.alt)"""
    wait_until(page, f"({drawn})().length > 0")
    assert page.locator(".event").count() == 1000
    assert len(page.evaluate(drawn)) < 100
    page.locator("nav a").last.click()
    page.keyboard.press("End")
    wait_until(page, f"({drawn})().includes('999.jpg')")


def test_highlights_folders_and_everyday_photos_are_shown(tmp_path, open_page):  # noqa: F811
    result = library(tmp_path / "DCIM", [f"event {n}" for n in range(30)], days_apart=5)
    loose = Photo(save_photo(tmp_path / "x.jpg"), "x", 320, 240, datetime(2019, 1, 5))
    result = replace(result, library=str(tmp_path), loose=(loose, replace(loose, private=True)))
    write_timeline(result, tmp_path / "page.html", out=tmp_path / "Sorted")
    page = open_page(tmp_path / "page.html", PHONE)
    assert page.locator("#year-2019 summary").inner_text().split("\n") == [
        "Everyday photos of 2019",
        "1 photo",
    ]
    event = page.locator(".event").nth(20)
    event.locator("summary").click()
    wait_until(
        page, "Math.abs(document.querySelector('[open] summary').getBoundingClientRect().top) < 40"
    )
    assert event.locator(".path").all_inner_texts() == [os.path.join("Sorted", "event 19"), "DCIM"]
    event.locator(".highlight img").click()
    assert "1 of 1 · Highlight of event 19" in page.locator("dialog small").inner_text()
