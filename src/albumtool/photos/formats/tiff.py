"""TIFF, and how to tell it from the RAW files that look like it."""

from albumtool.photos.formats import ifd
from albumtool.photos.formats.layout import Layout, Span, cut_short
from albumtool.photos.metadata.exif import EXIF_IFD, GPS_IFD, INTEROPERABILITY_IFD, Exif

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_IPTC, _COLOUR_MAP = 33723, 320
_SENSOR_DATA = (32803, 34892)  # photometric interpretations: colour filter array, linear RAW


def holds_raw(data: bytes) -> bool:
    first = ifd.Directory(data)
    return (
        data[8:11] == b"CR\2"
        or ifd.DNG_VERSION in first
        or any(part.integer(ifd.PHOTOMETRIC) in _SENSOR_DATA for part in first.tree())
    )


def read_layout(data: bytes) -> Layout:
    first = ifd.Directory(data)
    if ifd.WIDTH not in first or first.runs_past_end():
        raise cut_short()
    size = first.integer(ifd.WIDTH), first.integer(ifd.HEIGHT)
    exif = Exif.parse(data)
    return Layout(size, exif.orientation or 1, exif, first.raw(ifd.XMP), has_iptc=_IPTC in first)


def without_metadata(data: bytes) -> bytes:
    tags = (ifd.ORIENTATION, ifd.XMP, EXIF_IFD, GPS_IFD, INTEROPERABILITY_IFD)
    return ifd.Directory(data).without(tags)


def picture_spans(data: bytes) -> list[Span]:
    """Of every page. None if tags hold a part of the picture, or some pages go unread."""
    pages = [*ifd.Directory(data).tree()]
    if len(pages) >= ifd.MAX_DIRECTORIES or any(_COLOUR_MAP in page for page in pages):
        return []
    return [span for page in pages for span in page.pixel_spans()]
