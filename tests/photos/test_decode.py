import struct
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin
from support.pictures import (
    FORMATS,
    STORED,
    difference,
    encode,
    encode_dng,
    exif_tags,
    picture,
    variants,
)

from albumtool.errors import PhotoError
from albumtool.photos.budget import Budget
from albumtool.photos.decode import decode
from albumtool.photos.header import read_header

PICTURE = picture(3, (192, 128))


def test_every_format_orientation_and_colour_mode_gives_the_upright_picture():
    for name, data, is_grey in variants(PICTURE):
        suffix = Path(name).suffix
        header, image = read_header(data, suffix), decode(data, suffix)
        assert (header.width, header.height) == image.size == PICTURE.size, name
        assert (image.mode, image.info) == ("RGB", {}), name
        expected = PICTURE.convert("L") if is_grey else PICTURE
        allowed = 15 if suffix == ".dng" else 5  # LibRaw chooses the brightness
        assert difference(image, expected) < allowed, name
        small = decode(data, suffix, 20)
        assert 20 <= small.height < 60, name
        assert difference(small, expected) < allowed + 4, name


@pytest.mark.parametrize("suffix", [".heic", ".avif"])
def test_a_turn_in_the_container_in_exif_or_in_both_is_made_once(suffix):
    stored = PICTURE.transpose(STORED[6])
    in_container = encode(PICTURE, suffix, orientation=6, camera="x")
    if suffix == ".avif":  # Pillow moves the tag to the container; give it another's place
        both = in_container.replace(b"\x01\x10\0\2\0\0\0\2x\0", b"\x01\x12\0\3\0\0\0\1\0\6")
        assert both != in_container
    else:
        both, in_container = in_container, in_container.replace(b"\x01\x12\0\3", b"\x01\x13\0\3")
    in_exif = _with_orientation_tag(stored, suffix)
    for data in (in_container, both, in_exif):
        assert read_header(data, suffix).width == PICTURE.width
        assert difference(decode(data, suffix), PICTURE) < 5


def _with_orientation_tag(image, suffix, stated_size=None):
    """With Orientation 6 in EXIF, hidden from the encoder so that the container has no turn."""
    tags = Image.Exif()
    tags[0x0115] = 6
    if stated_size:
        tags[34665] = dict(zip((40962, 40963), stated_size, strict=True))
    return encode(image, suffix, exif=tags).replace(b"\x01\x15\0\3", b"\x01\x12\0\3")


def test_an_orientation_tag_left_behind_by_a_converter_is_ignored():
    data = _with_orientation_tag(PICTURE, ".heic", stated_size=PICTURE.size[::-1])
    assert difference(decode(data, ".heic"), PICTURE) < 5


@pytest.mark.parametrize("suffix", [*FORMATS])
@pytest.mark.parametrize("named", [".jpg", ".HEIC", ".PNG", ".cr2"])
def test_the_content_picks_the_decoder(suffix, named):
    if (suffix, named) == (".tif", ".cr2"):
        with pytest.raises(PhotoError, match="RAW"):
            decode(encode(PICTURE, suffix), named)
    else:
        assert difference(decode(encode(PICTURE, suffix), named), PICTURE) < 5


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic", ".avif"])
@pytest.mark.parametrize(
    "odd", [b"\0\x63\0\0\0\1abcd", b"\0\2\x7f\0\0\0\0\0\0\x08", b"\0\5\0\0\0\1\x7f\0\0\0"]
)
def test_an_odd_tag_costs_nothing_else(suffix, odd):
    tags = exif_tags("2020-05-06T07:08:09", orientation=6)
    tags[0x010E] = "odd"
    whole = encode(PICTURE.transpose(STORED[6]), suffix, exif=tags.tobytes())
    entry = b"\x01\x0e\0\2\0\0\0\4odd\0"
    assert entry in whole
    data = whole.replace(entry, entry[:2] + odd)  # in a PNG this breaks the checksum too
    assert read_header(data, suffix).taken.year == 2020
    assert difference(decode(data, suffix), PICTURE) < 5


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic", ".avif"])
def test_a_ruined_exif_block_never_drops_the_photo(suffix):
    whole = encode(PICTURE, suffix, taken="2020-05-06T07:08:09")
    data = whole.replace(b"MM\0*\0\0\0\x08", b"ruined!!")
    assert read_header(data, suffix).taken is None
    assert difference(decode(data, suffix), PICTURE) < 5


def test_a_huge_png_comment_never_drops_the_photo():
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Comment", "x" * 5_000_000, zip=True)
    assert (
        difference(decode(encode(PICTURE, ".png", options={"pnginfo": notes}), ".png"), PICTURE)
        == 0
    )


