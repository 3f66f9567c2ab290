"""The few EXIF tags that albumtool uses."""

import io
import math
import struct
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, timedelta

from albumtool.photos.formats import ifd
from albumtool.photos.metadata import dates
from albumtool.photos.metadata.exif_tags import Tags
from albumtool.photos.metadata.facts import (
    DateSource,
    Facts,
    Position,
    Stamp,
    position_of,
    stars_of,
    stated,
)

MAKE, MODEL, RATING, EXIF_IFD, GPS_IFD = 271, 272, 18246, 34665, 34853
COLOUR_SPACE, INTEROPERABILITY_IFD, INTEROPERABILITY_INDEX = 40961, 40965, 1
SRGB, UNCALIBRATED, ADOBE_RGB = 1, 0xFFFF, "R03"
TIME_ORIGINAL, OFFSET_ORIGINAL, SUBSECONDS_ORIGINAL = 36867, 36881, 37521
_TIME_TAGS = {
    DateSource.EXIF: (TIME_ORIGINAL, SUBSECONDS_ORIGINAL, OFFSET_ORIGINAL),
    DateSource.DIGITIZED: (36868, 37522, 36882),
}
_PIXEL_WIDTH, _PIXEL_HEIGHT, _MAKER_NOTE = 40962, 40963, 37500
_WORDS, _USER_COMMENT = (270, 315, 33432, *range(40091, 40096)), 37510
_DESCRIPTION, _WINDOWS_WORDS = 270, (40091, 40094, 40095)  # its title, keywords and subject
_CONTENT_IDENTIFIER = 0x11  # in Apple's maker note
_LATITUDE, _LONGITUDE, _GPS_TIME, _GPS_DATE = 2, 4, 7, 29


@dataclass(frozen=True)
class Exif:
    main: Tags
    photo: Tags
    gps: Tags
    make: str
    model: str

    @classmethod
    def parse(cls, block: bytes = b"") -> "Exif":
        """From a TIFF stream, with or without the prefix that it has in a JPEG."""
        start = 0
        while block.startswith(b"Exif\0", start):
            start += 6
        block = _as_classic_tiff(block) if ifd.is_big_tiff(block) else block[start:]
        main = Tags(block)
        return cls(main, main.child(EXIF_IFD), main.child(GPS_IFD), *_camera(main, block))

    @classmethod
    def from_parts(cls, main: bytes, photo: bytes, gps: bytes) -> "Exif":
        """From a TIFF stream for each directory, as CR3 has them."""
        first = Tags(main)
        return cls(first, Tags(photo), Tags(gps), *_camera(first, main))

    @property
    def orientation(self) -> int | None:
        value = self.main.integer(ifd.ORIENTATION)
        return value if 1 <= value <= 8 else None

    @property
    def stated_size(self) -> tuple[int, int]:
        return self.photo.integer(_PIXEL_WIDTH), self.photo.integer(_PIXEL_HEIGHT)

    @property
    def says_adobe_rgb(self) -> bool:
        """Cameras say so with two tags instead of a profile."""
        if self.photo.integer(COLOUR_SPACE) != UNCALIBRATED:
            return False
        return self.photo.child(INTEROPERABILITY_IFD).text(INTEROPERABILITY_INDEX) == ADOBE_RGB

    @property
    def maker_note(self) -> bytes:
        return self.photo.raw(_MAKER_NOTE)

    @property
    def words(self) -> list[bytes]:
        """Its caption, comment, author and the like, less their coding's padding."""
        texts = [*map(self.main.raw, _WORDS), self.photo.raw(_USER_COMMENT)[8:]]
        return [text.replace(b"\0", b"") for text in texts]

    @property
    def live_id(self) -> str:
        note = self.maker_note if self.make == "Apple" else b""
        # From byte 14 on it is a big-endian directory, whose offsets count from the note's start.
        tags = ifd.Directory(b"MM" + note[2:], 14)
        return tags.raw(_CONTENT_IDENTIFIER)[:64].rstrip(b"\0").decode("latin-1")

    @property
    def taken(self) -> Stamp | None:
        source = DateSource.EXIF
        return _stamp(self.photo, source) or _stamp(self.main, source)  # as TIFF/EP has it

    def facts(self) -> Facts:
        return Facts(
            stated(self.taken, _stamp(self.photo, DateSource.DIGITIZED), _gps_time(self.gps)),
            position=_position(self.gps),
            camera=camera_name(self.make, self.model),
            stars=stars_of(self.main.integer(RATING)) or None,
            words=(
                self.main.raw(_DESCRIPTION).decode(errors="replace").strip("\0 "),
                *(
                    self.main.raw(tag).decode("utf-16-le", "replace").strip("\0 ")
                    for tag in _WINDOWS_WORDS
                ),
            ),
        )


