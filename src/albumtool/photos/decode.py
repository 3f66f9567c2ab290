"""The one loader: any supported file to upright 8-bit sRGB. Safe to call from many threads."""

from pathlib import Path

from PIL import Image

from albumtool.photos import colour, video_colour
from albumtool.photos.decoders import decode_pixels
from albumtool.photos.files import read_photo
from albumtool.photos.formats.identify import Format, blaming_the_file, inspect
from albumtool.photos.formats.layout import Layout

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def decode(
    data: bytes,
    suffix: str,
    min_side: int | None = None,
    inspected: tuple[Format, Layout] | None = None,
    preview_side: int | None = None,
    keep_p3: bool = False,
) -> Image.Image:
    """The picture, without metadata. Raises PhotoError, and nothing else, for a bad file.

    With `min_side` it is reduced as cheaply as possible: the short side is at least `min_side`
    (if the photo's is) and less than three times that. `inspected` spares a second `inspect`.
    With `preview_side`, a preview inside the file will do if it has that much.
    With `keep_p3`, a picture in Display P3 stays so, and has the profile that says it.
    """
    kind, layout = inspected or inspect(data, suffix)
    with blaming_the_file(kind):
        pixels = decode_pixels(kind, data, layout, min_side, preview_side)
        return developed(pixels, layout, kind is not Format.RAW, keep_p3)


def developed(
    image: Image.Image, layout: Layout, is_as_shot: bool, keep_p3: bool = False
) -> Image.Image:
    """A decoder's pixels, upright and in sRGB. `is_as_shot` if its EXIF tags speak of them."""
    codes, profile = layout.video_colour, image.info.get("icc_profile")
    if not (codes or profile) and is_as_shot and layout.exif.says_adobe_rgb:
        codes = video_colour.ADOBE_RGB
    if codes:
        profile = colour.p3_profile() if keep_p3 and codes in video_colour.DISPLAY_P3 else None
    is_kept = keep_p3 and image.mode == "RGB" and colour.is_p3(profile)
    if not is_kept:
        image = colour.to_srgb(image, profile)
        image = video_colour.to_srgb(image, *codes) if codes else image
    image = turned(image, layout.orientation)
    image.info = {"icc_profile": profile} if is_kept else {}
    return image


def turned(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(TURNS[orientation]) if orientation in TURNS else image


def load(path: Path, min_side: int | None = None, turn: int = 1) -> Image.Image:
    """`turn` is a further one, which the file does not know of."""
    return turned(decode(read_photo(path).data, path.suffix, min_side), turn)
