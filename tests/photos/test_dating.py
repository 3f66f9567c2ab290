"""Which source dates a photo, and how exactly."""

import subprocess

import pytest
from PIL import Image
from support.pictures import catalogue, save_takeout, xmp_packet

from albumtool.output.wording import iso
from albumtool.photos.find import list_photos
from albumtool.photos.metadata.clock_shifts import parse_shift

NOON = "2020-06-01T12:00:00"


def dates(source, **more):
    return {
        photo.path.stem: (iso(photo.taken, photo.known_to), photo.dated_by)
        for photo in catalogue(source, **more).photos
    }


def test_each_source_counts_only_when_those_above_it_are_silent(tmp_path, add):
    for gone, expected in enumerate(
        [
            ("2001-01-01T01:01:01", "sidecar"),
            ("2002-02-02T02:02:02", "exif"),
            ("2003-03-03T03:03:03", "xmp"),
            ("2004-04-04T04:04:04", "digitized"),
            ("2005-05-05T05:05:05+00:00", "gps"),
            ("2006-06-06T06:06:06", "name"),
            ("2007-07-07", "folder"),
        ]
    ):
        tags = Image.Exif()
        times = {1: (36867, "2002:02:02 02:02:02"), 3: (36868, "2004:04:04 04:04:04")}
        tags[34665] = dict(tag for rank, tag in times.items() if rank >= gone)
        tags[34853] = {7: (5, 5, 5), 29: "2005:05:05"} if gone <= 4 else {}
        packet = xmp_packet(photoshop_DateCreated="2003-03-03T03:03:03" if gone <= 2 else "")
        stem = f"{gone}/2007-07-07 Lake/" + ("IMG_20060606_060606" if gone <= 5 else "a")
        add(f"{stem}.jpg", exif=tags, options={"xmp": packet})
        add(f"{stem}.xmp", xmp_packet(exif_DateTimeOriginal="" if gone else expected[0]))
        assert [*dates(tmp_path / str(gone)).values()] == [expected]


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_iptc_as_exiftool_writes_it(tmp_path, add, exiftool, suffix):
    for name, time in (("a", ["-IPTC:TimeCreated=16:40:00+01:00"]), ("b", [])):
        tags = ["-overwrite_original", "-IPTC:DateCreated=1998:07:18", *time]
        subprocess.run([exiftool, "-q", *tags, add(name + suffix)], check=True)
    assert dates(tmp_path) == {
        "a": ("1998-07-18T16:40:00+01:00", "iptc"),
        "b": ("1998-07-18", "iptc"),
    }


@pytest.mark.parametrize(
    ("sidecar", "expected"),
    [
        ("2020-06-01T12:00", (NOON, "exif")),
        ("2020-06-01", (NOON, "exif")),
        ("2020-06-01T03:00:00Z", (NOON, "exif")),
        ("2020-06-01T13:00:00", ("2020-06-01T13:00:00", "sidecar")),
        ("1975-08", ("1975-08", "sidecar")),
    ],
)
def test_a_sidecar_wins_only_where_it_corrects(tmp_path, add, sidecar, expected):
    add("a.jpg", taken=NOON), add("a.xmp", xmp_packet(photoshop_DateCreated=sidecar))
    assert dates(tmp_path)["a"] == expected


def test_a_service_corrects_the_camera_only_by_more_than_a_zone(tmp_path, add):
    for name, utc in (("east", "2020-05-31T22:00:00"), ("west", "2020-06-02T00:00:00")):
        add(f"{name}.jpg", taken=NOON, camera="X"), save_takeout(tmp_path / f"{name}.jpg.json", utc)
    add("set.jpg", taken=NOON, camera="X")
    save_takeout(tmp_path / "set.jpg.json", "2021-06-05T13:03:00", (38.7, -9.1))
    corrected = "2021-06-05T14:03:00", "takeout"
    assert dates(tmp_path) == {"east": (NOON, "exif"), "west": (NOON, "exif"), "set": corrected}
    shifted = dates(tmp_path, shifts=[parse_shift("X=+1h")])
    assert (shifted["east"][0], shifted["set"]) == ("2020-06-01T13:00:00", corrected)


