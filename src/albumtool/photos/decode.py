"""The one loader: any supported file to upright 8-bit sRGB. Safe to call from many threads."""

import io
from pathlib import Path

from PIL import Image

from albumtool.photos import colour, exif, video_colour
from albumtool.photos.decoders import decode_pixels, open_jpeg
from albumtool.photos.files import read_photo
from albumtool.photos.formats import jpeg
from albumtool.photos.formats.identify import Format, blaming_the_file, inspect
from albumtool.photos.header import Header, read_header

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def decode(data: bytes, suffix: str, min_side: int | None = None) -> Image.Image:
    """The picture, without metadata. Raises PhotoError, and nothing else, for a bad file.

    With `min_side` it is reduced as cheaply as possible: the short side is at least `min_side`
    (if the photo's is) and less than three times that.
    """
    kind, layout = inspect(data, suffix)
    with blaming_the_file(kind):
        image = decode_pixels(kind, data, layout, min_side)
        if layout.video_colour:
            image = video_colour.to_srgb(image, *layout.video_colour)
        if layout.orientation in _TURNS:
            image = image.transpose(_TURNS[layout.orientation])
    plain = image._new(image.im)  # shares the pixels, and lets go of the file
    plain.info = {}
    return plain


def load(path: Path, min_side: int | None = None) -> Image.Image:
    return decode(read_photo(path).data, path.suffix, min_side)


def as_jpeg(data: bytes, suffix: str) -> bytes:
    """An upright, full-size JPEG that keeps the capture time. One that is so already is kept."""
    kind, layout = inspect(data, suffix)
    with blaming_the_file(kind):
        is_ready = kind is Format.JPEG and layout.orientation == 1 and jpeg.has_end(data)
        if is_ready and open_jpeg(data).mode == "RGB":
            return data
        output = io.BytesIO()
        decode(data, suffix).save(
            output,
            "JPEG",
            quality=95,
            subsampling="4:4:4",
            exif=_capture_tags(read_header(data, suffix)),
            icc_profile=colour.srgb_profile(),
        )
    return output.getvalue()


def _capture_tags(header: Header) -> Image.Exif:
    """A fresh block: the original's describes pixels and a thumbnail that are now different."""
    tags = Image.Exif()
    if header.camera:
        tags[exif.MODEL] = header.camera
    if taken := header.taken:
        times = {exif.TIME_ORIGINAL: f"{taken:%Y:%m:%d %H:%M:%S}"}
        if taken.microsecond:
            times[exif.SUBSECONDS_ORIGINAL] = f"{taken:%f}".rstrip("0")
        if taken.tzinfo:
            times[exif.OFFSET_ORIGINAL] = taken.isoformat()[-6:]
        tags[exif.EXIF_IFD] = times
    return tags
