"""`--jpeg`: a JPEG for other people, which holds the picture, its time and its camera alone."""

import io
from collections.abc import Callable

from PIL import Image

from albumtool.errors import PhotoError
from albumtool.photos import colour
from albumtool.photos.decode import decode, developed, turned
from albumtool.photos.decoders import open_jpeg, raw_preview
from albumtool.photos.formats import jpeg
from albumtool.photos.formats.identify import Format, blaming_the_file, inspect
from albumtool.photos.formats.layout import Layout
from albumtool.photos.header import Header, read_header
from albumtool.photos.metadata import exif
from albumtool.progress import SILENT


def as_jpeg(
    data: bytes,
    suffix: str,
    warn: Callable[[str], None] = SILENT.warn,
    side: int = 0,
    turn: int = 1,
) -> bytes:
    """Upright, and full size unless its long `side` is given. `turn` is a sidecar's.

    A JPEG that is so already is not compressed again.
    """
    kind, layout = inspect(data, suffix)
    with blaming_the_file(kind):
        header = read_header(data, suffix)
        is_as_wanted = kind is Format.JPEG and layout.orientation == turn == 1 and not side
        if is_as_wanted and open_jpeg(data).mode == "RGB":
            tags = _capture_tags(header, layout.exif)
            _keep_colour_space(layout.exif, tags)
            if bare := jpeg.picture_alone(data, tags.tobytes() if tags else b""):
                return bare
        output = io.BytesIO()
        image = turned(_picture(data, suffix, (kind, layout), warn), turn)
        if side:
            image.thumbnail((side, side), Image.Resampling.LANCZOS)
        image.save(
            output,
            "JPEG",
            quality=88 if side else 95,
            subsampling="4:2:0" if side else "4:4:4",
            exif=_capture_tags(header, layout.exif),
            icc_profile=image.info.get("icc_profile") or colour.srgb_profile(),
        )
    return output.getvalue()


def _picture(
    data: bytes, suffix: str, inspected: tuple[Format, Layout], warn: Callable[[str], None]
) -> Image.Image:
    kind, layout = inspected
    try:
        return decode(data, suffix, None, inspected, keep_p3=True)
    except PhotoError:
        preview = raw_preview(data, layout, None) if kind is Format.RAW else None
        if preview is None:
            raise
    warn(f"LibRaw cannot develop it, so its JPEG is the camera's {max(preview.size)}-pixel preview")
    return developed(preview, layout, is_as_shot=True)


def _capture_tags(header: Header, original: exif.Exif) -> Image.Exif:
    """A fresh block: the original's can hold a position, names and an uncropped thumbnail."""
    tags = Image.Exif()
    for tag, text in ((exif.MAKE, original.make), (exif.MODEL, original.model)):
        if text:
            tags[tag] = text
    if taken := header.taken:
        times = {exif.TIME_ORIGINAL: f"{taken:%Y:%m:%d %H:%M:%S}"}
        if taken.microsecond:
            times[exif.SUBSECONDS_ORIGINAL] = f"{taken:%f}".rstrip("0")
        if taken.tzinfo:
            times[exif.OFFSET_ORIGINAL] = taken.isoformat()[-6:]
        tags[exif.EXIF_IFD] = times
    return tags


def _keep_colour_space(original: exif.Exif, tags: Image.Exif) -> None:
    space = original.photo.integer(exif.COLOUR_SPACE)
    if space in (exif.SRGB, exif.UNCALIBRATED):
        photo = tags.setdefault(exif.EXIF_IFD, {})
        photo[exif.COLOUR_SPACE] = space
        if original.says_adobe_rgb:
            photo[exif.INTEROPERABILITY_IFD] = {exif.INTEROPERABILITY_INDEX: exif.ADOBE_RGB}
