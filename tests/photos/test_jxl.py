import io
import random
import subprocess
import sys

import brotli
import imagecodecs
import numpy as np
import pytest
from PIL import ImageCms
from support.pictures import STORED, difference, encode, exif_tags, picture, xmp_packet

from albumtool.errors import PhotoError
from albumtool.photos import video_colour
from albumtool.photos.decode import decode
from albumtool.photos.header import read_header

TAKEN = "2021-06-05T14:03:00"
SMALL = picture(0, (64, 48))
RGB, D65, SRGB, P3, BT2020, CUSTOM, PQ = 0, 1, 13, 11, 9, 2, 16


def as_jxl(image, **options):
    return bytes(imagecodecs.jpegxl_encode(np.asarray(image), effort=1, **options))


def box(kind, content):
    return (8 + len(content)).to_bytes(4) + kind + content


def code(value):
    return [(value, 2)] if value < 2 else [(2, 2), (value - 2, 4)]


def coordinate(value):
    doubled = 2 * round(value * 1e6)
    form = min(doubled >> 19, 2)
    return [(form, 2), (doubled - (form << 19), 19 + (form == 2))]


def named_colours(primaries, transfer):
    return [(0, 2), *code(RGB), *code(D65), *code(primaries), (0, 1), *code(transfer), *code(1)]


def with_header(image, colours=((1, 1),), turn=1):
    """A lossless 64 x 48 file whose header says what the encoder has no options for."""
    fields = [(1, 1), (5, 5), (3, 3), (0, 1), (1, 1), (turn - 1, 3), (0, 3)]  # size and turn
    fields += [(0, 3), (1, 1), (0, 3), *colours, (1, 1), (0, 2), (1, 1)]  # 8 bits, no alpha
    bits = "".join(f"{value:0{count}b}"[::-1] for value, count in fields)
    header = int(bits[::-1], 2).to_bytes(-(-len(bits) // 8), "little")
    return b"\xff\x0a" + header + as_jxl(image, lossless=True)[5:]


def in_srgb(image, profile):
    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    return ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"))


@pytest.mark.parametrize("size", [(64, 64), (96, 64), (33, 700), (320, 180), (9000, 9)])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "LA"])
def test_the_size_in_the_header_is_that_of_the_pixels(size, mode):
    image = picture(0, size).convert(mode)
    header, decoded = read_header(data := as_jxl(image, distance=0.3), ".jpg"), decode(data, ".jxl")
    assert (header.width, header.height) == decoded.size == size
    assert difference(decoded, image) < 6


@pytest.mark.parametrize("packed", [False, True])
def test_metadata_boxes_plain_or_compressed(packed):
    data = as_jxl(picture(), usecontainer=True)
    exif = bytes(4) + exif_tags(TAKEN).tobytes().removeprefix(b"Exif\0\0")
    for kind, content in (b"Exif", exif), (b"xml ", xmp_packet(xmp_Rating=4)):
        data += box(b"brob", kind + brotli.compress(content)) if packed else box(kind, content)
    header = read_header(data, ".jxl")
    assert (header.taken.isoformat(), header.stars) == (TAKEN, 4)


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_jpeg_that_was_packed_losslessly_is_turned_once(orientation):
    jpeg = encode(picture(), orientation=orientation, taken=TAKEN)
    data = bytes(imagecodecs.jpegxl_encode_jpeg(jpeg))
    header = read_header(data, ".jxl")
    assert (header.width, header.height, header.taken.isoformat()) == (320, 240, TAKEN)
    assert difference(decode(data, ".jxl"), picture()) < 4


def test_a_grey_jpeg_is_unpacked_too():
    jpeg = encode(SMALL.convert("L"))
    data = bytes(imagecodecs.jpegxl_encode_jpeg(jpeg))
    assert difference(decode(data, ".jxl"), decode(jpeg, ".jpg")) == 0


@pytest.mark.parametrize("turn", range(2, 9))
def test_the_turn_in_the_codestream_is_made_once(turn):
    upright = picture(0, (48, 64) if turn >= 5 else (64, 48))
    data = with_header(upright.transpose(STORED[turn]), turn=turn)
    header = read_header(data, ".jxl")
    assert (header.width, header.height) == upright.size
    assert difference(decode(data, ".jxl"), upright) == 0


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
@pytest.mark.parametrize("bits", [10, 16, 32])
def test_deep_samples_in_linear_light(mode, bits):
    signal = np.asarray(image := SMALL.convert(mode)) / 255
    light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    samples = light.astype("f4") if bits == 32 else (light * (2**bits - 1)).round().astype("u2")
    data = as_jxl(samples, lossless=True, bitspersample=bits)  # which it marks as linear
    assert difference(decode(data, ".jxl"), image) < 0.6


def test_an_animation_gives_its_first_frame():
    data = as_jxl(np.stack([SMALL, picture(1, SMALL.size)]), lossless=True)
    assert difference(decode(data, ".jxl"), SMALL) == 0


def test_a_further_channel_beside_grey_is_left_out():
    grey = SMALL.convert("L")
    planes = np.stack([grey, *SMALL.split()[:2]])
    data = as_jxl(planes, lossless=True, planar=True, photometric="gray")
    assert difference(decode(data, ".jxl"), grey) == 0


@pytest.mark.parametrize("named, in_video", [((P3, SRGB), (12, SRGB)), ((BT2020, PQ), (9, PQ))])
def test_display_p3_and_hdr_look_as_they_do_in_heif(named, in_video):
    decoded = decode(with_header(SMALL, named_colours(*named)), ".jxl")
    expected = video_colour.to_srgb(SMALL.copy(), *in_video)
    assert difference(decoded, expected) < 1 and difference(SMALL, expected) > 5


def test_colours_given_as_numbers():
    adobe = [part for xy in (0.64, 0.33, 0.21, 0.71, 0.15, 0.06) for part in coordinate(xy)]
    gamma = [(1, 1), (round(1e7 / 2.2), 24)]
    colours = [(0, 2), *code(RGB), *code(D65), *code(CUSTOM), *adobe, *gamma, *code(1)]
    expected = in_srgb(SMALL, imagecodecs.cms_profile("adobergb"))
    assert difference(decode(with_header(SMALL, colours), ".jxl"), expected) < 1
    assert difference(SMALL, expected) > 5


def test_an_icc_profile_is_applied(monkeypatch):
    profile = imagecodecs.cms_profile("adobergb")
    data = pytest.importorskip("pylibjxl").encode(np.asarray(SMALL), lossless=True, icc=profile)
    assert difference(decode(data, ".jxl"), in_srgb(SMALL, profile)) < 1
    monkeypatch.setitem(sys.modules, "pylibjxl", None)  # the colours may be off, but it opens
    assert decode(data, ".jxl").size == SMALL.size


def test_a_size_over_the_limit_is_refused_from_the_header():
    side = 100_000
    size = (2 << 1 | side - 1 << 3 | 1 << 21 | 1 << 24).to_bytes(4, "little")  # square
    with pytest.raises(PhotoError, match="limit"):
        decode(b"\xff\x0a" + size + bytes(100), ".jxl")


def test_the_decoder_is_not_loaded_before_it_is_needed():
    check = "import sys, albumtool.photos.decode; sys.exit('imagecodecs' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check]) == 0


@pytest.mark.parametrize("boxed", [False, True])
def test_a_cut_is_refused_and_damage_raises_nothing_else(boxed, capfd):
    data, rng = as_jxl(SMALL, usecontainer=boxed), random.Random(0)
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
