import os
import random
import shutil
from datetime import datetime

import pytest
from support.catalogs import Warnings, shots
from support.pictures import catalogue, save_takeout, xmp_packet
from support.systems import needs_case, posix_only

from albumtool.errors import UsageError
from albumtool.photos.catalog import build_catalog, content_order
from albumtool.photos.find import find_photos
from albumtool.photos.gathering import by_folder, gather
from albumtool.photos.header import Header
from albumtool.photos.metadata.clock_shifts import parse_shift, resolve_shifts
from albumtool.photos.photo import Omission

NOON = "2020-06-01T12:00:00"
LOS_ANGELES, SYDNEY = (34.05, -118.24), (-33.87, 151.21)


def times(folder, *shifts):
    cameras = {photo.camera for photo in catalogue(folder).photos if photo.camera}
    photos = catalogue(folder, resolve_shifts([*map(parse_shift, shifts)], cameras)).photos
    return [(photo.path.stem, photo.taken and photo.taken.isoformat()) for photo in photos]


def test_companions_travel_with_their_photo(tmp_path, add):
    add("a.JPG", taken=NOON), add("A.dng", taken=NOON), add("a.dng.xmp", xmp_packet())
    add("IMG_0002.HEIC"), add("IMG_0002.MOV", b"v"), add("IMG_0002.AAE", b"<plist/>")
    add("IMG_E0003.jpg"), add("IMG_0003.heic"), add("IMG_O0003.aae", b"<plist/>")
    add("PXL_1.RAW-01.MP.COVER.jpg"), add("PXL_1.RAW-02.ORIGINAL.dng")
    add("lone.dng"), add("lone.xmp", xmp_packet())
    add("film.mp4", b"v"), add("film.xmp", xmp_packet()), add("notes.txt", b"t"), add("x.psd", b"j")
    assert shots(tmp_path) == {
        "a.JPG": {"A.dng", "a.dng.xmp"},
        "IMG_0002.HEIC": {"IMG_0002.MOV", "IMG_0002.AAE"},
        "IMG_E0003.jpg": {"IMG_0003.heic", "IMG_O0003.aae"},
        "PXL_1.RAW-01.MP.COVER.jpg": {"PXL_1.RAW-02.ORIGINAL.dng"},
        "lone.dng": {"lone.xmp"},
    }
    assert {each.path.name: each.reason for each in catalogue(tmp_path).left_out} == {
        "film.mp4": "a video",
        "film.xmp": "a sidecar that belongs to no one photo",
        "notes.txt": "not a photo",
        "x.psd": ".psd pictures are not supported",
    }


@needs_case
def test_one_stem_is_one_photo_only_if_the_times_agree(tmp_path, add):
    add("a.jpg", taken=NOON), add("a.dng", taken="2021-06-01T12:00:00"), add("a.xmp", xmp_packet())
    add("b.jpg", taken=NOON), add("b.heic", taken=NOON)
    add("c.jpg"), add("c.png")
    add("d.jpg", taken=NOON), add("D.jpg", taken=NOON), add("D.xmp", xmp_packet())
    assert shots(tmp_path) == {
        "a.jpg": set(),
        "a.dng": {"a.xmp"},
        "b.jpg": {"b.heic"},
        "c.jpg": set(),
        "c.png": set(),
        "d.jpg": set(),
        "D.jpg": {"D.xmp"},
    }


def test_a_raw_in_a_folder_of_its_own_joins_its_jpeg(tmp_path, add):
    add("a.jpg", taken=NOON, camera="X"), add("RAW/a.dng", taken=NOON, camera="X")
    add("b.jpg", taken=NOON, camera="X"), add("RAW/b.dng", taken=NOON, camera="Y")
    assert shots(tmp_path) == {"a.jpg": {"a.dng"}, "b.jpg": set(), "b.dng": set()}


def test_a_raw_in_a_folder_of_its_own_brings_its_sidecar(tmp_path, add):
    add("a.jpg", taken=NOON, camera="X"), add("RAW/a.dng", taken=NOON, camera="X")
    add("RAW/a.xmp", xmp_packet(xmp_Rating=-1))
    assert shots(tmp_path) == {"a.jpg": {"a.dng", "a.xmp"}}
    assert catalogue(tmp_path).photos[0].rejected


