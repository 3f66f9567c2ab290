"""`photo_ID.json` of Flickr's export, which lies in another folder than its picture."""

import re
from typing import Any

from albumtool.photos.metadata.dates import parse_stamp
from albumtool.photos.metadata.facts import DateSource, Facts, position_of, stated
from albumtool.photos.metadata.records import number_at, read_record
from albumtool.photos.metadata.surroundings import Finding, Findings, Surroundings

_RECORD = re.compile(r"photo_(\d{6,})\.json")
_ID = re.compile(r"(?<!\d)\d{6,}(?!\d)")
_PICTURES, _RECORDS = re.compile(r"data-download-\d+"), re.compile(r"\w+_part\d+")


def read(around: Surroundings) -> Findings:
    beside = (
        root.parent / name / file
        for root in around.roots
        if _PICTURES.fullmatch(root.name)
        for name in around.names_in(root.parent)
        if _RECORDS.fullmatch(name)
        for file in around.names_in(root.parent / name)
    )
    files = [*beside, *around.records]
    records = {match[1]: file for file in files if (match := _RECORD.fullmatch(file.name))}
    listed = set(around.records) if records else ()
    for subjects in around.folders.values() if records else ():
        for subject in subjects:
            # title_ID_o.jpg, or ID_secret_o.jpg for a photo without a title
            known = [number for number in _ID.findall(subject.name.stem) if number in records]
            if known:
                file = records[known[-1]]
                facts = parse_flickr(read_record(file, around.progress))
                yield Finding(subject, facts, file if file in listed else None)


def describes(record: str, picture: str) -> bool:
    match = _RECORD.fullmatch(record)
    return match is not None and match[1] in _ID.findall(picture)


def parse_flickr(record: Any) -> Facts:
    if not isinstance(record, dict):
        return Facts()
    taken, place = record.get("date_taken"), record.get("geo")
    is_known = isinstance(taken, str) and taken != record.get("date_imported")
    place = place[0] if isinstance(place, list) and place else place
    degrees = [number_at(place, axis) for axis in ("latitude", "longitude")]
    in_millionths = all(value.is_integer() for value in degrees) and max(map(abs, degrees)) > 180
    return Facts(
        stated(parse_stamp(DateSource.FLICKR, str(taken)) if is_known else None),
        position_of(*(value / 1e6 if in_millionths else value for value in degrees)),
    )
