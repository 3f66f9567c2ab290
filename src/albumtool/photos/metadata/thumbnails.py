"""A THM file: the small JPEG in which older cameras keep a video's EXIF."""

from dataclasses import replace
from pathlib import Path

from albumtool.errors import PhotoError
from albumtool.photos.files import read_file
from albumtool.photos.header import read_header
from albumtool.photos.limits import MAX_SIDECAR_BYTES
from albumtool.photos.metadata.facts import DateSource, Facts


def thumbnail_facts(path: Path) -> Facts:
    try:
        header = read_header(read_file(path, MAX_SIDECAR_BYTES)[0], ".jpg")
    except PhotoError:
        return Facts()
    stamps = tuple(replace(stamp, source=DateSource.THUMBNAIL) for stamp in header.stamps[:1])
    return Facts(stamps, header.position, header.camera)