def test_the_raw_of_a_jpeg_that_fails_to_decode_becomes_the_photo(tmp_path, add):
    jpeg, raw, xmp = add("a.jpg"), add("a.dng"), add("a.xmp", xmp_packet(xmp_Rating=2))
    readable = {path: (path.name, Header(64, 48)) for path in (jpeg, raw)}
    [files] = by_folder(listing := find_photos(tmp_path))
    catalog = build_catalog(listing, [gather(files, readable, {jpeg: "damaged"})])
    assert [(p.path, p.companions, p.stars) for p in catalog.photos] == [(raw, (xmp,), 2)]
    assert catalog.skipped == (Omission(jpeg, "damaged"),)


def test_takeout_names(tmp_path, add):
    long, longer = "a" * 30 + ".jpg", "b" * 47 + ".jpg"
    expected = {
        "x.jpg": "x.jpg.json",
        "x(1).jpg": "x.jpg(1).json",
        "y.JPG": "y.JPG.supplemental-metadata.json",
        "y(2).JPG": "y.JPG.supplemental-metadata(2).json",
        "z(1).jpg": "z(1).jpg.json",
        "bare.jpg": "bare.json",
        "e\u0301.jpg": "\xe9.jpg.json",
        long: f"{long}.supplemental-metadata"[:46] + ".json",
        longer: longer[:46] + ".json",
    }
    for day, (name, sidecar) in enumerate(expected.items(), 1):
        add(name), save_takeout(tmp_path / sidecar, f"2020-06-{day:02}T12:00:00")
    add("z.jpg"), add("metadata.json", b"{}")
    assert shots(tmp_path) == {name: {file} for name, file in expected.items()} | {"z.jpg": set()}
    assert [photo.path.name for photo in catalogue(tmp_path).photos] == [*expected, "z.jpg"]


def test_no_unique_match_means_no_sidecar(tmp_path, add):
    first, second = (add("n" * 46 + f"{letter}.jpg").name for letter in "ab")
    sidecar = save_takeout(tmp_path / ("n" * 46 + ".json"), NOON)
    assert shots(tmp_path) == {first: set(), second: set()}
    save_takeout(sidecar, NOON, title=second)
    numbered = save_takeout(tmp_path / ("n" * 46 + "(1).json"), NOON, title=first)
    assert shots(tmp_path) == {first: {numbered.name}, second: {sidecar.name}}


def test_the_sidecar_of_a_video_or_of_a_damaged_photo_goes_to_no_other(tmp_path, add):
    add("a.png"), add("a.jpg", b"damaged"), save_takeout(tmp_path / "a.jpg.json", trashed=True)
    add("b.jpg"), add("b.mp4", b"v"), save_takeout(tmp_path / "b.mp4.json")
    add("c.jpg"), add("c.avi", b"v"), save_takeout(tmp_path / "c.avi.json", trashed=True)
    assert shots(tmp_path) == {"a.png": set(), "b.jpg": {"b.mp4", "b.mp4.json"}, "c.jpg": set()}


@pytest.mark.parametrize("edited", ["x-edited(1).jpg", "x(1)-edited.jpg", "x-bearbeitet(1).jpg"])
def test_an_edit_is_the_photo_and_takes_its_originals_facts(tmp_path, add, edited):
    add(edited), add("x(1).jpg", taken=NOON, camera="X"), add("x.jpg")
    save_takeout(tmp_path / "x.jpg(1).json", position=SYDNEY, favorited=True)
    assert shots(tmp_path) == {edited: {"x(1).jpg", "x.jpg(1).json"}, "x.jpg": set()}
    photo = catalogue(tmp_path).photos[0]
    assert (photo.taken.isoformat(), photo.camera, photo.favourite) == (NOON, "X", True)
    assert (photo.latitude, photo.longitude) == SYDNEY


def test_a_sidecar_only_fills_what_the_photo_lacks(tmp_path, add):
    add("a.jpg", taken=NOON, position=(1.5, 2.5))
    save_takeout(tmp_path / "a.jpg.json", "2020-06-01T02:00:00", SYDNEY, archived=True)
    (photo,) = catalogue(tmp_path).photos
    assert (photo.taken.isoformat(), photo.latitude, photo.archived) == (NOON, 1.5, True)


