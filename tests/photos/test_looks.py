"""Pictures are shown and written as they look."""

import io

import av
import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin
from support.command import run
from support.pictures import (
    catalogue,
    difference,
    encode,
    exif_tags,
    picture,
    with_preview,
    xmp_packet,
)
from support.videos import save_video

from albumtool.output.pages.thumbnails import reduced
from albumtool.output.sidecars import sidecar
from albumtool.photos import colour
from albumtool.photos.decode import decode
from albumtool.photos.metadata.xmp import parse_xmp
from albumtool.photos.sharing import as_jpeg
from albumtool.photos.video import poster


def plain(rgb):
    return Image.new("RGB", (64, 48), rgb)


def png_with(codes, rgb):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"cICP", bytes([*codes, 0, 1]))
    return encode(plain(rgb), ".png", options={"pnginfo": chunks})


def shade(image):
    return pytest.approx(image.getpixel((20, 20)), abs=3)


def test_adobe_rgb_by_its_tags_alone():
    tags = exif_tags(orientation=6)
    tags[34665] = {40961: 0xFFFF, 40965: {1: "R03"}}
    data = encode(plain((90, 170, 70)), exif=tags)
    assert shade(decode(data, ".jpg")) == (0, 171, 59)
    assert shade(Image.open(io.BytesIO(as_jpeg(data, ".jpg")))) == (0, 171, 59)


def test_white_paper_in_a_pq_png_is_bright():
    assert min(decode(png_with((9, 16), (148, 148, 148)), ".png").getpixel((0, 0))) > 220


def test_display_p3_is_not_clipped_for_sharing():
    red, skin = (255, 0, 0), (200, 150, 120)
    with_profile = {"options": {"icc_profile": colour.p3_profile()}, "orientation": 6}
    for data in (png_with((12, 13), red), encode(plain(red), **with_profile)):
        shared = Image.open(io.BytesIO(as_jpeg(data, ".jpg", side=40)))
        assert (shade(shared), colour.is_p3(shared.info["icc_profile"])) == (red, True)
    by_codes = decode(png_with((12, 13), skin), ".png").getpixel((0, 0))
    assert shade(decode(encode(plain(skin), **with_profile), ".jpg")) == by_codes != skin


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_poster_is_turned_and_mirrored_as_its_matrix_says(tmp_path, rotation, mirrored):
    video = save_video(tmp_path / "a.mp4", rotation=rotation, mirrored=mirrored)
    with av.open(str(video)) as container:
        wanted = next(container.decode(video=0)).to_image().rotate(rotation, expand=True)
    wanted = ImageOps.mirror(wanted) if mirrored else wanted
    assert np.abs(np.asarray(poster(video, 120), int) - np.asarray(wanted)).mean() < 3


@pytest.mark.parametrize("own", [None, 6])
def test_a_sidecars_turn_is_made_once(tmp_path, add, own):
    stored = picture().transpose(Image.Transpose.ROTATE_90)
    add("a.jpg", encode(stored, exif=exif_tags(orientation=own)))
    add("a.jpg.xmp", xmp_packet(tiff_Orientation=6))
    [photo] = catalogue(tmp_path).photos
    assert (photo.width, photo.height) == (320, 240)
    assert difference(reduced(photo, 320), picture()) < 5


@pytest.mark.slow
def test_a_new_turn_in_a_sidecar_renews_the_shared_jpeg(tmp_path, add):
    add("album/a.jpg")
    for turn, size in ((1, (64, 48)), (6, (48, 64))):
        add("album/a.xmp", xmp_packet(tiff_Orientation=turn))
        run("summarize", tmp_path / "album", "--jpeg", "--out", tmp_path / "out")
        assert [Image.open(each).size for each in tmp_path.glob("out/*.jpg")] == [size]


def test_darktables_import_star_yields_to_a_highlights():
    own = xmp_packet(xmp_Rating=1, darktable_history=5)
    assert parse_xmp(sidecar(own, (), stars=0, highlight=True)).stars == 4


@pytest.mark.parametrize(
    ("seed", "size", "is_used"),
    [(0, (900, 600), True), (1, (900, 600), False), (0, (900, 675), False)],
)
def test_a_cameras_preview_stands_in_only_for_its_own_picture(seed, size, is_used):
    main, preview = picture().resize((2400, 1600)), picture(seed).resize(size)
    preview.paste("red", (0, 400, 900, 600))  # to tell them apart
    data = with_preview(encode(main), encode(preview))
    is_red = pytest.approx((255, 0, 0), abs=3)
    quick = decode(data, ".jpg", 400, preview_side=224)
    assert (quick.getpixel((20, 500 * quick.height // size[1])) == is_red) == is_used
    assert difference(decode(data, ".jpg", 400), main) < 3
    longer = data[:2] + b"\xff\xfe\0\6edit" + data[2:]
    assert difference(decode(longer, ".jpg", 400, preview_side=224), main) < 3
