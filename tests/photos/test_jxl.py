import io
import random

import pillow_jxl
import pytest
from support.pictures import difference, encode, exif_tags, picture, xmp_packet

from albumtool.errors import PhotoError
from albumtool.photos.decode import decode
from albumtool.photos.header import read_header

TAKEN = "2021-06-05T14:03:00"


def as_jxl(image, **options):
    output = io.BytesIO()
    image.save(output, "JXL", effort=1, **options)
    return output.getvalue()


@pytest.mark.parametrize("size", [(64, 64), (96, 64), (33, 700), (320, 180), (9000, 9)])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
def test_the_size_in_the_header_is_that_of_the_pixels(size, mode):
    image = picture(0, size).convert(mode)
    header, decoded = read_header(data := as_jxl(image, quality=98), ".jpg"), decode(data, ".jxl")
    assert (header.width, header.height) == decoded.size == size
    assert difference(decoded, image) < 6


@pytest.mark.parametrize("packed", [False, True])
def test_metadata_boxes_plain_or_compressed(packed):
    tags = {"exif": exif_tags(TAKEN).tobytes(), "xmp": xmp_packet(xmp_Rating=4)}
    header = read_header(as_jxl(picture(), compress_metadata=packed, **tags), ".jxl")
    assert (header.taken.isoformat(), header.stars) == (TAKEN, 4)


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_jpeg_that_was_packed_losslessly_is_turned_once(orientation):
    jpeg = encode(picture(), orientation=orientation, taken=TAKEN)
    data = bytes(pillow_jxl.Encoder(mode="RGB", quality=90)(jpeg, 320, 240, jpeg_encode=True))
    header = read_header(data, ".jxl")
    assert (header.width, header.height, header.taken.isoformat()) == (320, 240, TAKEN)
    assert difference(decode(data, ".jxl"), picture()) < 4


@pytest.mark.parametrize("boxed", [False, True])
def test_a_cut_is_refused_and_damage_raises_nothing_else(boxed, capfd):
    data, rng = as_jxl(picture(0, (64, 48)), use_container=boxed), random.Random(0)
    refused = 0
    for _ in range(60):
        at = rng.randrange(2, len(data) - 4)
        with pytest.raises(PhotoError):
            decode(data[:at], ".jxl")
        try:
            decode(data[: at // 8] + rng.randbytes(1) + data[at // 8 + 1 :], ".jxl")
        except PhotoError:
            refused += 1
    assert refused and capfd.readouterr().err == ""
