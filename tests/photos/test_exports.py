"""Exports and catalogue programs: their companions, records and marks."""

import json
import os
import random
import sqlite3
from contextlib import closing

import pytest
from support.catalogs import Warnings, shots
from support.pictures import catalogue, save_takeout, xmp_packet

from albumtool.output.wording import iso
from albumtool.photos.find import list_photos

NOON, LISBON = "2020-06-01T12:00:00", (38.7078, -9.1366)
DETAILS = "imgName,fileChecksum,favorite,hidden,deleted,originalCreationDate\n"
JUNE_5 = '"Saturday June 5,2021 1:03 PM GMT"'
FACEBOOK = {
    "photos": [
        {
            "uri": "your_facebook_activity/posts/media/Trip_1/730518264409173.jpg",
            "creation_timestamp": 1567450800,
            "media_metadata": {
                "photo_metadata": {
                    "exif_data": [
                        {"taken_timestamp": 1566040800, "latitude": 38.7, "longitude": -9.1}
                    ]
                }
            },
        }
    ]
}
FLICKR = {
    "date_taken": "2013-10-05 18:30:00",
    "geo": [{"latitude": "-33858700", "longitude": "151214000"}],
}


def photos(source, **more):
    return {photo.path.stem: photo for photo in catalogue(source, **more).photos}


def those(source, mark, **more):
    return {stem for stem, photo in photos(source, **more).items() if getattr(photo, mark)}


@pytest.mark.parametrize(
    "mark",
    [{"xmp_Rating": -1}, {"digiKam_PickLabel": 1}, {"xmpDM_pick": -1, "xmp_Rating": 5}],
    ids=str,
)
def test_rejections_in_a_sidecar_or_embedded(tmp_path, add, mark):
    add("beside.jpg"), add("beside.xmp", xmp_packet(**mark))
    add("inside.jpg", options={"xmp": xmp_packet(**mark)})
    add("accepted.jpg"), add("accepted.xmp", xmp_packet(digiKam_PickLabel=3, xmpDM_pick=1))
    assert those(tmp_path, "rejected") == {"beside", "inside"}


def test_darktables_first_star_is_no_praise_and_its_versions_travel_along(tmp_path, add):
    add("a.jpg"), add("a.jpg.xmp", xmp_packet(xmp_Rating=1, darktable_history_end=0))
    add("b.jpg"), add("b.jpg.xmp", xmp_packet(xmp_Rating=1)), add("b_01.jpg.xmp", xmp_packet())
    add("b_02.jpg"), add("b_02.jpg.xmp", xmp_packet(xmp_Rating=-1))
    assert those(tmp_path, "stars") == {"b", "b_02"}
    assert shots(tmp_path)["b.jpg"] == {"b.jpg.xmp", "b_01.jpg.xmp"}
    assert those(list_photos([tmp_path / "b.jpg"]), "rejected") == set()


def test_apples_sidecar_has_south_and_west_in_fields_of_their_own(tmp_path, add):
    degrees = {"exif_GPSLatitude": 34.6, "exif_GPSLongitude": 58.4}
    add("a.jpg"), add("a.xmp", xmp_packet(**degrees, exif_GPSLatitudeRef="S"))
    assert (photos(tmp_path)["a"].latitude, photos(tmp_path)["a"].longitude) == (-34.6, 58.4)


def test_edits_live_videos_and_raws_stamped_apart_are_companions(tmp_path, add):
    add("a.heic", taken=NOON), add("a_edited.jpg", taken=NOON)
    add("b.heic"), add("b_HEVC.MOV", b"v")
    add("c.jpg", taken=NOON), add("c.dng", taken="2020-06-01T12:00:04")
    add("d.jpg", taken=NOON), add("d.dng", taken="2004-01-01T00:00:00")
    add("d.dng.xmp", xmp_packet(exif_DateTimeOriginal=NOON))
    assert shots(tmp_path) == {
        "a_edited.jpg": {"a.heic"},
        "b.heic": {"b_HEVC.MOV"},
        "c.jpg": {"c.dng"},
        "d.jpg": {"d.dng", "d.dng.xmp"},
    }


