"""The stars and hidden photos in a folder's `.picasa.ini`."""

import os
from collections import defaultdict
from pathlib import Path

from albumtool.errors import PhotoError
from albumtool.photos.files import read_file
from albumtool.photos.limits import MAX_SIDECAR_BYTES
from albumtool.photos.metadata.facts import UNREAD, Facts
from albumtool.photos.metadata.surroundings import Finding, Findings, Surroundings
from albumtool.system.spelling import lowered

_NAMES = (".picasa.ini", "Picasa.ini", "picasa.ini", ".Picasa.ini")


def read(around: Surroundings) -> Findings:
    for folder, subjects in around.folders.items():
        for file in filter(os.path.isfile, (os.path.join(folder, name) for name in _NAMES)):
            try:
                sections = _sections(read_file(Path(file), MAX_SIDECAR_BYTES)[0])
            except PhotoError as error:
                around.progress.warn(
                    f"cannot read {file}: {error}. It would say which photos are hidden, so none "
                    "of that folder is picked"
                )
                yield from (Finding(subject, UNREAD) for subject in subjects)
                continue
            hides_all = ("p2category", "hidden folders") in sections["picasa"]
            for subject in subjects:
                said = sections[lowered(subject.path.name)]
                hidden, starred = hides_all or ("hidden", "yes") in said, ("star", "yes") in said
                if hidden or starred:
                    yield Finding(subject, Facts(favourite=starred, hidden=hidden))


def _sections(content: bytes) -> dict[str, set[tuple[str, str]]]:
    """Each one's keys and values, folded. Picasa repeats sections, and leaves stray lines."""
    sections: dict[str, set[tuple[str, str]]] = defaultdict(set)
    name = ""
    for line in map(str.strip, lowered(content.decode("utf-8-sig", "replace")).splitlines()):
        if line.startswith("[") and line.endswith("]"):
            name = line[1:-1]
        else:
            key, _, value = line.partition("=")
            sections[name].add((key.strip(), value.strip()))
    return sections