FOLDERS = {
    "2009-07-18 Lake picnic/raw": "2009-07-18",
    "20090718": "2009-07-18",
    "2011/03/26": "2011-03-26",
    "2011/3/6": "2011-03-06",
    "2011/03 March/26 Zoo": "2011-03-26",
    "2011/03-26 Zoo": "2011-03-26",
    "2011-03/26": "2011-03-26",
    "2011/März": "2011-03",
    "2015-08 Greece": "2015-08",
    "2015-08 Greece/01 Athens": "2015-08",
    "2015-08 Greece/2015-08-14": "2015-08-14",
    "2015-08-00 Greece": "2015-08",
    "Greece 08.2015": "2015-08",
    "Greece, August 2015": "2015-08",
    "Lisbon, June 5, 2021": "2021-06-05",
    "Taufe 25.04.2019": "2019-04-25",
    "2019-07-14 to 2019-07-21 Crete": "2019-07",
    "2019-07-28 - 2019-08-04": None,
    "03.04.2019": None,
    "2011": None,
    "2011/100CANON": None,
    "2011/10 best": None,
    "Photos from 2021": None,
    "Season 2010-11": None,
    "Backup 2024-01-15": None,
    "takeout-20240115T101500Z-001": None,
}


@pytest.mark.parametrize("folder", FOLDERS)
def test_dates_in_folders(tmp_path, add, folder):
    add(f"{folder}/a.jpg")
    assert dates(tmp_path)["a"][0] == FOLDERS[folder]


def test_the_albums_own_name_counts_and_those_above_it_only_complete_it(tmp_path, add):
    photo = add("2011/03/26/a.jpg")
    assert dates(photo.parent) == dates(list_photos([photo])) == {"a": ("2011-03-26", "folder")}
    assert dates(add("2024-01-15/old/b.jpg").parent) == {"b": (None, None)}


@pytest.mark.parametrize(
    ("neighbours", "expected"),
    [
        ({"25.12.2015.jpg": None}, "2019-04-03"),
        ({"12.25.2015.jpg": None}, "2019-03-04"),
        ({"25.12.2015.jpg": None, "12.25.2015.jpg": None}, None),
        ({"a.jpg": "2019-03-05T10:00:00"}, "2019-03-04"),
        ({"a.jpg": "2019-03-05T10:00:00", "b.jpg": "2019-04-05T10:00:00"}, None),
        ({"a.jpg": NOON}, None),
    ],
)
def test_an_ambiguous_date_is_settled_by_its_neighbours(tmp_path, add, neighbours, expected):
    add("03.04.2019.jpg")
    for name, taken in neighbours.items():
        add(name, taken=taken)
    assert dates(tmp_path)["03.04.2019"][0] == expected


def test_an_ambiguous_folder_is_settled_by_the_folders_beside_it(tmp_path, add):
    add("03.04.2019 Zoo/a.jpg"), add("25.04.2019 Taufe/b.jpg")
    assert dates(tmp_path / "03.04.2019 Zoo")["a"][0] == "2019-04-03"


def test_photos_known_to_the_day_follow_their_counter(tmp_path, add):
    names = [add(f"IMG-20210605-WA{number}.jpg").stem for number in range(8, 16)]
    assert [*dates(tmp_path).items()] == [(name, ("2021-06-05", "name")) for name in names]


def test_a_flight_across_the_date_line_keeps_its_order(tmp_path, add):
    add("honolulu.jpg", taken="2023-04-10T09:40:00", position=(21.3, -157.9))
    add("tokyo.jpg", taken="2023-04-10T20:30:00", position=(35.7, 139.7))
    assert [*dates(tmp_path)] == ["tokyo", "honolulu"]
