"""Dates, names, shifts, sidecars and container lengths."""

import json
import struct
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from support.pictures import xmp_packet

from albumtool.errors import PhotoError, UsageError
from albumtool.photos import names
from albumtool.photos.decode import decode
from albumtool.photos.formats import boxes, ifd, jpeg, png, webp
from albumtool.photos.limits import check_size
from albumtool.photos.metadata import takeout
from albumtool.photos.metadata.clock_shifts import Shift, parse_shift
from albumtool.photos.metadata.dates import parse_stamp
from albumtool.photos.metadata.exif import Exif
from albumtool.photos.metadata.facts import DateSource
from albumtool.photos.metadata.file_names import in_name
from albumtool.photos.metadata.spelled_dates import Neighbours
from albumtool.photos.metadata.xmp import parse_xmp
from albumtool.system.spelling import lowered

times = st.datetimes(datetime(1971, 1, 1), datetime(2049, 1, 1))
seconds = st.datetimes(datetime(1990, 1, 1), datetime(2026, 1, 1)).map(
    lambda time: time.replace(microsecond=0)
)
zones = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
date_like = st.text("0123456789:-+. _TZPM\0", max_size=30) | st.text()


def parse_time(*texts):
    stamp = parse_stamp(DateSource.EXIF, *texts)
    return stamp and stamp.time


def time_in_name(stem):
    stamp = Neighbours((), ()).settle(in_name(stem))
    return stamp and stamp.time


@given(times, zones)
def test_times_round_trip(time, zone):
    stated = time.replace(tzinfo=zone)
    assert parse_time(f"{time:%Y:%m:%d %H:%M:%S}\0", f"{time:%f}") == time
    from_exif = parse_time(f"{time:%Y:%m:%d %H:%M:%S}", f"{time:%f}", stated.isoformat()[-6:])
    assert from_exif.isoformat() == parse_time(stated.isoformat()).isoformat() == stated.isoformat()


@pytest.mark.parametrize(
    "text",
    ["2020-03-04 00:06:07", "2020/03/04 00:06:07", "2020: 3: 4  0: 6: 7", "2020:03:04 24:06:07"],
)
def test_spellings_of_a_time(text):
    assert parse_time(text) == datetime(2020, 3, 4, 0, 6, 7)


@given(date_like, date_like, date_like)
def test_any_text_gives_a_plausible_time_or_none(text, subseconds, offset):
    beside_nonsense = parse_time("2020:01:02 03:04:05", subseconds, offset)
    assert f"{beside_nonsense:%F %T}" == "2020-01-02 03:04:05"
    for time in (
        parse_time(text, subseconds, offset),
        parse_time("2020:01:02 " + text, subseconds, offset),
        time_in_name(text),
        time_in_name("20200102" + text),
    ):
        assert time is None or 1826 <= time.year < 2100


@given(
    seconds,
    st.sampled_from(
        [
            "IMG_%Y%m%d_%H%M%S",
            "%Y%m%d_%H%M%S(1)",
            "IMG%Y%m%d%H%M%S",
            "%Y-%m-%d %H.%M.%S-2",
            "Screenshot_%Y%m%d-%H%M%S_Chrome",
            "Screenshot %Y-%m-%d at %I.%M.%S<narrow space>%p",
            "Bildschirmfoto %Y-%m-%d um %H.%M.%S",
            "WhatsApp Image %Y-%m-%d at %H.%M.%S (3)",
            "signal-%Y-%m-%d-%H%M%S",
            "photo_%Y-%m-%d_%H-%M-%S",
            "00000IMG_00000_BURST%Y%m%d%H%M%S000_COVER",
        ]
    ),
)
def test_times_in_names(time, pattern):
    assert time_in_name(time.strftime(pattern).replace("<narrow space>", "\u202f")) == time


