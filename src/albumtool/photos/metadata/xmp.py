"""The rating, capture time and position in an XMP packet or sidecar."""

import math
import re

from albumtool.photos.metadata import dates
from albumtool.photos.metadata.facts import Facts, position_of, stars_of

_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_RATING = "{http://ns.adobe.com/xap/1.0/}Rating"
# Editors set xmp:CreateDate, and inside a picture the second of these, when they make the file.
_TIMES = (_EXIF + "DateTimeOriginal", "{http://ns.adobe.com/photoshop/1.0/}DateCreated")
_LATITUDE, _LONGITUDE = _EXIF + "GPSLatitude", _EXIF + "GPSLongitude"
_WANTED = {_RATING, *_TIMES, _LATITUDE, _LONGITUDE}
_OTHER_FILES = "{http://ns.adobe.com/xap/1.0/mm/}"  # its history and ingredients describe those
_NUMBER = r"\d{1,3}(?:\.\d+)?"
_COORDINATE = re.compile(rf"([-+]?)({_NUMBER}(?:, ?{_NUMBER}){{0,2}}) ?([NSEW]?)", re.ASCII)


def parse_xmp(packet: bytes, embedded: bool = False) -> Facts:
    """Raises ValueError if the packet is not XML, or declares entities."""
    values = _properties(packet)
    try:
        stars = stars_of(float(values.get(_RATING, "")))
    except ValueError:
        stars = None
    times = (
        dates.parse_time(values.get(name, "")) for name in (_TIMES[:1] if embedded else _TIMES)
    )
    return Facts(
        taken=next(filter(None, times), None),
        position=position_of(*(_degrees(values.get(name, "")) for name in (_LATITUDE, _LONGITUDE))),
        stars=stars,
    )


def _properties(packet: bytes) -> dict[str, str]:
    from defusedxml import ElementTree

    if not packet.startswith((b"\xff\xfe", b"\xfe\xff")):
        packet = packet.strip(b"\0 \t\r\n")  # writers pad the packet to edit it in place
    try:
        pending = [ElementTree.fromstring(packet)]
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(str(error)) from error
    values: dict[str, str] = {}
    while pending:
        element = pending.pop()
        if element.tag.startswith(_OTHER_FILES):
            continue
        for name, value in (*element.attrib.items(), (element.tag, element.text)):
            if name in _WANTED and value:
                values.setdefault(name, value.strip())
        pending.extend(reversed(element))
    return values


def _degrees(text: str) -> float:
    """From "48,51.5N", "48,51,30N" or "-48.86"."""
    match = _COORDINATE.fullmatch(text.upper())
    if not match:
        return math.nan
    degrees = sum(float(part) / 60**index for index, part in enumerate(match[2].split(",")))
    return -degrees if match[1] == "-" or match[3] in ("S", "W") else degrees
