"""What cameras, phones, scanners and services leave in a folder."""

import json
import random
from datetime import datetime, timedelta

import pytest
from support.catalogs import Warnings
from support.command import run, run_json
from support.pictures import catalogue, save_photo, save_takeout
from support.videos import save_video

import albumtool
from albumtool.output.wording import iso

POST = {
    "uri": "media/posts/202306/179.jpg",
    "creation_timestamp": 1700000000,
    "media_metadata": {
        "photo_metadata": {
            "exif_data": [{"latitude": 48.2, "longitude": 16.4}, {"date_time_original": "WHEN"}]
        }
    },
}


def dates(folder):
    return {p.path.name: iso(p.taken, p.known_to) for p in catalogue(folder).photos}


@pytest.mark.parametrize(
    ("name", "taken", "camera", "wanted"),
    [
        ("IMG_20160514_101500.jpg", "2002-12-08T12:00", None, "2016-05-14T10:15:00"),
        ("2009-07-18 Lake/a.jpg", "1980-01-01T00:00", None, "2009-07-18"),
        ("a.jpg", "2007-01-01T00:00", "Compact", None),
        ("a.jpg", "2000-01-01T12:00", "Compact", None),
        ("a.jpg", "1975-01-01T00:00", "Scanner", "1975-01-01T00:00:00"),
        ("a.jpg", "2002-12-08T12:00:01", "Compact", "2002-12-08T12:00:01"),
        ("2022/04/22-04-06 15-21-03 2160.jpg", None, None, "2022-04-06T15:21:03"),
        ("2019 Italy/Foto 26.07.19, 10 15 00.jpg", None, None, "2019-07-26"),
        ("2022/IMG_220406_152103.jpg", None, None, "2022-04-06T15:21:03"),
        ("2022/04-05-22.jpg", None, None, None),  # April or May
        ("2022/220406.jpg", None, None, None),
        ("2020/22-04-06 15-21-03.jpg", None, None, None),
    ],
)
def test_stock_times_and_short_years(tmp_path, add, name, taken, camera, wanted):
    path = add(f"album/{name}", taken=taken, camera=camera)
    assert dates(tmp_path / "album") == {path.name: wanted}


def test_the_stroke_of_a_real_midnight_is_a_date(tmp_path, add):
    add("a.jpg", taken="2023-12-31T23:58:10", camera="Phone")
    add("b.jpg", taken="2024-01-01T00:00", camera="Phone")
    assert dates(tmp_path)["b.jpg"] == "2024-01-01T00:00:00"


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("IMG-20180304-WA0001.jpg", "2018-03-04"),
        ("IMG-20210610-WA0001.jpg", "2021-06-10T"),
        ("IMG-20230101-WA0001.jpg", "2021-06-10T"),  # the owner's correction
    ],
)
def test_an_earlier_date_in_the_name_beats_the_day_of_the_upload(tmp_path, add, name, day):
    save_takeout(f"{add(name)}.json", "2021-06-10T12:00:00")
    assert dates(tmp_path)[name].startswith(day)


def test_a_print_its_correction_and_its_back_are_one_photo(tmp_path, add):
    for name in ("s_0001", "s_0001_a", "s_0001_b", "s_0002", "s_0002_b", "s_0003_a", "s_0003_b"):
        add(f"{name}.jpg")
    assert {p.path.stem: [c.stem for c in p.companions] for p in catalogue(tmp_path).photos} == {
        "s_0001_a": ["s_0001", "s_0001_b"],
        "s_0002": ["s_0002_b"],
        "s_0003_a": [],
        "s_0003_b": [],
    }


def test_thumbnails_of_clips_are_no_photos(tmp_path, add):
    save_video(tmp_path / "ROOT/CLIP/C0001.MP4")
    add("ROOT/THUMB/C0001T01.JPG")
    add("Hands/thumbs/mine.jpg")
    assert [*dates(tmp_path)] == ["mine.jpg"]


