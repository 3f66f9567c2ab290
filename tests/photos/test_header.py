import math
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from PIL import Image, PngImagePlugin
from PIL.TiffImagePlugin import IFDRational
from support.pictures import FORMATS, encode, encode_dng, exif_tags, picture, xmp_packet

from albumtool.errors import PhotoError
from albumtool.photos.formats import png
from albumtool.photos.header import Header, read_header
from albumtool.photos.metadata.exif import camera_name
from albumtool.photos.metadata.facts import DateSource, Stamp

PICTURE = picture(0, (96, 64))


def header_with(main=(), photo=None, gps=None):
    tags = Image.Exif()
    tags.update(dict(main) | {tag: d for tag, d in ((34665, photo), (34853, gps)) if d})
    return read_header(encode(PICTURE, exif=tags), ".jpg")


@pytest.mark.parametrize("suffix", [*FORMATS])
def test_tags_are_read_from_every_format_and_survive_the_cache(suffix):
    taken = "2021-12-24T23:30:05.120000-08:00"
    data = encode(PICTURE, suffix, taken=taken, position=(-33.5, -70.25), camera="Café 1")
    header = read_header(data, suffix)
    assert (header.taken.isoformat(), header.position) == (taken, (-33.5, -70.25))
    assert header.camera.startswith("Caf")
    stored = Header.from_bytes(header.to_bytes())
    assert (stored, stored.taken.isoformat()) == (header, taken)


@pytest.mark.parametrize("stored", [b"", b"\xff", b"7", b"[1]", b"[1,1,2,null,null,null,0]"])
def test_a_damaged_stored_header_is_a_value_error(stored):
    with pytest.raises(ValueError):
        Header.from_bytes(stored)


@pytest.mark.parametrize(
    "text",
    [
        "0000:00:00 00:00:00",
        "    :  :     :  :  ",
        "\0" * 19,
        "",
        "2021:02:30 10:00:00",
        "1970:01:01 00:00:07",
        "9999:12:31 23:59:59",
        "yesterday",
    ],
)
def test_nonsense_dates_and_the_edit_time_are_no_date(text):
    assert header_with({306: "2020:01:01 10:00:00"}, {36867: text}).taken is None


def test_only_the_capture_times_own_offset_counts():
    header = header_with(photo={36867: "2020:06:01 10:00:00", 36880: "+05:00", 36881: "   :  "})
    assert header.taken == datetime(2020, 6, 1, 10)


@pytest.mark.parametrize(
    "degrees", [(IFDRational(0, 0),) * 3, (0, 0, 0), (IFDRational(0, 0), 5, 5), (200, 0, 0)]
)
def test_a_receiver_without_a_fix_gives_no_position(degrees):
    assert header_with(gps={1: "N", 2: degrees, 3: "E", 4: degrees}).position is None


def test_the_equator_and_decimal_minutes_are_positions():
    minutes = (9, 30.5, IFDRational(0, 0))
    latitude, longitude = header_with(gps={1: "N", 2: (0, 0, 0), 3: "w", 4: minutes}).position
    assert latitude == 0
    assert math.isclose(longitude, -(9 + 30.5 / 60))


def test_gps_time_is_utc():
    header = header_with(gps={7: (23, 59, 1.5), 29: "2019:12:24"})
    instant = datetime(2019, 12, 24, 23, 59, 1, 500000, UTC)
    assert (header.taken, header.stamps) == (None, (Stamp(DateSource.GPS, instant, is_utc=True),))


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".heic", ".avif", ".png", ".tif"])
def test_embedded_xmp_fills_what_exif_lacks(suffix):
    packet = xmp_packet(
        xmp_Rating=4,
        exif_DateTimeOriginal="2018-03-04T05:06:07+01:00",
        exif_GPSLatitude="48,30.0S",
        exif_GPSLongitude="2,15,0W",
    )
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", packet.decode(), zip=True)
    options = {"xmp": packet, "pnginfo": notes, "tiffinfo": {700: packet}}
    header = read_header(encode(PICTURE, suffix, options=options), suffix)
    assert (header.stars, header.position) == (4, (-48.5, -2.25))
    assert header.taken.isoformat() == "2018-03-04T05:06:07+01:00"


def test_broken_xmp_is_ignored_but_not_a_packet_with_leftovers_after_it():
    plain = read_header(encode(PICTURE), ".jpg")
    assert read_header(encode(PICTURE, options={"xmp": b"<x:xmpmeta"}), ".jpg") == plain
    packet = xmp_packet(xmp_Rating=3) + b'ing="5"/></rdf:RDF>\xff\0'
    assert read_header(encode(PICTURE, options={"xmp": packet}), ".jpg").stars == 3


def test_stars_given_in_windows():
    assert header_with({18246: 5}).stars == 5


def test_png_exif_after_the_pixels_or_as_hex():
    data = encode(PICTURE, ".png", taken="2020-01-02T03:04:05")
    chunk = next(data[a - 8 : b + 4] for kind, a, b in png.chunks(data) if kind == b"eXIf")
    moved = data.replace(chunk, b"")[:-12] + chunk + data[-12:]
    block, notes = exif_tags("2020-01-02T03:04:05").tobytes(), PngImagePlugin.PngInfo()
    notes.add_text("Raw profile type exif", f"\nexif\n {len(block)}\n{block.hex()}\n", zip=True)
    for file in (moved, encode(PICTURE, ".png", options={"pnginfo": notes})):
        assert read_header(file, ".png").taken == datetime(2020, 1, 2, 3, 4, 5)


@pytest.mark.parametrize(("magic", "suffix"), [(b"II*\0", ".nef"), (b"IIRO", ".orf")])
def test_raw_tags_are_read_and_a_cut_is_seen(magic, suffix):
    data = magic + encode_dng(PICTURE, taken="2020-01-02T03:04:05", orientation=8)[4:]
    expected = Header(
        96, 64, (Stamp(DateSource.EXIF, datetime(2020, 1, 2, 3, 4, 5)),), camera="Test camera"
    )
    assert replace(read_header(data, suffix), picture="", turn=1, words=()) == expected
    with pytest.raises(PhotoError, match="cut short"):
        read_header(data[:-100], suffix)


@pytest.mark.parametrize(
    ("make", "model", "name"),
    [
        ("NIKON CORPORATION", "NIKON D750", "NIKON D750"),
        ("Apple", "iPhone  12 ", "Apple iPhone 12"),
        ("", "", None),
        ("\x1b", "X\n", "X"),
    ],
)
def test_camera_names(make, model, name):
    assert camera_name(make, model) == name
