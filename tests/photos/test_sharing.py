"""JPEGs for other people: the picture, its time and its camera, and nothing else."""

import io
import json
import struct
import subprocess

import pytest
from PIL import Image, ImageCms
from support.pictures import (
    FORMATS,
    STORED,
    difference,
    encode,
    encode_dng,
    exif_tags,
    picture,
    xmp_packet,
)

from albumtool.errors import PhotoError
from albumtool.photos import libraw
from albumtool.photos.decode import decode
from albumtool.photos.formats.jpeg import picture_alone
from albumtool.photos.header import read_header
from albumtool.photos.sharing import as_jpeg

PICTURE = picture(3, (192, 128))
UNCROPPED = encode(picture(4, (64, 48)))
SECRET = b"12 Elm Street"
TAKEN = "2020-01-02T03:04:05+01:00"


def segment(marker, content):
    return bytes((0xFF, marker)) + struct.pack(">H", len(content) + 2) + content


def telltale_jpeg(tmp_path, exiftool, **options):
    """Upright, with something private in every place where cameras and phones put it."""
    path, thumbnail = tmp_path / "a.jpg", tmp_path / "thumbnail.jpg"
    xmp = xmp_packet(exif_GPSLatitude="52,31.2N", exif_GPSLongitude="13,24.0E")
    options |= {"xmp": xmp, "comment": SECRET}
    path.write_bytes(encode(PICTURE, taken=TAKEN, position=(52.52, 13.4), options=options))
    thumbnail.write_bytes(UNCROPPED)
    tags = ["-Make=Canon", "-Model=EOS R6", f"-ThumbnailImage<={thumbnail}"]
    tags += [f"-{tag}={SECRET.decode()}" for tag in ("IPTC:Sub-location", "Artist", "OwnerName")]
    subprocess.run([exiftool, "-q", "-overwrite_original", *tags, path], check=True)
    data = path.read_bytes()
    assert UNCROPPED in data
    first = segment(0xE0, b"JFXX\0\x10" + UNCROPPED) + segment(0xE5, SECRET)
    last_scan = data.rindex(b"\xff\xda")
    data = data[:2] + first + data[2:last_scan] + segment(0xFE, SECRET) + data[last_scan:]
    return data + UNCROPPED + b"\0\0\0\x18ftypmp42" + SECRET


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 2}])
def test_an_upright_jpeg_keeps_its_pixels_and_loses_the_rest(tmp_path, exiftool, options):
    data = telltale_jpeg(tmp_path, exiftool, **options)
    shared = as_jpeg(data, ".jpg")
    assert Image.open(io.BytesIO(shared)).tobytes() == Image.open(io.BytesIO(data)).tobytes()
    assert SECRET not in shared
    assert shared.count(b"\xff\xd8") == 1
    assert b"ftyp" not in shared
    command = [exiftool, "-json", "-ee", "-a", "-"]
    [tags] = json.loads(subprocess.run(command, input=shared, capture_output=True).stdout)
    assert not [name for name in tags if "GPS" in name or "Thumb" in name or name == "Warning"]
    assert (tags["Make"], tags["Model"]) == ("Canon", "EOS R6")
    assert read_header(shared, ".jpg").taken.isoformat() == TAKEN


def test_a_second_picture_after_a_missing_end_marker_stays_out():
    assert picture_alone(encode(PICTURE)[:-2] + UNCROPPED, b"") is None


def test_an_upright_jpeg_keeps_its_colour_space():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    adobe = exif_tags()
    adobe[34665] = {40961: 0xFFFF, 40965: {1: "R03"}}
    data = encode(PICTURE, exif=adobe, options={"icc_profile": profile})
    image = Image.open(io.BytesIO(as_jpeg(data, ".jpg")))
    assert image.info["icc_profile"] == profile
    assert image.getexif().get_ifd(40965) == {1: "R03"}


@pytest.mark.parametrize("suffix", [*FORMATS])
def test_other_files_become_upright_jpegs_that_keep_their_time(suffix):
    taken = "2020-01-02T03:04:05.250000-03:30"
    converted = as_jpeg(
        encode(PICTURE, suffix, taken=taken, orientation=8, position=(1, 2)), suffix
    )
    image = Image.open(io.BytesIO(converted))
    assert (image.format, image.mode, image.size) == ("JPEG", "RGB", PICTURE.size)
    assert not {274, 34853} & set(image.getexif())
    assert difference(image, PICTURE) < 5
    assert read_header(converted, ".jpg").taken.isoformat() == taken


def test_a_cmyk_jpeg_becomes_rgb():
    image = Image.open(io.BytesIO(as_jpeg(encode(PICTURE.convert("CMYK")), ".jpg")))
    assert image.mode == "RGB"


def test_a_raw_that_cannot_be_developed_gives_its_preview_and_says_so(monkeypatch):
    def refuse(*_):
        raise PhotoError("the sensor data cannot be read")

    monkeypatch.setattr(libraw, "develop", refuse)  # as for Nikon's newest compression
    image, warnings = picture(3, (320, 240)), []
    data = encode_dng(image, preview=image.transpose(STORED[6]), orientation=6)
    assert difference(decode(as_jpeg(data, ".dng", warnings.append), ".jpg"), image) < 4
    assert ["preview" in warning for warning in warnings] == [True]
    with pytest.raises(PhotoError):
        as_jpeg(encode_dng(image), ".dng")
