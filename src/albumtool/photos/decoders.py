"""One decoder for each format. Each gives opaque 8-bit pixels as stored, with their profile."""

import io
import math
import random
import zlib
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from PIL import Image, ImageFile, JpegImagePlugin, TiffImagePlugin

from albumtool.errors import PhotoError
from albumtool.photos import colour, libraw
from albumtool.photos.budget import Budget
from albumtool.photos.formats import heif, ifd, jpeg, png, raw, tiff
from albumtool.photos.formats.identify import Format
from albumtool.photos.formats.layout import Layout, cut_short
from albumtool.photos.limits import check_size
from albumtool.photos.pillow_setup import configure_pillow, silence_libtiff

configure_pillow()

_HEADROOM = 1.5  # coarse reduction stops this far above what is asked, for a good resize after it
_STRIP, _SAME_SHADE = (24, 2), 10  # the patches that are compared, and their greatest difference
_BAND_PIXELS = 4_000_000
_PIXELS_IN_FLIGHT = Budget(256_000_000)  # twenty 12 MP photos, or one of 200 MP

Size = tuple[int, int]


def decode_pixels(
    kind: Format, data: bytes, layout: Layout, min_side: int | None, preview_side: int | None
) -> Image.Image:
    if kind is Format.JPEG:
        preview = _jpeg_preview(data, layout, min_side) if preview_side and min_side else None
        return preview or _jpeg(data, min_side)
    if kind is Format.HEIF:
        return _heif(data, min_side, preview_side or min_side)
    if kind is Format.RAW:
        return _raw(data, layout, min_side, preview_side or min_side)
    if kind is Format.JXL:
        return _jxl(data, layout, min_side)
    with _PIXELS_IN_FLIGHT.claim(math.prod(layout.size)):
        if kind is Format.TIFF:
            return _tiff(data, min_side)
        if kind is Format.PNG:
            return _png(data, min_side)
        content = heif.without_exif(data) if kind is Format.AVIF else data
        return _finish(Image.open(io.BytesIO(content), formats=[kind.name]), min_side)


def _finish(image: Image.Image, min_side: int | None) -> Image.Image:
    check_size(*image.size)
    image.load()
    flatten, width = colour.flattener(image), image.width
    profile = image.info.get("icc_profile")
    if image.mode in ("L", "RGB", "CMYK") and not image.has_transparency_data:
        return _tagged(shrunk(image, min_side), profile)
    flat = _by_bands(image.size, min_side, lambda a, b: flatten(image.crop((0, a, width, b))))
    return _tagged(flat, profile)


def _tagged(image: Image.Image, profile: object) -> Image.Image:
    image.info = {"icc_profile": profile}
    return image


def shrunk(image: Image.Image, min_side: int | None) -> Image.Image:
    """By a whole factor, which is cheap."""
    factor = _factor(image.size, min_side)
    return image.reduce(factor) if factor > 1 else image


def _factor(size: Size, min_side: int | None) -> int:
    return 1 if min_side is None else max(1, int(min(size) / (_HEADROOM * min_side)))