@pytest.mark.parametrize("length", range(40, 47))
def test_an_edit_whose_name_takeout_clipped(tmp_path, add, length):
    stem = "x" * length
    edit = add(f"{stem}-edited"[:47] + ".jpg")
    add(f"{stem}.jpg"), (sidecar := save_takeout(tmp_path / (f"{stem}.jpg"[:46] + ".json"), NOON))
    assert shots(tmp_path) == {edit.name: {f"{stem}.jpg", sidecar.name}}


def test_names_that_takeout_clipped_alike_and_then_numbered(tmp_path, add):
    expected = {}
    for counter in ("", "(1)", "(2)"):
        sidecar = save_takeout(tmp_path / f"{'n' * 46}{counter}.json", title="n" * 60 + ".jpg")
        expected[add(f"{'n' * 47}{counter}.jpg").name] = {sidecar.name}
    assert shots(tmp_path) == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Takeout", "Takeout 2"),
        ("Takeout (1)", "Takeout"),
        ("takeout-20240115T101500Z-001/Takeout", "takeout-20240115T101500Z-002/Takeout"),
    ],
)
def test_a_sidecar_in_another_part_of_a_takeout(tmp_path, add, first, second):
    photo = add(f"{first}/Google Photos/Trip/a.jpg")
    add(f"{second}/Google Photos/Trip/b.jpg"), add(f"{second}/Google Photos/Other/a.jpg")
    save_takeout(tmp_path / second / "Google Photos/Trip/a.jpg.json", NOON, inLockedFolder=True)
    for album in (tmp_path, tmp_path / first, photo.parent, list_photos([photo])):
        found = catalogue(album)
        assert [p.path for p in found.photos if p.private and p.taken] == [photo]
        assert not found.left_out


def test_two_peoples_takeouts_are_not_parts_of_one(tmp_path, add):
    add("Anna/Takeout/Trip/a.jpg"), add("Ben/Takeout/Trip/b.jpg")
    save_takeout(tmp_path / "Ben/Takeout/Trip/a.jpg.json", NOON)
    assert those(tmp_path, "taken") == set()


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), (";", "utf-16")])
def test_apples_table_dates_and_hides(tmp_path, add, separator, encoding):
    rows = [
        "A.JPG,x,yes,no,no,{}",
        "b.jpg,x,no,yes,no,{}",
        "c.jpg,x,no,No,YES,{}",
        "",
        "d.jpg,,,no,no,",
    ]
    text = (DETAILS + "\n".join(rows)).replace(",", separator).replace("{}", JUNE_5)
    add("iCloud Photos Part 1 of 2/Photos/Photo Details-1.csv", text.encode(encoding))
    for part, name in zip("11212", "abcde", strict=True):
        path = add(f"iCloud Photos Part {part} of 2/Photos/{name}.jpg", position=LISBON)
    assert those(tmp_path, "private") == {"b", "c"}
    assert those(list_photos([path.with_name("c.jpg")]), "private") == {"c"}
    first = photos(tmp_path)["a"]
    assert (iso(first.taken), first.dated_by, first.favourite) == (
        "2021-06-05T14:03:00",
        "icloud",
        True,
    )


def test_namesakes_in_apples_table_are_told_apart_by_time_or_all_hidden(tmp_path, add):
    rows = f'a.jpg,x,no,yes,no,{JUNE_5}\na.jpg,y,no,no,no,"Monday June 1,2020 10:00 AM GMT"'
    add("Photo Details.csv", (DETAILS + rows).encode())
    add("a.jpg", taken=NOON), add("a-1.jpg", taken="2021-06-05T14:03:00"), add("a-2.jpg")
    assert those(tmp_path, "private") == {"a-1", "a-2"}


def test_private_folders(tmp_path, add):
    private = [
        "Takeout/Google Photos/Locked Folder",
        "iCloud Photos/Hidden/2020",
        "Recently Deleted",
    ]
    for number, folder in enumerate([*private, "Games/Hidden", "Takeout/Hidden beach"]):
        add(f"{folder}/{number}.jpg")
    assert those(tmp_path, "private") == {"0", "1", "2"}
    add("kept.jpg", (tmp_path / "Recently Deleted/2.jpg").read_bytes())
    add("copy.jpg", (tmp_path / private[0] / "0.jpg").read_bytes())
    assert {p.path.stem for p in catalogue(tmp_path).photos if not p.private} == {"3", "4", "kept"}


