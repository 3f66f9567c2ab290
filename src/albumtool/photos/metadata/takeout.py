"""Google Takeout's JSON sidecars: what they say, and which photo each is named after."""

import re

from albumtool.photos import names
from albumtool.photos.metadata.dates import from_unix
from albumtool.photos.metadata.facts import DateSource, Facts, position_of, stated
from albumtool.photos.metadata.records import number_at, parse_json
from albumtool.system.spelling import lowered

CLIPPED_LENGTH = 46  # of a sidecar's name, before its "(1)" and ".json"
_SUPPLEMENT = "supplemental-metadata"
_COUNTER = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)

Key = tuple[str, str]  # the photo's name, perhaps clipped, and its "(1)" or nothing


def parse_takeout(content: bytes) -> tuple[Facts, str]:
    """The facts, and the name that the photo was uploaded with. Raises ValueError if not JSON."""
    record = parse_json(content)
    if not isinstance(record, dict):
        return Facts(), ""
    positions = (
        position_of(number_at(record, place, "latitude"), number_at(record, place, "longitude"))
        for place in ("geoData", "geoDataExif")
    )
    facts = Facts(
        stated(from_unix(DateSource.TAKEOUT, number_at(record, "photoTakenTime", "timestamp"))),
        position=next(filter(None, positions), None),
        favourite=record.get("favorited") is True,
        archived=record.get("archived") is True,
        trashed=record.get("trashed") is True,
        hidden=record.get("inLockedFolder") is True,
        words=(caption,)
        if isinstance(caption := record.get("description"), str) and caption
        else (),
    )
    return facts, str(record.get("title", ""))


def sidecar_key(stem: str) -> Key:
    """("x.jpg", "(1)") for x.jpg(1).json, x.jpg.supplemental-metadata(1).json and clipped forms."""
    name, counter = split_counter(lowered(stem))
    head, dot, tail = name.rpartition(".")
    return head if dot and _SUPPLEMENT.startswith(tail) else name, counter


def photo_keys(name: names.Name) -> set[Key]:
    """The keys of the sidecars that could be this file's. An edit goes by its original's."""
    keys = set()
    for stem in {lowered(name.stem), name.shot}:
        bare, counter = split_counter(stem)
        keys.add((bare, counter))  # some exports drop the photo's suffix
        for whole, number in ((stem + name.suffix, ""), (bare + name.suffix, counter)):
            keys.add((whole, number))
            if len(whole) > CLIPPED_LENGTH:
                keys.add((whole[:CLIPPED_LENGTH].removesuffix("."), number))
    return keys


def split_counter(stem: str) -> tuple[str, str]:
    match = _COUNTER.fullmatch(stem) if stem.endswith(")") else None
    return (match[1], match[2] or "") if match else (stem, "")