@pytest.mark.parametrize("folder", ["content", "your_instagram_activity/media"])
@pytest.mark.parametrize("when", ["2023:06:10 10:30:00", "20230610T103000.000Z"])
def test_instagram(tmp_path, add, folder, when):
    add(POST["uri"])
    add(f"{folder}/posts_1.json", json.dumps([{"media": [POST]}]).replace("WHEN", when).encode())
    [photo] = catalogue(tmp_path).photos
    assert (iso(photo.taken)[:10], photo.latitude, photo.dated_by) == (
        "2023-06-10",
        48.2,
        "instagram",
    )


def test_a_damaged_instagram_record_costs_one_warning_at_most(tmp_path, add):
    add(POST["uri"])
    rng, whole = random.Random(0), json.dumps([POST]).replace("WHEN", "2023:06:10").encode()
    for _ in range(150):
        at = rng.randrange(len(whole))
        filler = rng.choice([b"", b"null", b"[", b"9e999", b'""', rng.randbytes(3)])
        add("content/posts_1.json", whole[:at] + filler + whole[at + rng.randrange(12) :])
        assert len(catalogue(tmp_path, progress=(heard := Warnings())).photos) == 1
        assert len(heard.messages) <= 1


@pytest.mark.parametrize(
    "tags",
    [
        {"com.android.manufacturer": "Google", "com.android.model": "Pixel 7"},
        {"make": "google", "model": "pixel 7"},
        {"model": "Pixel 7"},
    ],
)
def test_a_shift_moves_a_cameras_videos_too(tmp_path, add, tags):
    add("a.jpg", taken="2023-06-10T10:00", camera="Google Pixel 7")
    save_video(tmp_path / "b.mp4", utc="2023-06-10T10:05:00", tags=tags)
    found = albumtool.scan(tmp_path, options=albumtool.Options(shifts=["pixel=+2d"]))
    assert [each.taken.day for each in (*found.photos, *found.videos)] == [12, 12]


def outing(folder, day, count=8, minutes=7, first=0):
    for number in range(count):
        taken = datetime(2024, 5, day, 10) + timedelta(minutes=minutes * number, seconds=1)
        name = f"IMG_{day}{first + number:03}.jpg"
        save_photo(folder / name, seed=40 * day + first + number, taken=taken, camera="Phone")


@pytest.mark.slow
@pytest.mark.parametrize(
    "folder",
    ["Google Foto/Foto da 2024", "Google フォト/2024 年の写真", "Google X/Myndir frá 2024"],
)
def test_takeouts_year_folders_are_no_events_in_any_language(tmp_path, folder):
    top = tmp_path / "Takeout"
    outing(top / folder, 1), outing(top / folder, 6)
    assert len(albumtool.organize(tmp_path).events) == 2
    (top / folder / "metadati.json").write_text("{}")
    assert len(albumtool.organize(tmp_path).events) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "minutes"), [("DCIM/SERIE/AB_12", 2), ("DSC_20240501100000123", 2), ("Serie", 0.01)]
)
def test_a_folder_that_a_device_made_is_no_event(tmp_path, folder, minutes):
    outing(tmp_path / "DCIM/100PHONE", 1, 12)
    outing(tmp_path / folder, 1, 4, minutes, first=20)
    [event] = albumtool.organize(tmp_path).events
    assert len(event.photos) == 16
    assert folder[-5:] not in event.name


@pytest.mark.slow
def test_stickers_are_junk(tmp_path):
    outing(tmp_path, 1, 3)
    save_photo(tmp_path / "Chat Stickers/a.png", seed=1)
    save_photo(tmp_path / "b.webp", seed=2, size=(512, 512))
    assert [each["reason"] for each in run_json("junk", tmp_path)["junk"]].count("sticker") == 2
    assert run("summarize", tmp_path, "--k", 3).out.count("IMG_") == 3
