"""What the page's requests share: the review once it is loaded, and the progress until then."""

import threading
from collections.abc import Mapping
from typing import Any

from albumtool.album.review.session import Review
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.output.pages.page import legible, taken_in_words
from albumtool.output.wording import counted, date_span
from albumtool.photos.photo import Photo
from albumtool.progress import Progress

Json = dict[str, Any]


class ReviewState(Progress):
    def __init__(self, terminal: Progress) -> None:
        self._terminal = terminal
        self._lock = threading.Lock()
        self._revision = 0
        self._warnings: list[str] = []
        self._dates = ""
        self.review: Review | None = None
        self.state: Json = {"stamp": "start", "task": "Reading the album", "done": 0, "total": 0}
        self.ending: Json | None = None

    def advance(self, task: str, done: int, total: int) -> None:
        self._terminal.advance(task, done, total)
        if self.review is None:
            self.state = {"stamp": f"{task} {done}", "task": task, "done": done, "total": total}

    def note(self, message: str) -> None:
        self._terminal.note(message)

    def warn(self, message: str) -> None:
        self._terminal.warn(message)
        self._warnings.append(message)

    def load(self, review: Review) -> None:
        review.load()
        self._dates = date_span(review.offers.photos.values())
        self.review = review
        self._publish(review)

    def end(self, error: str = "") -> None:
        self.ending = self.ending or {"ended": True, "error": legible(error)}

    def act(self, review: Review, request: Mapping[str, Any]) -> Json:
        """The state after the request, with a message. One from an outdated tab changes nothing."""
        with self._lock:
            self._warnings.clear()
            try:
                if request["revision"] != self._revision:
                    raise UsageError("the picks were changed in another tab; look and try again")
                message = self._carry_out(review, request)
            except AlbumtoolError as error:
                return self.state | {"error": legible(str(error))}
            self._publish(review)
            return self.state | {"message": legible(" ".join([message, *self._warnings]))}

    def shared(self, review: Review) -> bytes:
        with self._lock:
            return review.shared()

    def _carry_out(self, review: Review, request: Mapping[str, Any]) -> str:
        match request:
            case {"action": "swap", "id": str(digest), "for": str(other)}:
                review.swap(digest, other)
            case {"action": "add", "id": str(digest)}:
                review.add(digest)
            case {"action": "remove", "id": str(digest)}:
                review.remove(digest)
            case {"action": "pin", "id": str(digest), "pinned": bool(pinned)}:
                review.pin(digest, pinned)
            case {"action": "resize", "k": int(k)}:
                review.resize(k)
                if (count := len(review.picks)) != k:
                    return "There are no more to suggest." if count < k else "Pinned picks stay."
            case {"action": "title", "title": str(title)}:
                review.retitle(title)
            case {"action": "undo"}:
                review.undo()
            case {"action": "save"}:
                review.save(self)
                return f"Saved {counted(len(review.picks), 'photo')} in {review.settings.out}."
            case _:
                raise ValueError("no such action")
        return ""

    def _publish(self, review: Review) -> None:
        self._revision += 1
        picks, photos = review.picks, review.offers.photos
        self.state = {
            "stamp": str(self._revision),
            "revision": self._revision,
            "title": legible(review.title),
            "dates": self._dates,
            "count": len(photos),
            "absent": [legible(p.path) for p in review.choices.picks if p.digest not in photos],
            "removed": [each.digest for each in review.choices.removed],
            "canUndo": bool(review.history),
            "picks": [
                described(review, photos[pick.digest])
                | {"reasons": [*map(legible, pick.reasons)], "pinned": pick.pinned}
                for pick in picks
            ],
        }


def described(review: Review, photo: Photo) -> Json:
    return {
        "id": photo.digest,
        "name": legible(review.offers.name_of(photo.path)),
        "taken": taken_in_words(photo) if photo.taken else "",
    }
