"""The page of `review`."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

from starlette.responses import Response
from starlette.routing import Route

from albumtool.album.review.session import Review
from albumtool.output.pages.page import legible, taken_in_words
from albumtool.output.wording import counted, date_span
from albumtool.photos.photo import Photo
from albumtool.web.page import Json, Page, picture_of

_A_PAGE = 200


class ReviewPage(Page):
    file = "review.html"

    def load(self, review: Review) -> None:
        review.load()
        self._review, self._offers = review, review.offers
        self._dates = date_span(review.offers.photos.values())
        self._publish()

    def _routes(self) -> list[Route]:
        return [
            self._route("/photos/{start:int}", self._photos),
            self._route("/search", self._search, "POST"),
            self._route("/photo/{id}/alternatives", self._alternatives),
            self._route(
                "/photo/{id}/{size}", lambda id, size: picture_of(self._offers.photos[id], size)
            ),
            self._route("/slideshow", lambda: self._download(self._review.shared, "text/html")),
            self._route("/book", lambda: self._download(self._review.book, "application/pdf")),
        ]

    def _photos(self, start: int) -> Json:
        start = min(start, len(photos := self._offers.photos))
        some = itertools.islice(photos.values(), start, start + _A_PAGE)
        return {"photos": [*map(self._described, some)]}

    def _search(self, words: bytes) -> Json:
        photos = self._offers.matching(words.decode(errors="replace"))
        return {"photos": [*map(self._described, photos)]}

    def _alternatives(self, id: str) -> Json:
        picked = [pick.digest for pick in self._review.picks]
        offered = self._offers.alternatives(self._offers.photos[id].digest, picked)
        return {"photos": [self._described(p) | {"sameMoment": is_near} for p, is_near in offered]}

    def _download(self, make: Callable[[], bytes], kind: str) -> Response:
        with self._lock:
            return Response(make(), media_type=kind, headers={"Content-Disposition": "attachment"})

    def _carry_out(self, request: Mapping[str, Any]) -> str:
        review = self._review
        match request:
            case {"action": "swap", "id": str(digest), "for": str(other)}:
                review.swap(digest, other)
                return f"Swapped {self._name(digest)} for {self._name(other)}."
            case {"action": "add", "id": str(digest)}:
                review.add(digest)
                return f"Added {self._name(digest)}."
            case {"action": "remove", "id": str(digest)}:
                review.remove(digest)
                return f"Removed {self._name(digest)}."
            case {"action": "pin", "id": str(digest), "pinned": bool(pinned)}:
                review.pin(digest, pinned)
                return f"{'Pinned' if pinned else 'Unpinned'} {self._name(digest)}."
            case {"action": "resize", "k": int(k)}:
                return self._resize(k)
            case {"action": "title", "title": str(title)}:
                review.retitle(title)
                return f"The title is now “{review.title}”."
            case {"action": "undo"}:
                review.undo()
                return "Undone."
            case {"action": "save"}:
                review.save(self)
                return f"Saved {counted(len(review.picks), 'photo')} in {review.settings.out}."
        raise ValueError("no such action")

    def _resize(self, k: int) -> str:
        before = {pick.digest for pick in self._review.picks}
        self._review.resize(k)
        after = {pick.digest for pick in self._review.picks}
        changed, said = before ^ after, []
        if changed:
            which = self._name(*changed) if len(changed) == 1 else counted(len(changed), "photo")
            said.append(f"{'Added' if after > before else 'Removed'} {which}.")
        if len(after) != k:
            said.append("There are no more to suggest." if len(after) < k else "Pinned picks stay.")
        return " ".join(said)

    def _view(self) -> Json:
        review, photos = self._review, self._offers.photos
        return {
            "title": legible(review.title),
            "dates": self._dates,
            "count": len(photos),
            "absent": [legible(p.path) for p in review.choices.picks if p.digest not in photos],
            "removed": [each.digest for each in review.choices.removed],
            "isSaved": review.is_saved,
            "folder": self._folder_in_words(),
            "undoable": len(review.history),
            "picks": [
                self._described(photos[pick.digest])
                | {
                    "reasons": [
                        *map(legible, (*pick.reasons, *self._offers.who_is_in(pick.digest)))
                    ],
                    "pinned": pick.pinned,
                }
                for pick in review.picks
            ],
        }

    def _folder_in_words(self) -> str:
        if (out := self._review.settings.out) is None:
            return ""
        return legible(f"Saved in {out}" if self._review.is_saved else f"{out} is out of date")

    def _described(self, photo: Photo) -> Json:
        taken = taken_in_words(photo) if photo.taken else ""
        return {"id": photo.digest, "name": legible(self._name(photo.digest)), "taken": taken}

    def _name(self, digest: str) -> str:
        return self._offers.name_of(self._offers.photos[digest].path)