def test_a_trashed_photo_stays_out_with_its_files_but_not_its_copy(tmp_path, add):
    content = add("a.jpg").read_bytes()
    add("a.mov", b"v"), save_takeout(tmp_path / "a.jpg.json", trashed=True)
    assert shots(tmp_path) == {}
    add("copy.jpg", content)
    assert list(shots(tmp_path)) == ["copy.jpg"]


def test_copies_are_one_photo_with_the_marks_of_all(tmp_path, add):
    content = add("Photos from 2020/a.jpg").read_bytes()
    add("Photos from 2020/a-edited.jpg"), add("Photos from 2020/a.xmp", xmp_packet(xmp_Rating=2))
    add("Trip/a.jpg", content), add("Trip/a.xmp", xmp_packet(xmp_Rating=5)), add("Trip/a.mov", b"v")
    save_takeout(tmp_path / "Trip/a.jpg.json", NOON, favorited=True)
    assert shots(tmp_path) == {"a-edited.jpg": {"a.jpg", "a.xmp", "a.mov", "a.jpg.json"}}
    catalog = catalogue(tmp_path)
    (photo,) = catalog.photos
    assert (photo.stars, photo.favourite, photo.taken.day) == (5, True, 1)
    assert catalog.left_out[0].reason == f"an exact copy of {tmp_path / 'Photos from 2020/a.jpg'}"


def test_of_two_copies_the_plainer_name_is_kept(tmp_path, add):
    add("a (1).jpg", add("a.jpg").read_bytes())
    os.link(tmp_path / "a.jpg", tmp_path / "a - Copy.jpg")
    assert shots(tmp_path) == {"a.jpg": set()}


def test_a_sidecars_stars_overrule_the_photos_and_count_at_once(tmp_path, add):
    add("a.jpg", options={"xmp": xmp_packet(xmp_Rating=4)})
    assert catalogue(tmp_path).photos[0].stars == 4
    for stars in (-1, 0, 2):
        add("a.xmp", xmp_packet(xmp_Rating=stars))
        assert catalogue(tmp_path).photos[0].stars == stars


def test_a_bad_sidecar_never_costs_the_photo(tmp_path, add):
    add("a.jpg"), add("a.xmp", b"<cut"), add("a.jpg.json", b"{cut"), add("b.jpg")
    os.truncate(add("b.jpg.json", b""), (16 << 20) + 1)
    assert shots(tmp_path) == {"a.jpg": {"a.xmp", "a.jpg.json"}, "b.jpg": set()}
    warnings = Warnings()
    (skipped,) = catalogue(tmp_path, progress=warnings).skipped
    assert "over the limit of 16 MiB" in skipped.reason
    assert ["a.jpg.json" in warnings.messages[0], "a.xmp" in warnings.messages[1]] == [True, True]


def test_a_sidecar_comes_before_the_name_and_the_undated_come_last(tmp_path, add):
    add("10.jpg"), add("9.jpg"), add("20190101_101010.jpg"), add("IMG_20200101_101010.jpg")
    add("20190101_101010.xmp", xmp_packet(photoshop_DateCreated=NOON))
    assert times(tmp_path) == [
        ("IMG_20200101_101010", "2020-01-01T10:10:10"),
        ("20190101_101010", NOON),
        ("9", None),
        ("10", None),
    ]


@pytest.mark.parametrize(
    ("position", "neighbour", "expected"),
    [
        (LOS_ANGELES, None, "2019-12-24T19:00:00"),
        (SYDNEY, {"offset": "-08:00"}, "2019-12-25T14:00:00"),
        ((0, 0), {"offset": "-08:00"}, "2019-12-24T19:00:00"),
        ((0, 0), {"position": LOS_ANGELES}, "2019-12-24T19:00:00"),
        ((0, 0), {}, "2019-12-24T19:00:00"),  # by the neighbour's own sidecar
        ((0, 0), None, "2019-12-25T03:00:00+00:00"),
    ],
)
def test_christmas_eve_stays_on_the_24th(tmp_path, add, position, neighbour, expected):
    add("eve.jpg"), save_takeout(tmp_path / "eve.jpg.json", "2019-12-25T03:00:00", position)
    if neighbour is not None:
        add("near.jpg", taken="2019-12-24T17:00:00", **neighbour)
        add("summer.jpg", taken="2019-07-01T12:00:00+02:00")
    if neighbour == {}:
        save_takeout(tmp_path / "near.jpg.json", "2019-12-25T01:00:00")
    assert dict(times(tmp_path))["eve"] == expected