@pytest.mark.parametrize(
    ("stem", "time"),
    [
        ("IMG-20191224-WA0012", datetime(2019, 12, 24, 12)),
        ("2019-12-24 party 3", datetime(2019, 12, 24, 12)),
        ("1985-07-13_001", datetime(1985, 7, 13, 12)),
        ("PXL_20211225_033000123.MP", datetime(2021, 12, 25, 3, 30, 0, 123000, UTC)),
        ("25.12.2019", datetime(2019, 12, 25, 12)),
        ("Foto 12-25-2019 14 30", datetime(2019, 12, 25, 12)),
        ("IMG_25122019_143000", datetime(2019, 12, 25, 14, 30)),
        ("4.4.2019", datetime(2019, 4, 4, 12)),
        ("Nana 3rd May 1985", datetime(1985, 5, 3, 12)),
        ("Photo Jun 05 2021, 2 03 00 PM", datetime(2021, 6, 5, 12)),
        ("3. März 2004", datetime(2004, 3, 3, 12)),
        ("FB_IMG_1566040800052", datetime(2019, 8, 17, 11, 20, 0, 52000, UTC)),
        ("Screenshot_1566040800", datetime(2019, 8, 17, 11, 20, tzinfo=UTC)),
        ("IMG_1566040800", None),
        ("1566040800052", None),
        ("IMG_25122019", None),
        ("harbour_20120304_o", None),
        ("DSC_0001", None),
        ("P1010101", None),
        ("19120304", None),
        ("20121304", None),
        ("4120120304", None),
        ("2012030411_a1b2c3d4e5_o", None),  # Flickr's
        ("20120304_a1b2c3d4e5_o", None),
        ("20120304-9c1e-4f6a-8d2b-0a1b2c3d4e5f", None),
        ("12_20120304@N00", None),
        ("03-04-2012", None),  # March or April
    ],
)
def test_names_with_a_day_only_or_none(stem, time):
    assert time_in_name(stem) == time


@given(
    st.sampled_from(["IMG_", "DSC", "DSCF", "P", "scan ", "", "GOPR", "image-"]),
    st.integers(0, 9_999_999),
    st.sampled_from(["", " (2)", "_1", "-01", "_01_02"]),
    st.sampled_from(["received_{}", "Snapchat-{}", "1234_{}_5678_n", "{}_a1b2c3d4e5_o"]),
    st.integers(0, 10**18) | seconds.map("{:%Y%m%d%H%M%S}".format) | st.integers(10**9, 2 * 10**9),
)
@example("IMG_", 20210, "", "received_{}", 7305182644)
def test_no_counter_or_id_becomes_a_date(prefix, counter, ending, pattern, number):
    # IMG_2019_01_02 is a date as much as a counter.
    assume(ending != "_01_02" or not 1900 <= counter < 2100)
    assert in_name(f"{prefix}{counter:04}{ending}") == in_name(pattern.format(number)) == {}


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_names_can_be_parsed_and_sorted(first, second):
    name = names.parse_name(first)
    assert first.startswith(name.stem)
    assert (lowered(name.stem) + name.suffix, "") in takeout.photo_keys(name)
    assert sorted([first, second], key=names.natural_key) == sorted(
        [second, first], key=names.natural_key
    )


@given(
    st.text("abcXYZ019 ._-é", min_size=1, max_size=60).map("x{}".format),
    st.sampled_from(["", "(1)", "(12)"]),
    st.sampled_from(["", ".supplemental-metadata"]),
)
def test_a_sidecar_named_as_takeout_names_it_is_found(stem, counter, supplement):
    sidecar = f"{stem}.JPG{supplement}"[:46] + counter
    for edited in ("", "-edited"):
        name = names.parse_name(f"{stem}{edited}{counter}.JPG")
        assert takeout.sidecar_key(sidecar) in takeout.photo_keys(name)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["timestamp", "latitude", "longitude"]), inner)
    ),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(["photoTakenTime", "geoData", "title"]), json_values))
def test_any_json_gives_sane_facts(record):
    facts, _ = takeout.parse_takeout(json.dumps(record).encode())
    assert all(1826 <= stamp.time.year < 2100 for stamp in facts.stamps)
    assert facts.position is None or (abs(facts.position[0]) <= 90 and any(facts.position))
    dated = record | {"photoTakenTime": {"timestamp": "1600000000"}}
    stamps = takeout.parse_takeout(json.dumps(dated).encode())[0].stamps
    assert stamps[0].time.replace(tzinfo=stamps[0].time.tzinfo or UTC).timestamp() == 1600000000
    placed = record | {"geoData": {"latitude": 48.5, "longitude": 2.25}}
    assert takeout.parse_takeout(json.dumps(placed).encode())[0].position == (48.5, 2.25)


@given(st.text("0123456789,.-+NSEWnaif", max_size=12))
def test_any_xmp_values_give_sane_facts(value):
    facts = parse_xmp(xmp_packet(xmp_Rating=value, exif_GPSLatitude=value, exif_GPSLongitude=1))
    assert facts.stars in (None, *range(-1, 6))
    assert facts.position is None or abs(facts.position[0]) <= 90
    assert parse_xmp(xmp_packet(xmp_Rating=4, exif_GPSLatitude=value)).stars == 4
    placed = xmp_packet(xmp_Rating=value, exif_GPSLatitude="48,30N", exif_GPSLongitude="2,15E")
    assert parse_xmp(placed).position == (48.5, 2.25)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_xmp_as_elements_under_any_prefix(encoding):
    text = '<a xmlns:xap="http://ns.adobe.com/xap/1.0/"><xap:Rating> 3.0 </xap:Rating></a>\n'
    assert parse_xmp(text.encode(encoding)).stars == 3


