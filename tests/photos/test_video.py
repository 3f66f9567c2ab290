import random
import struct
from dataclasses import replace

import pytest
from support.pictures import catalogue, difference, encode, picture, save_takeout
from support.videos import save_video

from albumtool.output.wording import iso
from albumtool.photos.find import find_photos, list_photos
from albumtool.photos.video import position_in, poster, read_video_header

NOON, CHICAGO = "2020-06-01T12:00:00", {"location": "+41.8826-087.6226/"}


def videos(source):
    listing = source if hasattr(source, "stills") else find_photos(source)
    return {
        video.path.stem: video for video in catalogue(replace(listing, with_videos=True)).videos
    }


def times(folder):
    return {stem: iso(video.taken) for stem, video in videos(folder).items()}


@pytest.mark.parametrize("suffix", [".mov", ".mp4", ".m4v", ".3gp", ".avi", ".mts", ".mkv"])
def test_every_container_gives_its_size_length_and_a_poster(tmp_path, suffix):
    path = save_video(tmp_path / f"a{suffix}", seconds=4)
    video = videos(tmp_path)["a"]
    assert (video.width, video.height, video.seconds) == (160, 120, pytest.approx(4, abs=1))
    assert difference(poster(path, 224), picture(0, (160, 120))) < 8


def test_a_turned_video_is_upright(tmp_path):
    path = save_video(tmp_path / "a.mov", rotation=-90)  # as a phone that is held upright
    assert (videos(tmp_path)["a"].width, videos(tmp_path)["a"].height) == (120, 160)
    assert difference(poster(path, 224), picture(0, (160, 120)).rotate(-90, expand=True)) < 8


def test_the_sources_of_a_videos_time(tmp_path):
    apple = {"com.apple.quicktime.creationdate": "2021-06-05T08:05:00+1000"}
    save_video(tmp_path / "apple.mov", 1, utc="2022-01-09T17:44:10", tags=apple)
    save_video(tmp_path / "android.mp4", 2, utc="2021-12-17T02:48:00", tags=CHICAGO)
    save_video(tmp_path / "served.mp4", 3, utc="2023-01-01T00:00:00", tags=CHICAGO)
    save_takeout(tmp_path / "served.mp4.json", "2021-12-17T02:50:00")
    save_video(tmp_path / "VID_20190303_101500.mp4", 4, utc="2019-03-03T09:15:02")
    save_video(tmp_path / "VID_20180202_090000.mp4", 5, utc="1970-01-01T00:00:09")
    save_video(tmp_path / "MVI_1.avi", 6)
    (tmp_path / "MVI_1.THM").write_bytes(encode(picture(), taken="2006-04-15T10:12:00"))
    data = bytearray(save_video(tmp_path / "old.3gp", 7, utc=NOON).read_bytes())
    struct.pack_into(">I", data, data.index(b"mvhd") + 8, 1337427000)  # counted from 1970
    (tmp_path / "old.3gp").write_bytes(data)
    found = times(tmp_path)
    assert found.pop("old").startswith("2012-05-19")
    assert found == {
        "apple": "2021-06-05T08:05:00+10:00",
        "android": "2021-12-16T20:48:00",
        "served": "2021-12-16T20:50:00",
        "VID_20190303_101500": "2019-03-03T10:15:00",
        "VID_20180202_090000": "2018-02-02T09:00:00",
        "MVI_1": "2006-04-15T10:12:00",
    }


def test_an_avis_own_time_is_local(tmp_path, add):
    data = save_video(tmp_path / "a.avi").read_bytes()
    at, chunk = data.index(b"JUNK"), b"IDIT\x1a\0\0\0SAT APR 15 10:12:00 2006\n\0"
    room = int.from_bytes(data[at + 4 : at + 8], "little") - len(chunk)
    add(
        "a.avi",
        data[:at] + chunk + b"JUNK" + room.to_bytes(4, "little") + data[at + 8 + len(chunk) :],
    )
    add("b.jpg", taken="2006-04-15T10:00:00+09:00")
    assert times(tmp_path) == {"a": "2006-04-15T10:12:00"}


@pytest.mark.parametrize(("header", "tags"), [("12", CHICAGO), ("17", CHICAGO), ("17", {})])
def test_the_photos_around_a_video_tell_local_time_from_utc(tmp_path, add, header, tags):
    add("GOPR0041.jpg", taken=NOON), add("GOPR0043.jpg", taken="2020-06-01T12:08:00")
    save_video(tmp_path / "GH010042.mp4", utc=f"2020-06-01T{header}:05:00", tags=tags)
    save_video(tmp_path / "GH010400.mp4", 1, utc=f"2020-06-09T{header}:00:00", tags=CHICAGO)
    assert times(tmp_path) == {"GH010042": "2020-06-01T12:05:00", "GH010400": "2020-06-09T12:00:00"}


def test_side_files_and_live_photos(tmp_path, add):
    clip = save_video(tmp_path / "GX010042.MP4")
    sides = {add(name, b"{}") for name in ("GL010042.LRV", "GX010042.THM", "GX010042.SRT")}
    sides.add(add("GX010042.json", b"{}"))
    for seed, (name, seconds, utc) in enumerate(
        [("live", 3, NOON), ("long", 30, NOON), ("later", 3, "2022-01-01T00:00:00")], 1
    ):
        (
            add(f"{name}.jpg", taken=NOON),
            save_video(tmp_path / f"{name}.mov", seed, seconds=seconds, utc=utc),
        )
    assert {stem: set(video.companions) for stem, video in videos(tmp_path).items()} == {
        "GX010042": sides,
        "long": set(),
        "later": set(),
    }
    assert {stem: set(v.companions) for stem, v in videos(list_photos([clip])).items()} == {
        clip.stem: sides
    }
    without = catalogue(tmp_path)
    assert [photo.path.stem for photo in without.photos if photo.companions] == ["live"]
    assert not without.videos and len(without.left_out) == 7


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("-33.8587+151.214+12.000/", (-33.8587, 151.214)),
        ("+4030.0-07415/", (40.5, -74.25)),
        ("+403000-0741500.0/", (40.5, -74.25)),
        ("+1.5+2.5", (1.5, 2.5)),
        ("+00.0000+000.0000/", None),
        ("somewhere", None),
    ],
)
def test_iso_6709(text, position):
    assert position_in(text) == position


def test_a_playlist_in_disguise_opens_no_other_file(tmp_path, add):
    save_video(tmp_path / "real.mp4")
    assert read_video_header(add("list.mp4", b"ffconcat version 1.0\nfile real.mp4\n")).width == 0


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv"])
def test_a_damaged_video_is_still_listed(tmp_path, suffix, capfd):
    path, rng = save_video(tmp_path / f"a{suffix}", utc=NOON), random.Random(0)
    data, sizes = path.read_bytes(), set()
    for _ in range(40):
        at = rng.randrange(len(data))
        path.write_bytes(data[:at] + rng.choice([b"", rng.randbytes(40) + data[at + 40 :]]))
        (video,) = videos(tmp_path).values()
        sizes.add(video.width)
        assert video.width or video.taken is None
    assert {0, 160} <= sizes and capfd.readouterr().err == ""