def test_a_camera_without_an_offset_falls_in_among_the_phones_photos(tmp_path, add):
    add("1.jpg", taken="2020-06-01T10:00:00+09:00"), add("2.jpg", taken="2020-06-01T10:30:00")
    add("3.jpg", taken="2020-06-01T03:00:00+01:00"), add("4.jpg", taken="2020-06-01T11:30:00+09:00")
    add("5.jpg", taken="2020-08-01T09:00:00-05:00"), add("6.jpg", taken="2020-08-01T09:01:00")
    photos = catalogue(tmp_path).photos
    assert [photo.path.stem for photo in photos] == list("123456")
    assert (photos[1].taken.tzinfo, photos[1].moment - photos[0].moment) == (None, 1800)
    assert photos[5].moment - photos[4].moment == 60


@posix_only
def test_this_computers_zone_plays_no_part(tmp_path, add, monkeypatch):
    import time

    add("a.jpg", taken=NOON)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        moment = catalogue(tmp_path).photos[0].moment
    time.tzset()
    assert moment == datetime.fromisoformat(NOON + "Z").timestamp()


def test_a_shift_moves_one_camera(tmp_path, add):
    add("a.jpg", taken=NOON, camera="Apple iPhone 12")
    add("b.jpg", taken="2020-06-01T12:30:00", camera="Apple iPhone 12 Pro")
    for name in ("apple iphone 12", "IPHONE 12"):
        assert times(tmp_path, f"{name}=+1h") == [
            ("b", "2020-06-01T12:30:00"),
            ("a", "2020-06-01T13:00:00"),
        ]
    assert times(tmp_path, "pro=-1d")[0] == ("b", "2020-05-31T12:30:00")
    for name, problem in (("Nikon", "no camera"), ("apple", "more than one")):
        with pytest.raises(UsageError, match=f"{problem}.*Apple iPhone 12, Apple iPhone 12 Pro"):
            times(tmp_path, f"{name}=+1h")


def test_content_order_is_the_same_whatever_the_names(tmp_path, add):
    paths = [add(f"one/{n}.jpg", taken=NOON if n < 4 else None) for n in range(8)]
    (tmp_path / "two").mkdir()
    for number, path in enumerate(random.Random(1).sample(paths, 8)):
        shutil.copy(path, tmp_path / f"two/{number}.jpg")
    one, two = (catalogue(tmp_path / name).photos for name in ("one", "two"))
    assert [photo.digest for photo in one] != [photo.digest for photo in two]
    assert [one[i].digest for i in content_order(one)] == [
        two[i].digest for i in content_order(two)
    ]
    assert content_order(one)[:4] == [0, 1, 2, 3]


@pytest.mark.parametrize("seed", range(20))
def test_every_file_of_a_jumble_is_accounted_for_once(tmp_path, add, seed):
    rng = random.Random(seed)
    pool = [add("pool.jpg", taken=taken).read_bytes() for taken in (None, None, NOON, NOON)]
    for _ in range(40):
        stem = rng.choice(["", "sub/"]) + rng.choice(["a", "A", "a-edited", "a(1)", "b"])
        suffix = rng.choice([".jpg", ".heic", ".dng", ".mov", ".xmp", ".jpg.json", ".json"])
        sidecar = rng.choice([b"{}", b"{}", b'{"trashed": true}', xmp_packet()])
        add(stem + suffix, sidecar if suffix[-3:] in ("xmp", "son") else rng.choice([*pool, b"x"]))
    shots(tmp_path)
    digests = [photo.digest for photo in catalogue(tmp_path).photos]
    assert len(digests) == len(set(digests))