def _by_bands(
    size: Size, min_side: int | None, band: Callable[[int, int], Image.Image]
) -> Image.Image:
    """Converts and reduces some rows at a time, so that no second full-size copy exists."""
    (width, height), factor = size, _factor(size, min_side)
    rows = factor * max(1, _BAND_PIXELS // (width * factor))
    first = band(0, min(rows, height))
    whole = Image.new(first.mode, (-(-width // factor), -(-height // factor)))
    for top in range(0, height, rows):
        part = band(top, min(top + rows, height)) if top else first
        whole.paste(part.reduce(factor), (0, top // factor))
    return whole


def open_jpeg(data: bytes) -> ImageFile.ImageFile:
    try:
        return JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    except (SyntaxError, OSError, ValueError):  # Pillow reads some metadata as it opens
        return JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg.without_metadata(data)))


def _jpeg(data: bytes, min_side: int | None) -> Image.Image:
    if not jpeg.has_end(data):
        data = _with_end(data)
    image = open_jpeg(data)
    check_size(*image.size)
    image.decodermaxblock = len(data)  # in one go, as each further block waits for Python's lock
    pixels = math.prod(image.size)
    if min_side is not None:
        side = math.ceil(_HEADROOM * min_side)
        image.draft(None, (side, side))
    # A progressive JPEG is held in full, however small the result.
    with _PIXELS_IN_FLIGHT.claim(pixels if "progressive" in image.info else math.prod(image.size)):
        return _finish(image, min_side)


def _jpeg_preview(data: bytes, layout: Layout, min_side: int) -> Image.Image | None:
    """The camera's, if the file is as the camera laid it out and their top rows look the same."""
    (width, height), rows = layout.size, layout.size[1] // 160 * 16
    for content in jpeg.large_previews(data):
        with suppress(PhotoError, SyntaxError, OSError, ValueError):
            size = open_jpeg(content).size
            is_alike = (
                abs(size[0] * height / (size[1] * width) - 1) < 0.01 and min(size) >= min_side
            )
            if is_alike and 2 * size[0] <= width and rows and (top := jpeg.top_rows(data, rows)):
                preview = _jpeg(content, min_side)
                strip = _jpeg(top, max(rows // 13, 1))  # at an eighth
                same = 0, 0, preview.width, preview.height * rows / height
                ours = np.asarray(strip.resize(_STRIP, Image.Resampling.BOX), int)
                theirs = np.asarray(preview.resize(_STRIP, Image.Resampling.BOX, same), int)
                if ours.shape == theirs.shape and np.abs(ours - theirs).max() <= _SAME_SHADE:
                    return _tagged(preview, strip.info["icc_profile"])
    return None


def _with_end(data: bytes) -> bytes:
    """Adds the end marker to a JPEG that lacks nothing else.

    Given a marker, libjpeg paints whatever is missing grey and reports no error. It reads what
    comes before the marker only if it still needs data, so noise put there shows a cut.
    """
    if data.endswith(bytes(256)):  # made at full size and half filled
        data = data.rstrip(b"\0")
    data = data.removesuffix(b"\xff")
    noise = random.Random(0).randbytes(512).replace(b"\xff", b"\x55")
    noise += b"".join(bytes((0xFF, restart)) + noise for restart in range(0xD0, 0xD8))
    whole = data + jpeg.END
    if not jpeg.has_all_scans(data) or _checksum(whole) != _checksum(data + noise + jpeg.END):
        raise cut_short()
    return whole


def _checksum(data: bytes) -> int:
    image = open_jpeg(data)
    check_size(*image.size)
    with _PIXELS_IN_FLIGHT.claim(math.prod(image.size)):
        checksum = 0
        for top in range(0, image.height, 256):
            checksum = zlib.crc32(image.crop((0, top, image.width, top + 256)).tobytes(), checksum)
        image.close()
    return checksum


def _png(data: bytes, min_side: int | None) -> Image.Image:
    try:
        return _finish(Image.open(io.BytesIO(data), formats=["PNG"]), min_side)
    except (SyntaxError, OSError, ValueError):  # Pillow refuses a bad or long text chunk
        bare = png.without_metadata(data)
    return _finish(Image.open(io.BytesIO(bare), formats=["PNG"]), min_side)


def _tiff(data: bytes, min_side: int | None) -> Image.Image:
    """Pillow would turn the picture as it loads, and fail on a fault in the EXIF tags."""
    silence_libtiff()
    try:
        image = TiffImagePlugin.TiffImageFile(io.BytesIO(data))
    except SyntaxError:  # a sample format that Pillow lacks, such as floating-point RGB
        return _deep_tiff(data, min_side)
    with suppress(OSError, ValueError, TypeError, OverflowError):
        if image.getexif().get(ifd.ORIENTATION, 1) == 1:  # spares a copy of the file
            return _finish(image, min_side)
    return _finish(TiffImagePlugin.TiffImageFile(io.BytesIO(tiff.without_metadata(data))), min_side)


def _deep_tiff(data: bytes, min_side: int | None) -> Image.Image:
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        check_size(page.imagewidth, page.imagelength)
        if page.photometric not in (1, 2) or page.samplesperpixel > 8 or page.imagedepth != 1:
            raise PhotoError("a kind of TIFF that albumtool does not read")
        samples = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # plane, row, column, sample
        samples = np.moveaxis(samples, 0, -1).reshape(*samples.shape[1:3], -1)
        has_alpha = bool(page.extrasamples) and page.extrasamples[0] in (1, 2)
        samples = samples[..., : (3 if page.photometric == 2 else 1) + has_alpha]
        profile, bits = page.iccprofile, page.bitspersample
    is_scaled = samples.dtype.kind == "u"
    white = 2.0**bits - 1 if is_scaled else colour.white_level(samples[::8, ::8])

    def band(top: int, bottom: int) -> Image.Image:
        rows = colour.to_8_bits(samples[top:bottom], white)
        part = Image.fromarray(rows[..., 0] if rows.shape[2] == 1 else rows)
        return colour.flattener(part)(part)

    return _tagged(_by_bands((samples.shape[1], len(samples)), min_side, band), profile)


def _heif(data: bytes, min_side: int | None, preview_side: int | None) -> Image.Image:
    import pillow_heif

    content = heif.without_exif(data)
    if preview_side is not None:
        image = pillow_heif.HeifImageFile(io.BytesIO(content))
        # A thumbnail of the same shape and turn.
        if image.draft(None, (preview_side, preview_side)):
            return _finish(image, min_side)
    file = pillow_heif.open_heif(io.BytesIO(content), remove_stride=False)
    picture = file[file.primary_index]
    with _PIXELS_IN_FLIGHT.claim(math.prod(picture.size)):
        pixels, stride, mode = memoryview(picture.data), picture.stride, picture.mode
        size, profile = picture.size, picture.info.get("icc_profile")

        def band(top: int, bottom: int) -> Image.Image:
            rows = pixels[top * stride : bottom * stride]
            part = Image.frombytes(mode, (size[0], bottom - top), rows, "raw", mode, stride)
            return colour.flattener(part)(part)

        return _tagged(_by_bands(size, min_side, band), profile)


def _jxl(data: bytes, layout: Layout, min_side: int | None) -> Image.Image:
    from albumtool.photos import jxl_decoder

    with _PIXELS_IN_FLIGHT.claim(4 * math.prod(layout.size)):  # libjxl works in floats
        content = jxl_decoder.unpack(data)
        if isinstance(content, Image.Image):
            return _finish(content, min_side)
    return _jpeg(content, min_side)


def _raw(
    data: bytes, layout: Layout, min_side: int | None, preview_side: int | None
) -> Image.Image:
    # Where the file states no length, only developing it shows that the sensor data is all there.
    if preview_side and raw.states_its_length(data):
        preview = raw_preview(data, layout, min_side)
        if preview and min(preview.size) >= preview_side:
            return preview
    halve = min_side is not None and min(layout.size) >= 2 * min_side
    # LibRaw works in four 16-bit channels, beside the sensor data and the result.
    with _PIXELS_IN_FLIGHT.claim(math.prod(layout.size) * (2 if halve else 4)):
        return _finish(Image.frombytes(*libraw.develop(data, halve)), min_side)


def raw_preview(data: bytes, layout: Layout, min_side: int | None) -> Image.Image | None:
    """The camera's own picture, if it lies as the sensor does."""
    try:
        embedded = libraw.preview(data)
        if isinstance(embedded, bytes):
            preview = _jpeg(embedded, min_side)
        else:
            preview = _finish(Image.frombytes(*embedded), min_side)
    except (PhotoError, SyntaxError, OSError, ValueError, TypeError):
        return None
    shape = preview.width * layout.size[1] / (preview.height * layout.size[0])
    return preview if abs(shape - 1) < 0.04 else None
