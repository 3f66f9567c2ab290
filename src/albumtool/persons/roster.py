"""The people of one album, and which of them the owner knows."""

import base64
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from albumtool.arrays import Floats, Indices, Mask
from albumtool.indexing.face_rows import BOX, VECTOR
from albumtool.persons.known import Known, Spot
from albumtool.persons.linkage import looks
from albumtool.persons.recognition import Clues, described, least_likeness, recognise
from albumtool.persons.tags import face_at
from albumtool.signals.faces import NOBODY, Faces

ID_LENGTH = 6
_WIDTH = VECTOR.stop - VECTOR.start
_LOOKED_UP = 24  # faces of an unnamed person that are fetched, to know them in another album

FacesIn = Callable[[Sequence[str]], Mapping[str, Floats]]  # the rows of any photos, by digest


@dataclass(frozen=True, eq=False)
class Roster:
    """A person's number is their place in `known`, or a higher one if they are not in it."""

    found: Faces
    digests: Sequence[str]  # of the photos
    is_shown: Mask  # of the photos; the faces in the others are nobody's
    groups: Indices
    tags: Mapping[int, str]  # by face
    stored: tuple[Known, ...]
    elsewhere: FacesIn

    @cached_property
    def known(self) -> tuple[Known, ...]:
        """Those stored, and then those that only the photos' tags name."""
        known = [*self.stored]
        for name in dict.fromkeys(self.tags.values()):
            if not any(each.is_called(name) for each in known):
                known.append(Known(name))
        return tuple(known)

    @cached_property
    def faces(self) -> Faces:
        """With their persons."""
        said = [
            self.faces_at(s for each in p.sightings if not each.is_from_tags for s in each.spots)
            for p in self.known
        ]
        is_said = np.zeros(len(self.found), bool)
        is_said[np.concatenate([np.zeros(0, int), *said])] = True
        clues = []
        for person, own in zip(self.known, said, strict=True):
            others = self.faces_at(person.others)
            tagged = [face for face in self.tagged_as(person) if not is_said[face]]
            look = [each.look or self._look_at(each.spots) for each in person.sightings]
            clues.append(
                Clues(
                    np.setdiff1d(np.array([*own, *tagged], int), others),
                    np.array(look, np.float32).reshape(-1, _WIDTH),
                    others,
                    self._vectors_at(person.others),
                )
            )
        return replace(self.found, persons=recognise(self.found, self.groups, clues))

    def person(self, number: int) -> Known:
        return self.known[number] if number < len(self.known) else Known()

    def tagged_as(self, person: Known) -> list[int]:
        names = [name for name in self._faces_by_tag if person.is_called(name)]
        return [face for name in names for face in self._faces_by_tag[name]]

    @cached_property
    def _faces_by_tag(self) -> dict[str, list[int]]:
        faces: dict[str, list[int]] = {}
        for face, name in self.tags.items():
            faces.setdefault(name, []).append(face)
        return faces

    def faces_of(self, *numbers: int) -> Indices:
        return np.flatnonzero(np.isin(self.faces.persons, numbers))

    @cached_property
    def listed(self) -> dict[int, Indices]:
        """The faces of each person who is in two or more photos, the most photographed first."""
        persons, photos = self.faces.persons, self.faces.photos
        order = np.argsort(persons, kind="stable")
        order = order[
            (persons[order] != NOBODY) & (np.bincount(persons + 1)[persons[order] + 1] > 1)
        ]
        each = np.split(order, np.flatnonzero(np.diff(persons[order])) + 1) if len(order) else []
        counted = sorted((-len({*photos[own].tolist()}), own[0], at) for at, own in enumerate(each))
        return {int(persons[first]): each[at] for count, first, at in counted if count < -1}

    @cached_property
    def ids(self) -> dict[int, str]:
        """Each listed person's: that of their earliest face, so that later photos keep it."""
        owners: dict[str, int] = {}
        for number, faces in self.listed.items():
            owners[next(id for id in map(self.id_of, faces) if id not in owners)] = number
        return {number: id for id, number in owners.items()}

    def id_of(self, face: int) -> str:
        photo = self.found.photos[face]
        key = f"{self.digests[photo]} {face - self.found.starts[photo]}".encode()
        return base64.b32encode(hashlib.sha256(key).digest()[:5]).decode().lower()[:ID_LENGTH]

    def called(self, who: str) -> int | None:
        """By name or id. An id still holds after earlier photos were added, or a join."""
        named = (number for number, each in enumerate(self.known) if each.is_called(who))
        if (number := next(named, None)) is not None or len(id := who.strip().lower()) != ID_LENGTH:
            return number
        listed = (number for number, own in self.ids.items() if own == id)
        faces = np.flatnonzero(self.faces.persons != NOBODY).tolist()
        any_face = (int(self.faces.persons[face]) for face in faces if self.id_of(face) == id)
        return next((number for each in (listed, any_face) for number in each), None)

    def likeness_to(self, look: Floats) -> tuple[Indices, Floats, Mask]:
        """Every person here, the most alike first; how alike; and whether that is enough."""
        numbers, _, looks_of, sizes = self._described
        likeness = looks_of @ look
        order = np.argsort(-likeness, kind="stable")
        return numbers[order], likeness[order], (likeness >= least_likeness(sizes))[order]

    @cached_property
    def _described(self) -> tuple[Indices, Indices, Floats, Indices]:
        return described(self.faces, self.faces.persons)

    def look_of(self, faces: Indices) -> Floats:
        return _look(self.found.vectors(faces[self.found.has_vector[faces]]))

    def spot_of(self, face: int) -> Spot:
        left, top, width, height = self.found.rows[face, BOX].tolist()
        x, y = round(left + width / 2, 3), round(top + height / 2, 3)
        return Spot(self.digests[self.found.photos[face]], x, y)

    def faces_at(self, spots: Iterable[Spot]) -> Indices:
        faces = []
        for digest, x, y in spots:
            if (photo := self._photo_of.get(digest)) is not None and self.is_shown[photo]:
                own = self.found.within(photo)
                if (face := face_at(self.found.rows[own], x, y)) is not None:
                    faces.append(own.start + face)
        return np.array(faces, int)

    @cached_property
    def _photo_of(self) -> dict[str, int]:
        return {digest: photo for photo, digest in enumerate(self.digests)}

    def _vectors_at(self, spots: Sequence[Spot]) -> Floats:
        absent = [spot for spot in spots if spot.digest not in self._photo_of]
        rows = self.elsewhere([spot.digest for spot in absent]) if absent else {}
        found = ((rows[d], face_at(rows[d], x, y)) for d, x, y in absent if d in rows)
        others = [each[face, VECTOR] for each, face in found if face is not None]
        return np.vstack([self.found.vectors(self.faces_at(spots)), *others]).astype(np.float32)

    def _look_at(self, spots: Sequence[Spot]) -> Floats:
        return _look(self._vectors_at(spots[:: len(spots) // _LOOKED_UP + 1]))


def _look(vectors: Floats) -> Floats:
    return looks(vectors.sum(axis=0), np.array(len(vectors)))