@pytest.mark.parametrize(
    ("parse", "content"),
    [
        (parse_xmp, b'<!DOCTYPE a [<!ENTITY e "e">]><a>&e;</a>'),
        (parse_xmp, b'<?xml version="1.0" encoding="nonsense"?><a/>'),
        (parse_xmp, b""),
        (takeout.parse_takeout, b"[" * 100_000),
        (takeout.parse_takeout, b"\xff{"),
    ],
    ids=["entities", "encoding", "empty", "deep", "binary"],
)
def test_bad_sidecars_are_value_errors(parse, content):
    with pytest.raises(ValueError):
        parse(content)


@given(st.lists(st.binary(max_size=20), min_size=1, max_size=5), st.data())
def test_boxes_are_found_and_any_cut_inside_one_is_seen(contents, draw):
    parts = [
        struct.pack(">I4sQ", 1, b"mdat", len(content) + 16) + content
        if len(content) % 2
        else struct.pack(">I4s", len(content) + 8, b"mdat") + content
        for content in contents
    ]
    data = b"".join(parts)
    assert [data[box.start : box.end] for box in boxes.boxes(data)] == contents
    if contents[-1]:
        with pytest.raises(PhotoError, match="cut short"):
            boxes.top_level(data[: -draw.draw(st.integers(1, len(contents[-1])))])


@given(
    st.lists(
        st.sampled_from([b"\0", b"\0\0\0\x08", b"\xff\xc0", b"\xff\xda", b"IHDR", b"\1"])
        | st.binary(max_size=6),
        max_size=30,
    ).map(b"".join)
)
def test_noise_after_a_signature_is_refused_and_raises_nothing_else(noise):
    riff = b"RIFF" + struct.pack("<I", len(noise) + 4) + b"WEBP"
    for reader, start in ((jpeg, b"\xff\xd8"), (png, png.SIGNATURE), (webp, riff)):
        with pytest.raises(PhotoError):
            check_size(*reader.read_layout(start + noise).size)
            decode(start + noise, "")


@given(
    st.lists(
        st.tuples(
            st.sampled_from([2, 4, 7, 29, 271, 274, 330, 18246, 34665, 34853, 36867]),
            st.integers(0, 18),
            st.integers(0, 4) | st.integers(0, 2**32 - 1),
            st.integers(0, 99) | st.integers(0, 2**32 - 1),
        ),
        max_size=12,
    )
)
def test_any_directory_gives_sane_facts(entries):
    table = b"".join(struct.pack("<HHII", *entry) for entry in [(34853, 4, 1, 8), *entries])
    block = b"II*\0\x08\0\0\0" + struct.pack("<H", len(entries) + 1) + table + b"\x08\0\0\0"
    exif = Exif.parse(block)
    assert exif.orientation in (None, *range(1, 9))
    assert exif.facts().stars in (None, -1, 1, 2, 3, 4, 5)
    assert len(list(ifd.Directory(block).tree())) < 64


@given(st.sampled_from("+-"), st.integers(0, 400), st.integers(0, 23), st.integers(0, 59))
def test_shifts_in_units_or_as_a_clock(sign, days, hours, minutes):
    amount = timedelta(days, hours=hours, minutes=minutes) * int(sign + "1")
    assert parse_shift(f"a=b = {sign}{days}d {hours}H{minutes}min") == Shift("a=b", amount)
    assert parse_shift(f"X={sign}{days * 24 + hours}:{minutes:02}") == Shift("X", amount)


@pytest.mark.parametrize("text", ["X=1.5h", "X=+90m", "X=+1h30", "X=+1 hour 30 minutes", "X=5400s"])
def test_spellings_of_a_shift(text):
    assert parse_shift(text).amount == timedelta(minutes=90)


@pytest.mark.parametrize("text", ["+1h", "=+1h", "X=", "X=+", "X=+1", "X=1x", f"X={'9' * 400}d"])
def test_a_shift_that_cannot_be_read_is_wrong_usage(text):
    with pytest.raises(UsageError, match="shift"):
        parse_shift(text)