def test_only_a_photos_librarys_originals_are_photos_and_its_hidden_stay_so(tmp_path, add):
    for name in ("originals/A/AA", "originals/B/BB", "resources/derivatives/masters/A/AA_4_c"):
        add(f"My.photoslibrary/{name}.jpg")
    file = add("My.photoslibrary/database/Photos.sqlite", b"")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = wal")
        database.execute("CREATE TABLE ZASSET (ZFILENAME, ZFAVORITE, ZHIDDEN, ZTRASHEDSTATE)")
        database.execute("INSERT INTO ZASSET VALUES ('AA.jpg', 0, 0, 0), ('BB.jpg', 0, 1, 0)")
        assert ([*shots(tmp_path)], those(tmp_path, "private")) == (["AA.jpg", "BB.jpg"], {"BB"})


def test_facebook_and_flickr(tmp_path, add):
    picture = add(FACEBOOK["photos"][0]["uri"])
    add("your_facebook_activity/posts/album/0.json", json.dumps(FACEBOOK).encode())
    harbour = add("data-download-1/harbour_10000000042_o.jpg")
    record = add("721_0a1b_part1/photo_10000000042.json", json.dumps(FLICKR).encode())
    for album in (tmp_path, picture.parent):
        photo = photos(album)[picture.stem]
        assert (iso(photo.taken), photo.latitude) == ("2019-08-17T12:20:00", 38.7)
    for album in (tmp_path, harbour.parent):
        photo = photos(album)[harbour.stem]
        assert (iso(photo.taken), photo.latitude) == ("2013-10-05T18:30:00", -33.8587)
    assert shots(tmp_path)[harbour.name] == {record.name}


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.json", "Photo Details.csv"])
@pytest.mark.parametrize("content", [b"", b'{"cut', None], ids=["empty", "cut", "huge"])
def test_a_photo_whose_marks_cannot_be_read_is_withheld(tmp_path, add, name, content):
    add("one/a.jpg"), add("two/b.jpg"), add("two/notes.json", b"{"), add("two/list.csv", b"\xff")
    file = add(f"one/{name}", content or b"")
    if content is None:
        os.truncate(file, 100 << 20)
    warnings = Warnings()
    catalog = catalogue(tmp_path, progress=warnings)
    assert [photo.is_withheld for photo in catalog.photos] == [True, False]
    (said,) = warnings.messages + [f"{each.path}: {each.reason}" for each in catalog.skipped]
    assert name in said and "not picked" in said


@pytest.mark.parametrize("seed", range(30))
def test_damaged_records_cost_a_warning_each_at_most(tmp_path, add, seed):
    rng = random.Random(seed)
    records = {
        "posts/album/0.json": json.dumps(FACEBOOK).encode(),
        "x_part1/photo_10000000042.json": json.dumps(FLICKR).encode(),
        "i/Photo Details.csv": f"{DETAILS}a.jpg,x,no,no,no,{JUNE_5}\n".encode(),
        "x/b.xmp": xmp_packet(xmp_Rating=1, xmpDM_pick=1, xmp_CreateDate=NOON),
        "P.photoslibrary/database/Photos.sqlite": b"SQLite format 3\0" + bytes(200),
    }
    for name, content in records.items():
        at, odd = (
            rng.randrange(len(content)),
            [b"", b'"', b"null", b"[]", b"\0", b"9" * 400, b"\xff"],
        )
        add(name, content[:at] + rng.choice(odd) + content[at + rng.choice([0, 1, 9, 999]) :])
    pictures = ["posts/media/Trip_1/730518264409173", "h_10000000042_o", "i/a", "x/b"]
    for name in [*pictures, "P.photoslibrary/originals/c"]:
        add(f"{name}.jpg")
    iptc = b"Photoshop 3.0\08BIM\4\4\0\0\0\0\0\x0d\x1c\x02\x37\0\x0819980718\0"
    at = rng.randrange(len(iptc))
    iptc = iptc[:at] + rng.randbytes(1) + iptc[at + 1 :]
    data = add("iptc.jpg").read_bytes()
    add("iptc.jpg", data[:2] + b"\xff\xed" + (len(iptc) + 2).to_bytes(2) + iptc + data[2:])
    warnings = Warnings()
    assert len(photos(tmp_path, progress=warnings)) == 6
    assert all(sum(name in said for said in warnings.messages) <= 1 for name in records)
