"""The album and post files of Facebook and Instagram, whose pictures have lost their EXIF."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from albumtool.photos.metadata.dates import from_unix, parse_stamp
from albumtool.photos.metadata.facts import DateSource, Facts, position_of, stated
from albumtool.photos.metadata.records import number_at, read_record
from albumtool.photos.metadata.surroundings import Finding, Findings, Surroundings

_SECTIONS = ("posts", "photos_and_videos", "photos")
_INSTAGRAM = ("content", "your_instagram_activity/content", "your_instagram_activity/media")
_RECORD = re.compile(r"(?:\d+|your_.*|.*(?:photos|videos|posts|stories|reels).*)\.json")
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)")  # as Instagram dates a video


def read(around: Surroundings) -> Findings:
    sections = {
        outer: None
        for folder in around.folders
        for outer in folder.parents[:2]
        if outer.name in _SECTIONS and (outer.name != "photos" or "album" in around.names_in(outer))
    }
    exports = {o.parent: None for f in around.folders for o in f.parents[:2] if o.name == "media"}
    said: dict[tuple[str, ...], Facts] = {}
    for folder in (
        *(each for section in sections for each in (section, section / "album")),
        *(export / inner for export in exports for inner in _INSTAGRAM),
    ):
        for name in filter(_RECORD.fullmatch, around.names_in(folder)):
            said |= parse_facebook(read_record(folder / name, around.progress))
    for folder, subjects in around.folders.items() if said else ():
        for subject in subjects:
            if facts := said.get((folder.name, subject.path.name)):
                yield Finding(subject, facts)


def parse_facebook(record: Any) -> dict[tuple[str, ...], Facts]:
    """By each picture's folder and name. `creation_timestamp` is the upload, and is not used."""
    said = {}
    for media in _objects_in(record):
        if isinstance(uri := media.get("uri"), str):
            tags = {
                k: v for each in _objects_in(media.get("media_metadata")) for k, v in each.items()
            }
            stamp = from_unix(DateSource.FACEBOOK, number_at(tags, "taken_timestamp"))
            spelled = _COMPACT.sub(r"\1-\2-\3 \4:\5:", str(tags.get("date_time_original")))
            stamp = stamp or parse_stamp(DateSource.INSTAGRAM, spelled)
            position = position_of(number_at(tags, "latitude"), number_at(tags, "longitude"))
            if stamp or position:
                said[Path(uri).parts[-2:]] = Facts(stated(stamp), position)
    return said


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    """At any depth, as the layout changes from year to year."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
