"""The date, time and words in a JPEG's or TIFF's IPTC record."""

import io
import re
import struct
from typing import Any

from albumtool.photos.metadata.dates import parse_stamp
from albumtool.photos.metadata.facts import DateSource, Stamp, stated

# Datasets of record 2: each date, CCYYMMDD, and its time, HHMMSS with an offset.
_DATASETS = {DateSource.IPTC: (55, 60), DateSource.DIGITIZED: (62, 63)}
_WHEN_AND_BY_WHAT = range(55, 71)
_SEARCHABLE = (5, 25, 90, 92, 95, 101, 105, 120)  # title, keywords, places, headline, caption
_DATE = re.compile(r"(\d{4})[-:]?(\d\d)[-:]?(\d\d)")
_TIME = re.compile(r"(\d\d):?(\d\d):?(\d\d)(.*)")


def iptc_words(picture: bytes) -> list[bytes]:
    """Its captions, keywords and the like."""
    values = (v for n, v in _record(picture).items() if n and n not in _WHEN_AND_BY_WHAT and v)
    return [word for value in values for word in (value if isinstance(value, list) else [value])]


def iptc_captions(picture: bytes) -> tuple[str, ...]:
    values = (
        value for number, value in _record(picture).items() if number in _SEARCHABLE and value
    )
    words = (word for value in values for word in (value if isinstance(value, list) else [value]))
    return tuple(word.decode(errors="replace") for word in words if word)


def _record(picture: bytes) -> dict[int, Any]:
    from PIL import IptcImagePlugin, JpegImagePlugin, TiffImagePlugin

    is_jpeg = picture.startswith(b"\xff")
    opener = JpegImagePlugin.JpegImageFile if is_jpeg else TiffImagePlugin.TiffImageFile
    try:
        records = IptcImagePlugin.getiptcinfo(opener(io.BytesIO(picture))) or {}
    except (SyntaxError, OSError, ValueError, TypeError, LookupError, struct.error):
        return {}  # a metadata fault never drops the photo
    return {number: value for (record, number), value in records.items() if record == 2}


def iptc_stamps(picture: bytes) -> tuple[Stamp, ...]:
    texts = {n: v.decode("latin-1") for n, v in _record(picture).items() if type(v) is bytes}
    return stated(
        *(
            _stamp(s, texts.get(day, ""), texts.get(time, ""))
            for s, (day, time) in _DATASETS.items()
        )
    )


def _stamp(source: DateSource, day: str, time: str) -> Stamp | None:
    date, clock = _DATE.match(day.strip()), _TIME.match(time.strip())
    if date is None:
        return None
    if date[3] == "00":  # the standard's way to leave the day unsaid
        return parse_stamp(source, f"{date[1]}-{date[2]}")
    hours = f" {clock[1]}:{clock[2]}:{clock[3]}{clock[4]}" if clock else ""
    text = "-".join(date.groups())
    return parse_stamp(source, text + hours) or parse_stamp(source, text)
