"""The page of `clean`. A file is asked for by its number."""

import os
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from starlette.responses import Response
from starlette.routing import Route

from albumtool.album.cleaning.clutter import Item, Kind, Role
from albumtool.album.cleaning.session import Cleaner
from albumtool.output.pages.page import legible, taken_in_words
from albumtool.output.wording import counted, in_bytes
from albumtool.photos.photo import Omission
from albumtool.photos.set_aside import SET_ASIDE
from albumtool.system.paths import total_size
from albumtool.web.page import Json, Page, picture_of

_A_PAGE, _NAMED = 10, 3
_WORDS = {
    Role.SAME_AS_OTHERS: "Stays: the others are the same, byte for byte",
    Role.LARGEST: "Stays: it has the most pixels",
    Role.MOST_COMPLETE: "Stays: it has the date, marks or companions",
    Role.SOURCE: "Stays: it has all that the others have",
    Role.HAS_MORE: "Stays too: it may have something that the first lacks",
    Role.EXACT_COPY: "An exact copy",
    Role.LESSER_COPY: "A copy that adds nothing",
    Role.BEST_RETAKE: "The best, by its sharpness, faces and your stars",
    Role.VALUED_RETAKE: "A retake that you starred or edited, or that has a RAW file",
    Role.RETAKE: "A retake",
}


class CleanPage(Page):
    file = "clean.html"
    promise = "Nothing moves until you say so on the page, and nothing is deleted."

    def load(self, cleaner: Cleaner) -> None:
        self._cleaner = cleaner
        self._items = [*cleaner.group_of]
        self._numbers = {item: number for number, item in enumerate(self._items)}
        self._sizes = {item: total_size(item.shot.files) for item in self._items}
        self._groups = {kind: [g for g in cleaner.groups if g.kind is kind] for kind in Kind}
        self._publish()

    def _routes(self) -> list[Route]:
        return [
            self._route("/groups/{kind}/{start:int}", self._some_groups),
            self._route("/photo/{number:int}/{size}", self._picture),
        ]

    def _some_groups(self, kind: Kind, start: int) -> Json:
        groups = self._groups[kind][start : start + _A_PAGE]
        return {"groups": [[*map(self._described, group.items)] for group in groups]}

    def _described(self, item: Item) -> Json:
        photo, others = item.photo, len(item.shot.files) - 1
        facts = [f"{photo.width} \xd7 {photo.height}", in_bytes(self._sizes[item])]
        facts += [taken_in_words(photo)] if photo.taken else []
        facts += [f"with {counted(others, 'companion')}"] if others else []
        return {
            "id": self._numbers[item],
            "name": legible(self._name(photo.path)),
            "why": item.junk.capitalize() or _WORDS[item.role],
            "facts": " \xb7 ".join(facts),
            "mayGo": item.may_go,
            "isPrivate": photo.is_withheld,
            "isSpared": item.role in (Role.BEST_RETAKE, Role.VALUED_RETAKE),
        }

    def _name(self, path: os.PathLike[str]) -> str:
        return os.path.relpath(path, self._cleaner.found.listing.top)

    def _picture(self, number: int, size: str) -> Response:
        if (photo := self._items[number].photo).is_withheld:
            raise LookupError
        return picture_of(photo, size)

    def _view(self) -> Json:
        ticked, gone = self._cleaner.ticked, self._cleaner.gone
        return {
            "groups": {kind: len(groups) for kind, groups in self._groups.items()},
            "marks": "".join(
                "g" if i.shot in gone else "t" if i in ticked else "-" for i in self._items
            ),
            "ticked": len(ticked),
            "space": in_bytes(sum(map(self._sizes.__getitem__, ticked))),
            "undoable": len(self._cleaner.history),
        }

    def _carry_out(self, request: Mapping[str, Any]) -> str:
        cleaner = self._cleaner
        match request:
            case {"action": "tick", "ids": [*numbers], "ticked": bool(is_ticked)}:
                cleaner.tick(items := [self._items[number] for number in numbers], is_ticked)
                which = (
                    self._name(items[0].photo) if len(items) == 1 else counted(len(items), "photo")
                )
                return f"{'Ticked' if is_ticked else 'Unticked'} {which}."
            case {"action": "untick all"}:
                cleaner.tick([*cleaner.ticked], False)
                return "Unticked everything."
            case {"action": "set aside"}:
                moves, refused = cleaner.set_aside(self)
                done = f"Moved {counted(len(moves), 'file')} to “{SET_ASIDE}”."
                done += " Delete that folder yourself to free the space."
                return (done if moves else "Nothing was moved.") + self._told(refused)
            case {"action": "undo"}:
                moves, stuck = cleaner.undo()
                return (
                    f"Moved {counted(len(moves), 'file')} back." if moves else "Undone."
                ) + self._told(stuck)
        raise ValueError("no such action")

    def _told(self, left: Sequence[Omission]) -> str:
        for each in left:
            self._terminal.warn(f"did not move {each.path}: {each.reason}")
        named = (f" Did not move {self._name(each.path)}: {each.reason}." for each in left[:_NAMED])
        return "".join(
            chain(named, [f" Nor {len(left) - _NAMED:,} more."] if left[_NAMED:] else [])
        )