@pytest.mark.parametrize("suffix", [".png", ".webp", ".tif", ".heic", ".avif"])
def test_what_transparency_hides_stays_hidden(suffix):
    image = PICTURE.convert("RGBA")
    image.paste((255, 0, 0, 0), (0, 0, 96, 128))
    for min_side in (None, 20):
        shown = decode(encode(image, suffix), suffix, min_side)
        assert min(shown.getpixel((shown.width // 5, shown.height // 2))) > 245


@pytest.mark.parametrize("mode", ["P", "L", "RGB", "I;16"])
def test_a_transparent_key_colour_is_white(mode):
    key = (0, 0, 0) if mode == "RGB" else 0
    data = encode(Image.new(mode, (8, 8)), ".png", options={"transparency": key})
    assert decode(data, ".png").getpixel((0, 0)) == (255, 255, 255)


def _profile_with_red_and_blue_swapped():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    return swapped.replace("sRGB".encode("utf-16-be"), "BGR ".encode("utf-16-be"))


@pytest.mark.parametrize("suffix", [*FORMATS])
def test_a_colour_profile_is_applied(suffix):
    swapped = Image.merge("RGB", PICTURE.split()[::-1])
    data = encode(swapped, suffix, options={"icc_profile": _profile_with_red_and_blue_swapped()})
    assert difference(decode(data, suffix), PICTURE) < 5 < difference(swapped, PICTURE)


def test_a_profile_that_is_damaged_or_for_other_pixels_is_ignored():
    for image, profile in (
        (PICTURE, b"nonsense"),
        (PICTURE.convert("CMYK"), _profile_with_red_and_blue_swapped()),
    ):
        assert (
            difference(decode(encode(image, options={"icc_profile": profile}), ".jpg"), PICTURE) < 5
        )


@pytest.mark.parametrize("transfer", [16, 18])
def test_an_hdr_grey_card_is_as_bright_as_an_srgb_one(transfer):
    # ITU-R BT.2408 puts an 18% grey card at 38% of the signal in both PQ and HLG.
    options = {"color_primaries": 9, "transfer_characteristics": transfer, "matrix_coefficients": 9}
    card = Image.new("RGB", (64, 64), (round(0.38 * 255),) * 3)
    shown = decode(encode(card, ".heic", options=options), ".heic").getpixel((9, 9))
    assert shown == pytest.approx((101,) * 3, abs=3)  # its 26 of 203 cd/m2, in sRGB
    white = Image.new("RGB", (64, 64), (148 if transfer == 16 else 191,) * 3)
    assert min(decode(encode(white, ".heic", options=options), ".heic").getpixel((9, 9))) > 225


OTHER = picture(9, (192, 128))


@pytest.mark.parametrize(
    ("preview", "used"),
    [
        (OTHER.transpose(STORED[6]), True),
        (OTHER.transpose(STORED[6]).reduce(4), False),  # tiny
        (OTHER, False),  # turned another way
        (OTHER.resize((150, 150)), False),  # another shape
    ],
)
def test_a_raw_preview_is_used_only_if_it_is_large_enough_and_of_the_right_shape(preview, used):
    data = encode_dng(PICTURE, preview=preview, orientation=6)
    assert difference(decode(data, ".DNG", 64), OTHER if used else PICTURE) < 15


def test_a_raw_named_tif_is_not_mistaken_for_its_thumbnail():
    assert decode(encode_dng(PICTURE, preview=PICTURE.reduce(4)), ".tif").size == PICTURE.size


def test_a_heic_thumbnail_is_used_only_if_it_is_large_enough():
    data = encode(picture(1, (640, 480)), ".heic", options={"thumbnails": [128]})
    assert decode(data, ".heic", 90).size == (128, 96)
    assert decode(data, ".heic", 100).size == (214, 160)


@pytest.mark.parametrize("suffix", [*FORMATS])
def test_a_small_picture_is_never_enlarged(suffix):
    assert decode(encode(PICTURE, suffix), suffix, 224).size == PICTURE.size


def test_bands_join_up():
    wide = picture(2, (5003, 2001))
    data = encode(wide.convert("RGBA"), ".tif")
    assert decode(data, ".tif").tobytes() == wide.tobytes()
    assert decode(data, ".tif", 224).tobytes() == wide.reduce(5).tobytes()


def test_200_megapixels_work():
    data = encode(Image.new("L", (16320, 12240), 99), ".jpg")
    image = decode(data, ".jpg", 224)
    assert (image.size, image.getpixel((5, 5))) == ((510, 383), (99, 99, 99))


def _claiming(suffix, side):
    data = encode(PICTURE, suffix)
    if suffix == ".png":
        content = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
        return data[:12] + content + struct.pack(">I", zlib.crc32(content)) + data[33:]
    if suffix == ".tif":
        for length in PICTURE.size:
            data = data.replace(struct.pack("<HII", 4, 1, length), struct.pack("<HII", 4, 1, side))
        return data
    if suffix == ".jpg":
        return data.replace(struct.pack(">HH", 128, 192), struct.pack(">HH", side, side))
    return data.replace(struct.pack(">II", 192, 128), struct.pack(">II", side, side))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".heic", ".avif"])
def test_past_300_megapixels_a_file_is_refused_from_its_header(suffix):
    for read in (read_header, decode):
        with pytest.raises(PhotoError, match="17400 x 17400 pixels is over the limit of 300 MP"):
            read(_claiming(suffix, 17400), suffix)


def test_the_limit_is_not_below_300_megapixels():
    assert read_header(_claiming(".jpg", 17300), ".jpg").width == 17300


def test_large_claims_run_alone_and_small_ones_together():
    budget, lock, running, seen = Budget(10), threading.Lock(), [], []

    def work(amount):
        with budget.claim(amount):
            with lock:
                running.append(amount)
                seen.append(tuple(running))
            time.sleep(0.02)
            with lock:
                running.remove(amount)

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(work, [2] * 5 + [8, 99, 8, 2, 2, 99, 2]))
    assert all(sum(amounts) <= 10 or amounts == (99,) for amounts in seen)
    assert max(map(len, seen)) > 1


def test_threads_give_the_same_pixels():
    profile = {"icc_profile": _profile_with_red_and_blue_swapped()}
    files = [(encode(PICTURE, suffix, options=profile), suffix) for suffix in FORMATS] * 8
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda file: decode(*file).tobytes(), files))
    assert together == [decode(*file).tobytes() for file in files]


@pytest.mark.parametrize("white", [1.0, 255.0, 65535.0])
def test_floating_point_grey_in_any_usual_range(white):
    grey = PICTURE.convert("L")
    samples = np.asarray(grey, np.float32) * np.float32(white / 255)
    samples[0, :2] = np.nan, np.inf
    assert difference(decode(encode(Image.fromarray(samples), ".tif"), ".tif"), grey) < 0.1