def camera_name(make: str, model: str) -> str | None:
    """Such as "NIKON D750": the maker is not said twice."""
    make, model = ("".join(filter(str.isprintable, text)) for text in (make, model))
    makers = make.split()
    repeats = makers and makers[0].lower() in model.lower()
    return " ".join(model.split() if repeats else makers + model.split()) or None


def _camera(main: Tags, block: bytes) -> tuple[str, str]:
    """exifread passes over the UTF-8 text of EXIF 3.0."""
    make, model = (main.text(tag) or ifd.Directory(block).utf8(tag) for tag in (MAKE, MODEL))
    return make, model


def _as_classic_tiff(big_tiff: bytes) -> bytes:
    """The tags that are used here, in a block that exifread can read."""
    from PIL import Image, TiffImagePlugin

    classic = Image.Exif()
    classic[ifd.ORIENTATION] = ifd.Directory(big_tiff).integer(ifd.ORIENTATION) & 0xFFFF
    block = classic.tobytes()
    # A fault in the other tags must not drop the photo.
    with suppress(SyntaxError, OSError, ValueError, TypeError, OverflowError, struct.error):
        stored = TiffImagePlugin.TiffImageFile(io.BytesIO(big_tiff)).getexif()
        classic.update({t: stored[t] for t in (MAKE, MODEL, RATING, TIME_ORIGINAL) if t in stored})
        classic.update({tag: stored.get_ifd(tag) for tag in (EXIF_IFD, GPS_IFD) if tag in stored})
        block = classic.tobytes()
    return block.removeprefix(b"Exif\0\0")


def _stamp(tags: Tags, source: DateSource) -> Stamp | None:
    return dates.parse_stamp(source, *map(tags.text, _TIME_TAGS[source]))


def _gps_time(gps: Tags) -> Stamp | None:
    day, clock = dates.parse_stamp(DateSource.GPS, gps.text(_GPS_DATE)), gps.numbers(_GPS_TIME)
    if day is None or len(clock) != 3 or not all(0 <= part <= 60 for part in clock):
        return None
    since_midnight = timedelta(hours=clock[0], minutes=clock[1], seconds=clock[2])
    if since_midnight > timedelta(days=1):
        return None
    midnight = day.time.replace(hour=0, minute=0, second=0, tzinfo=UTC)
    return Stamp(DateSource.GPS, midnight + since_midnight, is_utc=True)


def _position(gps: Tags) -> Position | None:
    return position_of(_degrees(gps, _LATITUDE, "S"), _degrees(gps, _LONGITUDE, "W"))


def _degrees(gps: Tags, tag: int, negative: str) -> float:
    parts = gps.numbers(tag)
    if len(parts) == 3 and math.isnan(parts[2]):
        parts.pop()  # decimal minutes, with 0/0 for the seconds
    if not parts:
        return math.nan
    degrees = sum(abs(part) / 60**index for index, part in enumerate(parts))
    is_negative = parts[0] < 0 or gps.text(tag - 1).upper().startswith(negative)
    return -degrees if is_negative else degrees
