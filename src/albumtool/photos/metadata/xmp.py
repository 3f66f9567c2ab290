"""The marks, capture time and position in an XMP packet or sidecar."""

import io
import math
import re
from xml.etree.ElementTree import Element

from albumtool.photos.metadata.dates import parse_stamp
from albumtool.photos.metadata.facts import DateSource, Facts, Stamp, position_of, stars_of, stated
from albumtool.photos.metadata.regions import regions_in

_EXIF, _XMP = "{http://ns.adobe.com/exif/1.0/}", "{http://ns.adobe.com/xap/1.0/}"
_MEDIA = "{http://ns.adobe.com/xmp/1.0/DynamicMedia/}"
_DARKTABLE = "{http://darktable.sf.net/}"
_OTHER_FILES = "{http://ns.adobe.com/xap/1.0/mm/}"  # its history and ingredients describe those
_TAKEN = (_EXIF + "DateTimeOriginal", "{http://ns.adobe.com/photoshop/1.0/}DateCreated")
_DIGITIZED = (_EXIF + "DateTimeDigitized", _XMP + "CreateDate")
_REJECT_FLAGS = {
    "{http://www.digikam.org/ns/1.0/}PickLabel": "1",
    _MEDIA + "pick": "-1",  # Lightroom writes these two
    _MEDIA + "good": "false",
}
# Where photo managers keep captions, keywords, places and people.
_OWNERS_WORDS = re.compile(
    r"\{http://(purl\.org/dc/.*\}(?!format)|ns\.adobe\.com/lightroom/|iptc\.org/|ns\.acdsee\.com/"
    r"|www\.(digikam\.org|metadataworkinggroup\.com)/|ns\.microsoft\.com/photo/|.*\}Label\Z"
    r"|.*\}(Headline|Instructions|City|State|Country|Credit|UserComment)\Z)"
)
_SEARCHABLE = {
    *("{http://purl.org/dc/elements/1.1/}" + name for name in ("title", "description", "subject")),
    *(
        "{http://ns.adobe.com/photoshop/1.0/}" + name
        for name in ("Headline", "City", "State", "Country")
    ),
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}Location",
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject",
    "{http://www.digikam.org/ns/1.0/}TagsList",
}
_ORIENTATION = "{http://ns.adobe.com/tiff/1.0/}Orientation"
_TURNS = {str(turn): turn for turn in range(1, 9)}
_LONGEST_WORDS = 2000
_NUMBER = r"\d{1,3}(?:\.\d+)?"
_COORDINATE = re.compile(rf"([-+]?)({_NUMBER}(?:, ?{_NUMBER}){{0,2}}) ?([NSEW]?)", re.ASCII)


def parse_xmp(packet: bytes, embedded: bool = False) -> Facts:
    """Raises ValueError if the packet is not XML, or declares entities."""
    values = _properties(root := _root(packet))
    sources = dict.fromkeys(_TAKEN, DateSource.XMP if embedded else DateSource.SIDECAR)
    if not _is_made_by_an_editor(values):
        sources |= dict.fromkeys(_DIGITIZED, DateSource.DIGITIZED)
    stamps: dict[DateSource, Stamp | None] = {}
    for name, source in sources.items():
        stamps[source] = stamps.get(source) or parse_stamp(source, values.get(name, ""))
    flags = [values[name].lower() == no for name, no in _REJECT_FLAGS.items() if name in values]
    return Facts(
        stated(*stamps.values()),
        position_of(*(_degrees(values, axis) for axis in ("GPSLatitude", "GPSLongitude"))),
        stars=_stars(values),
        rejected=any(flags) if flags else None,
        regions=regions_in(root, _properties),
        words=_searchable(root),
        turn=_TURNS.get(values.get(_ORIENTATION, ""), 1),
    )


def _searchable(root: Element) -> tuple[str, ...]:
    words: list[str] = []
    for element in root.iter():
        words += (value for name, value in element.attrib.items() if name in _SEARCHABLE)
        words += element.itertext() if element.tag in _SEARCHABLE else ()
    return tuple(filter(None, dict.fromkeys(each.strip()[:_LONGEST_WORDS] for each in words)))


def words_in(packet: bytes) -> set[str]:
    """What the owner wrote there. Raises ValueError as `parse_xmp` does."""
    words = set()
    for element in _root(packet).iter():
        words |= {value for name, value in element.attrib.items() if _OWNERS_WORDS.match(name)}
        if _OWNERS_WORDS.match(element.tag):
            words.update(element.itertext())
    return words


def _root(packet: bytes) -> Element:
    """Reads no further than the root's end: editors leave the tail of a longer packet there."""
    from defusedxml import ElementTree

    if not packet.startswith((b"\xff\xfe", b"\xfe\xff")):
        packet = packet.strip(b"\0 \t\r\n")  # writers pad the packet to edit it in place
    depth = 0
    try:
        for event, element in ElementTree.iterparse(io.BytesIO(packet), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth == 0:
                return element
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(str(error)) from error
    raise ValueError("it is empty")


def _properties(root: Element) -> dict[str, str]:
    values: dict[str, str] = {}
    pending = [root]
    while pending:
        element = pending.pop()
        if element.tag.startswith(_OTHER_FILES):
            continue
        for name, value in (*element.attrib.items(), (element.tag, element.text)):
            if value and not value.isspace():
                values.setdefault(name, value.strip())
        pending.extend(reversed(element))
    return values


def _is_made_by_an_editor(values: dict[str, str]) -> bool:
    """Photoshop gives a file that had no date the time at which it was saved."""
    created, saved = (values.get(_XMP + name) for name in ("CreateDate", "ModifyDate"))
    return (
        created is not None and created == saved and "Adobe" in values.get(_XMP + "CreatorTool", "")
    )


def _stars(values: dict[str, str]) -> int | None:
    try:
        stars = stars_of(float(values.get(_XMP + "Rating", "")))
    except ValueError:
        return None
    # darktable gives every photo one star on import.
    return None if stars == 1 and any(name.startswith(_DARKTABLE) for name in values) else stars


def _degrees(values: dict[str, str], axis: str) -> float:
    """From "48,51.5N", "48,51,30N" or "-48.86". Apple puts the letter in a field of its own."""
    match = _COORDINATE.fullmatch(values.get(_EXIF + axis, "").upper())
    if not match:
        return math.nan
    degrees = sum(float(part) / 60**index for index, part in enumerate(match[2].split(",")))
    side = match[3] or values.get(f"{_EXIF}{axis}Ref", "")[:1].upper()
    return -degrees if match[1] == "-" or side in ("S", "W") else degrees
