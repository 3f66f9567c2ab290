"""What exifread cannot do. If it learns one of these, the code that makes up for it can go."""

import io

import exifread
import numpy as np
import pytest
import tifffile
from support.pictures import STORED, difference, encode, exif_tags, picture, xmp_packet

from albumtool.errors import PhotoError
from albumtool.photos.decode import decode
from albumtool.photos.header import read_header

PICTURE = picture(0, (96, 64))
TAKEN = "2020-01-02T03:04:05"


def by_exifread(data):
    return {name: tag.values for name, tag in exifread.process_file(io.BytesIO(data)).items()}


def tiff(image, **options):
    tifffile.imwrite(output := io.BytesIO(), np.asarray(image), **options)
    return output.getvalue()


def test_a_cut_among_a_thousand_strips():
    data = tiff(picture(0, (16, 1200)), rowsperstrip=1)
    assert by_exifread(data)["Image StripOffsets"] == []
    assert read_header(data, ".tif").height == 1200
    with pytest.raises(PhotoError, match="cut short"):
        read_header(data[:-10], ".tif")


def test_an_xmp_packet_of_the_usual_length():
    packet = xmp_packet(xmp_Rating=4).ljust(2048)
    data = tiff(PICTURE, extratags=[(700, "B", len(packet), packet)])
    assert by_exifread(data)["Image ApplicationNotes"] == []
    assert read_header(data, ".tif").stars == 4


def test_big_tiff():
    tags = exif_tags(TAKEN, position=(1.5, -2.5), camera="Scanner", orientation=6)
    data = encode(PICTURE.transpose(STORED[6]), ".tif", exif=tags, options={"big_tiff": True})
    assert "Image Model" not in by_exifread(data)
    header = read_header(data, ".tif")
    assert (header.taken.isoformat(), header.position) == (TAKEN, (1.5, -2.5))
    assert header.camera == "Scanner"
    assert difference(decode(data, ".tif"), PICTURE) == 0


def test_utf_8_text():
    whole = encode(PICTURE, camera="Cafe? 1")
    data = whole.replace(b"\x01\x10\0\2", b"\x01\x10\0\x81").replace(b"Cafe?", "Café".encode())
    assert "Image Model" not in by_exifread(data)
    assert read_header(data, ".jpg").camera == "Café 1"


@pytest.mark.parametrize("odd", [b"\x88\x25\0\5\0\0\0\1", b"\x01\x0e\0\x0c\0\0\0\1"])
def test_a_tag_that_stops_process_file_costs_no_other(odd):
    tags = exif_tags(TAKEN)
    tags[0x010E] = "odd"
    data = encode(PICTURE, exif=tags).replace(b"\x01\x0e\0\2\0\0\0\4", odd)
    with pytest.raises((IndexError, ZeroDivisionError)):
        by_exifread(data)
    assert read_header(data, ".jpg").taken.isoformat() == TAKEN
