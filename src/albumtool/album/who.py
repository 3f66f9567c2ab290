"""Who is in an album's photos, and `--person` and `--without`."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from albumtool.album.album import Album
from albumtool.arrays import Floats, Indices, Mask, Ragged
from albumtool.errors import UsageError
from albumtool.indexing.cache import Cache
from albumtool.indexing.face_rows import ROW_WIDTH
from albumtool.indexing.kinds import FACE_GROUPS, FACES
from albumtool.persons.grouping import GROUPING_VERSION, group_faces
from albumtool.persons.known import Known, read_known
from albumtool.persons.roster import Roster
from albumtool.persons.tags import tagged
from albumtool.photos.columns import column
from albumtool.photos.describing import regions_of
from albumtool.signals.faces import Faces

FacesOfFile = Callable[[Path], tuple[str, Faces]]


def roster_of(album: Album, cache: Cache) -> Roster:
    faces, tags = _with_tags(album)
    digests = column(album.photos, "digest")

    def elsewhere(others: Sequence[str]) -> dict[str, Floats]:
        with Cache(cache.is_enabled) as again:  # a page outlives the run's own
            stored = again.get(FACES, others)
        return {d: np.frombuffer(v, np.float16).reshape(-1, ROW_WIDTH) for d, v in stored.items()}

    groups = _groups(album, faces, cache)
    return Roster(faces, digests, album.is_shown, groups, tags, read_known(), elsewhere)


def peopled(album: Album, roster: Roster) -> Album:
    known = [Known(each.name, each.hidden) for each in roster.known]  # small, to send with events
    return replace(album, faces=roster.faces, known=known)


def _with_tags(album: Album) -> tuple[Faces, dict[int, str]]:
    changed = {}
    for digest in album.catalog.with_regions:
        if (row := album.row_of.get(digest)) is not None and album.is_shown[row]:
            shots, own = album.catalog.shots[digest], album.faces.rows[album.faces.within(row)]
            changed[row] = tagged(own, regions_of(shots), shots[0].main.header.turn)
    changed = dict(sorted(changed.items()))
    if not changed:
        return album.faces, {}
    each = Ragged(album.faces.rows, album.faces.starts)
    faces = Faces.of([changed[row][0] if row in changed else own for row, own in enumerate(each)])
    names = ((row, face, name) for row, (_, own) in changed.items() for face, name in own.items())
    return faces, {int(faces.starts[row]) + face: name for row, face, name in names}


def _groups(album: Album, faces: Faces, cache: Cache) -> Indices:
    """The cache keeps a folder's last grouping for each way in which commands read it."""
    inputs = hashlib.sha256(f"{GROUPING_VERSION} {FACES}".encode())
    inputs.update("".join(column(album.photos, "digest")).encode())
    for array in (album.seconds, album.is_shown, faces.starts):
        inputs.update(array.tobytes())
    catalog = album.catalog
    way = album.top, bool(catalog.filtered_out), bool(catalog.resaves or catalog.videos)
    key, folder = inputs.digest(), hashlib.sha256(ascii(way).encode()).hexdigest()
    if (stored := cache.get(FACE_GROUPS, [folder]).get(folder, b"")).startswith(key):
        return np.frombuffer(stored, np.int32, offset=len(key))
    groups = group_faces(faces, album.embeddings, album.seconds, album.is_shown).astype(np.int32)
    if len(groups):
        cache.put(FACE_GROUPS, folder, key + groups.tobytes())
    return groups


def showing(roster: Roster, who: str, album: str, faces_of_file: FacesOfFile) -> Mask:
    """The photos of a person, who is given by name, by id or as a photo."""
    if os.path.isfile(who) and not any(each.is_called(who) for each in roster.known):
        numbers = _in_photo(roster, Path(who), faces_of_file)
    else:
        numbers = [number_of(roster, who, album)]
    return roster.faces.per_photo(np.isin(roster.faces.persons, numbers)) > 0


def number_of(roster: Roster, who: str, album: str) -> int:
    if (number := roster.called(who)) is None:
        raise UsageError(
            f"nobody has the name or id {who!r}; `albumtool people` lists those of {album}"
        )
    return number


def _in_photo(roster: Roster, path: Path, faces_of_file: FacesOfFile) -> list[int]:
    digest, faces = faces_of_file(path)
    if len(main := np.flatnonzero(faces.is_main & faces.has_vector)) != 1:
        seen = f"{len(main)} faces" if len(main) else "no face that is large enough to know"
        raise UsageError(f"{path} shows {seen}; give a photo of one person, a name or an id")
    if digest in roster.digests and roster.is_shown[photo := roster.digests.index(digest)]:
        return [int(roster.faces.persons[roster.faces.starts[photo] + main[0]])]
    numbers, _, is_enough = roster.likeness_to(faces.vectors(main)[0])
    return numbers[is_enough][:1].tolist()
