"""The one loader: any supported file to upright 8-bit sRGB. Safe to call from many threads."""

from pathlib import Path

from PIL import Image

from albumtool.photos import video_colour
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
) -> Image.Image:
    """The picture, without metadata. Raises PhotoError, and nothing else, for a bad file.

    With `min_side` it is reduced as cheaply as possible: the short side is at least `min_side`
    (if the photo's is) and less than three times that. `inspected` spares a second `inspect`.
    With `preview_side`, a preview inside the file will do if it has that much.
    """
    kind, layout = inspected or inspect(data, suffix)
    with blaming_the_file(kind):
        image = decode_pixels(kind, data, layout, min_side, preview_side or min_side)
        if layout.video_colour:
            image = video_colour.to_srgb(image, *layout.video_colour)
        return upright(image, layout)


def upright(image: Image.Image, layout: Layout) -> Image.Image:
    if layout.orientation in TURNS:
        image = image.transpose(TURNS[layout.orientation])
    image.info = {}
    return image


def load(path: Path, min_side: int | None = None) -> Image.Image:
    return decode(read_photo(path).data, path.suffix, min_side)
