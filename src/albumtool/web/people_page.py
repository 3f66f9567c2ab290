"""The page of `people --review`. A person and a face are asked for by the number of a face."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image
from starlette.responses import Response
from starlette.routing import Route

from albumtool.album.people_of import AlbumPeople
from albumtool.arrays import Indices
from albumtool.indexing.face_rows import BOX, PIXELS, SCORE
from albumtool.output.pages.page import legible
from albumtool.output.pages.thumbnails import paths_within, reduced
from albumtool.output.wording import counted
from albumtool.persons import corrections
from albumtool.persons.roster import Roster
from albumtool.photos.decode import turned
from albumtool.photos.photo import Photo
from albumtool.signals.faces import NOBODY
from albumtool.web.page import Json, Page, as_jpeg, picture_of

_SIDE, _AROUND = 200, 1.7  # of a face's picture, in pixels and in widths of the face
_SUGGESTIONS, _WORTH_ASKING = 8, 0.27


class PeoplePage(Page):
    file = "people.html"

    def load(self, people: AlbumPeople) -> None:
        self._people = people
        self._names = paths_within(people.album.name, people.album.photos)
        faces = people.roster.found
        clarity = faces.column(SCORE) * faces.column(PIXELS).clip(1, 120) ** 0.25
        self._clarity = clarity * (1 - faces.turned / 2)
        self._publish()

    def _routes(self) -> list[Route]:
        return [
            self._route("/person/{face:int}", self._person),
            self._route("/photo/{face:int}/face", self._face),
            self._route(
                "/photo/{face:int}/{size}", lambda face, size: picture_of(self._photo(face), size)
            ),
        ]

    def _view(self) -> Json:
        roster = self._people.roster
        people = [self._described(roster, number, faces) for number, faces in roster.listed.items()]
        return {
            "people": sorted(people, key=lambda each: each["hidden"]),
            "names": sorted(legible(each.name) for each in roster.known if each.name),
            "undoable": len(self._people.history),
        }

    def _described(self, roster: Roster, number: int, faces: Indices) -> Json:
        person = roster.person(number)
        return {
            "id": int(faces[self._clarity[faces].argmax()]),
            "key": roster.ids.get(number, ""),
            "name": legible(person.name or ""),
            "hidden": person.hidden,
            "photos": len({*roster.faces.photos[faces].tolist()}),
        }

    def _person(self, face: int) -> Json:
        """Their faces, the least sure first, and who else may be them."""
        roster = self._people.roster
        faces = roster.faces_of(number := _number(roster, face))
        look, person = roster.look_of(faces), roster.person(number)
        faces = faces[np.argsort(roster.faces.vectors(faces) @ look, kind="stable")]
        # Nobody is in one photo twice, and a face that was taken out is not offered again.
        beside = np.isin(roster.faces.photos, roster.faces.photos[faces])
        barred = {
            *roster.faces.persons[beside],
            *roster.faces.persons[roster.faces_at(person.others)],
        }
        numbers, likeness, _ = roster.likeness_to(look)
        alike = [n for n in numbers[likeness >= _WORTH_ASKING].tolist() if n not in barred]
        return {
            "faces": [
                {"id": f, "name": legible(self._names[self._photo(f).path])} for f in faces.tolist()
            ],
            "similar": [
                self._described(roster, n, roster.faces_of(n)) for n in alike[:_SUGGESTIONS]
            ],
        }

    def _photo(self, face: int) -> Photo:
        roster = self._people.roster
        if not roster.is_shown[row := roster.found.photos[face]]:
            raise LookupError
        return self._people.album.photos[row]

    def _face(self, face: int) -> Response:
        photo = self._photo(face)
        left, top, width, height = self._people.roster.found.rows[face, BOX].tolist()

        def cropped() -> Image.Image:
            stored = replace(photo, turn=1)  # as its faces were found
            image = reduced(stored, int(np.clip(_SIDE / (_AROUND * width + 1e-3), 500, 2000)))
            x, y = (left + width / 2) * image.width, (top + height / 2) * image.height
            reach = max(_AROUND * width * image.width / 2, 4)
            around = round(x - reach), round(y - reach), round(x + reach), round(y + reach)
            crop = image.crop(around).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
            return turned(crop, photo.turn)

        return as_jpeg(cropped)

    def _carry_out(self, request: Mapping[str, Any]) -> str:
        change = self._people.change
        match request:
            case {"action": "name", "id": int(face), "name": str(name)}:
                is_join = any(each.is_called(name) for each in self._people.roster.known)
                change(lambda r: corrections.named(r, _number(r, face), name))
                return f"{'Joined with' if is_join else 'Named'} {name.strip()}."
            case {"action": "join", "id": int(face), "with": int(other)}:
                change(lambda r: corrections.joined(r, _number(r, face), _number(r, other)))
                return "Joined the two."
            case {"action": "hide", "id": int(face), "hidden": bool(hidden)}:
                change(lambda r: corrections.hidden(r, _number(r, face), hidden))
                return "Hidden: no longer listed, nor a main person." if hidden else "Shown again."
            case {"action": "take out", "id": int(face), "faces": [*wrong]}:
                change(
                    lambda r: corrections.without_faces(r, _number(r, face), np.array(wrong, int))
                )
                return f"Took out {counted(len(wrong), 'face')}."
            case {"action": "undo"}:
                self._people.undo()
                return "Undone."
        raise ValueError("no such action")


def _number(roster: Roster, face: int) -> int:
    if (number := int(roster.faces.persons[face])) == NOBODY:
        raise LookupError
    return number
