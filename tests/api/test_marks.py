"""The owner's marks, in every command."""

from datetime import datetime, timedelta

import pytest
from PIL import Image
from support.catalogs import Warnings
from support.command import make_album, run_json
from support.pictures import save_photo, save_takeout, xmp_packet

import albumtool

pytestmark = pytest.mark.slow


@pytest.fixture
def album(tmp_path):
    return make_album(tmp_path / "album")


def withhold(first, second, third):
    first.with_suffix(".xmp").write_bytes(xmp_packet(xmpDM_pick=-1, xmp_Rating=5))
    save_takeout(f"{second}.json", inLockedFolder=True)
    third.with_suffix(".xmp").write_bytes(b"<cut")
    return {first, second, third}


def test_withheld_photos_come_last_and_are_on_no_page(album, tmp_path):
    before = albumtool.rank(album).photos
    withheld = withhold(*(each.path for each in before[:3]))
    page = tmp_path / "page.html"

    def shown():
        return {path for path in album.glob("*.jpg") if path.name in page.read_text()}

    after = albumtool.rank(album, html=page).photos
    assert {each.path for each in after[-3:]} == withheld == set(album.glob("*.jpg")) - shown()
    assert {(r.path, r.score) for r in after} == {(r.path, r.score) for r in before}
    for k in (1, 8):
        picks = albumtool.summarize(album, k, html=page).picks
        assert len(picks) == min(k, 5) and withheld.isdisjoint(shown())
    assert albumtool.summarize(album, 1, keep=[before[1].path]).picks[0].path == before[1].path
    marks = {
        p["path"]: (p["stars"], p["rejected"], p["private"])
        for p in run_json("scan", album)["photos"]
    }
    assert [marks[str(r.path)] for r in before[:2]] == [(5, True, False), (0, False, True)]


def test_the_only_five_star_photo_is_first_and_is_picked(album):
    worst = albumtool.rank(album).photos[-1].path
    worst.with_suffix(".xmp").write_bytes(xmp_packet(xmp_Rating=5))
    assert albumtool.rank(album).photos[0].path == worst
    assert [pick.path for pick in albumtool.summarize(album, 1).picks] == [worst]


def test_a_pick_that_is_rejected_later_leaves_on_a_refill(album, tmp_path):
    first, *rest = albumtool.summarize(album, 3, out=tmp_path / "best").picks
    first.path.with_suffix(".xmp").write_bytes(xmp_packet(xmp_Rating=-1))
    picks = albumtool.summarize(album, out=tmp_path / "best", refill=True).picks
    assert {p.path for p in picks} > {p.path for p in rest} and not first.copy.exists()


def test_a_photo_that_turns_private_leaves_its_event_and_can_come_back(album, tmp_path):
    out = tmp_path / "out"
    (event,) = albumtool.organize(album, out=out).events
    rejected, hidden, _ = paths = [photo.path for photo in event.highlights]
    withheld = withhold(*paths)
    result = albumtool.organize(album, out=out)
    assert withheld.isdisjoint(
        p.path for p in (*result.events[0].highlights, result.events[0].cover)
    )
    assert [photo.path for photo in result.loose] == [hidden]
    assert [*out.rglob(hidden.name)] == [out / "Private" / hidden.name]
    assert [*out.rglob(rejected.name)] == [out / event.name / rejected.name]
    save_takeout(f"{hidden}.json")
    assert albumtool.organize(album, out=out).is_complete
    assert (out / event.name / hidden.name).exists() and not (
        out / "Private" / hidden.name
    ).exists()


def test_a_day_is_no_time_and_many_undated_photos_are_pointed_out(tmp_path):
    for number in range(8):
        taken = datetime(2024, 5, 1, 11, 56) + timedelta(minutes=number)
        save_photo(tmp_path / f"a{number}.jpg", seed=number, taken=taken)
    for number in range(5):
        save_photo(tmp_path / f"IMG-20240502-WA{number}.jpg", seed=number + 8)
    notes = Warnings()
    notes.note = notes.warn
    result = albumtool.organize(tmp_path, progress=notes)
    assert ([len(event.photos) for event in result.events], len(result.loose)) == ([8], 5)
    assert not any("no date" in message for message in notes.messages)
    save_photo(tmp_path / "b.jpg", seed=20), save_photo(tmp_path / "c.jpg", seed=21)
    albumtool.summarize(tmp_path, progress=notes)
    assert sum("2 of 15 photos have no date" in message for message in notes.messages) == 1


def test_a_deleted_chat_copy_does_not_withhold_its_original(album):
    original = album / "p01.jpg"
    save_photo(album / "Recently Deleted/chat.jpg", Image.open(original).resize((240, 180)))
    assert original in [pick.path for pick in albumtool.summarize(album, 8).picks]


def test_a_locked_resave_withholds_its_original_under_filters_and_from_highlights(album):
    (event,) = albumtool.organize(album).events
    original = event.highlights[0].path
    save_photo(album / "Locked Folder/chat.jpg", Image.open(original).resize((240, 180)))
    for only in ({}, {"since": 2024}, {"min_size": 200}):
        assert original not in [pick.path for pick in albumtool.summarize(album, 8, **only).picks]
    result = albumtool.organize(album, out=album.with_name("out"))
    assert original not in [photo.path for photo in result.events[0].highlights]
    assert [path.parent.name for path in album.with_name("out").rglob(original.name)] == ["Private"]
