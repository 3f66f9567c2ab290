"""The names that photo managers gave to faces, in XMP.

digiKam, Lightroom and Picasa write the Metadata Working Group's regions, which state a centre.
Windows Photo Gallery writes Microsoft's, which state a corner.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from albumtool.photos.metadata.facts import Region

_MWG = "{http://www.metadataworkinggroup.com/schemas/regions/}"
_AREA = "{http://ns.adobe.com/xmp/sType/Area#}"
_MICROSOFT = "{http://ns.microsoft.com/photo/1.2/t/Region#}"
_LISTS = (_MWG + "RegionList", "{http://ns.microsoft.com/photo/1.2/t/RegionInfo#}Regions")
_MOST = 200

Properties = Callable[[Element], dict[str, str]]


def regions_in(root: Element, properties: Properties) -> tuple[Region, ...]:
    """digiKam writes both kinds, so the first that names anyone counts."""
    for name in _LISTS:
        items = [item for listed in root.iter(name) for bag in listed for item in bag]
        if regions := tuple(each for item in items[:_MOST] for each in _named(properties(item))):
            return regions
    return ()


def _named(values: dict[str, str]) -> Iterator[Region]:
    name = values.get(_MWG + "Name") or values.get(_MICROSOFT + "PersonDisplayName")
    if not name or values.get(_MWG + "Type", "Face").lower() != "face":
        return
    with suppress(KeyError, ValueError):
        if corner := values.get(_MICROSOFT + "Rectangle"):
            left, top, width, height = map(float, corner.split(","))
            x, y = left + width / 2, top + height / 2
        else:
            x, y, width, height = (float(values[_AREA + side]) for side in "xywh")
        if all(0 <= share <= 1 for share in (x, y, width, height)):
            yield Region(name, x, y, width, height)
