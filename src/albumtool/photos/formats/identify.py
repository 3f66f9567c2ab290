"""The content picks the format."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum

from albumtool.errors import PhotoError
from albumtool.photos import names
from albumtool.photos.formats import boxes, heif, jpeg, jxl, png, raw, tiff, webp
from albumtool.photos.formats.layout import Layout
from albumtool.photos.limits import check_size


class Format(StrEnum):
    JPEG = "JPEG"
    PNG = "PNG"
    WEBP = "WebP"
    TIFF = "TIFF"
    HEIF = "HEIF"
    AVIF = "AVIF"
    JXL = "JPEG XL"
    RAW = "RAW"
    GIF = "GIF"
    BMP = "BMP"


_HEIF_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}


def identify(data: bytes, suffix: str) -> Format:
    """The suffix counts only for RAW, which may look like TIFF or like nothing at all."""
    if not data:
        raise PhotoError("the file is empty")
    if data.startswith(b"\xff\xd8\xff"):
        return Format.JPEG
    if data.startswith(png.SIGNATURE):
        return Format.PNG
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return Format.WEBP
    if data.startswith((b"GIF87a", b"GIF89a")):
        return Format.GIF
    if data.startswith(jxl.SIGNATURES):
        return Format.JXL
    brands = set(boxes.brands(data))
    if brands & {b"avif", b"avis"}:
        return Format.AVIF
    if brands & _HEIF_BRANDS:
        return Format.HEIF
    if suffix.lower() in names.RAW or raw.CR3_BRAND in brands or data.startswith(raw.SIGNATURES):
        return Format.RAW
    if data.startswith(tiff.SIGNATURES):
        return Format.RAW if tiff.holds_raw(data) else Format.TIFF
    if data.startswith(b"BM"):
        return Format.BMP
    raise PhotoError("not a picture in any format that albumtool reads")


def _gif_layout(data: bytes) -> Layout:
    from PIL.GifImagePlugin import GifImageFile

    check_size(int.from_bytes(data[6:8], "little") or 1, int.from_bytes(data[8:10], "little") or 1)
    return Layout(GifImageFile(io.BytesIO(data)).size)


def _bmp_layout(data: bytes) -> Layout:
    from PIL.BmpImagePlugin import BmpImageFile

    return Layout(BmpImageFile(io.BytesIO(data)).size)


_READERS: dict[Format, Callable[[bytes], Layout]] = {
    Format.JPEG: jpeg.read_layout,
    Format.PNG: png.read_layout,
    Format.WEBP: webp.read_layout,
    Format.TIFF: tiff.read_layout,
    Format.HEIF: heif.read_heic_layout,
    Format.AVIF: heif.read_avif_layout,
    Format.JXL: jxl.read_layout,
    Format.RAW: raw.read_layout,
    Format.GIF: _gif_layout,
    Format.BMP: _bmp_layout,
}


def inspect(data: bytes, suffix: str) -> tuple[Format, Layout]:
    """Raises PhotoError for what is no picture, is over the limit, or is visibly cut short."""
    kind = identify(data, suffix)
    with blaming_the_file(kind):
        layout = _READERS[kind](data)
    check_size(*layout.size)
    return kind, layout


@contextmanager
def blaming_the_file(kind: Format) -> Iterator[None]:
    """Decoders answer bad data with nearly every type of exception, and it costs one photo."""
    try:
        yield
    except (PhotoError, ImportError):
        raise
    except MemoryError as error:
        raise PhotoError("not enough memory to decode it") from error
    except Exception as error:
        detail = error.args[0] if error.args else type(error).__name__
        text = detail.decode(errors="replace") if isinstance(detail, bytes) else str(detail)
        raise PhotoError(f"damaged or unsupported {kind}: {' '.join(text.split())}") from error
