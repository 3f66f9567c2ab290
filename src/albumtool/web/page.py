"""What every served page has: progress until it is loaded, then a state, and changes to that.

A photo is asked for by its id, and never by a path.
"""

import asyncio
import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PIL import Image
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from albumtool.errors import AlbumtoolError, PhotoError, UsageError
from albumtool.output.pages.page import legible
from albumtool.output.pages.thumbnails import encoded, reduced
from albumtool.photos.photo import Photo
from albumtool.progress import Progress

Json = dict[str, Any]

_STATIC = Path(__file__).with_name("static")
# Stated here, as Windows' registry may call a script plain text, and the browser then refuses it.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_SIDES = {"small": 480, "large": 1600, "full": 8192}
_POLLS, _POLL_SECONDS = 200, 0.05


class Page(Progress, ABC):
    file: str  # in static/
    promise = "Your choices are stored as you make them."

    def __init__(self, terminal: Progress) -> None:
        self._terminal = terminal
        self._lock = threading.Lock()
        self._revision = 0  # until it is loaded
        self._warnings: list[str] = []
        self._state: Json = {"stamp": "start", "task": "Reading the album", "done": 0, "total": 0}
        self._ending: Json | None = None

    @abstractmethod
    def _routes(self) -> list[Route]:
        """Its own, which answer only once it is loaded."""

    @abstractmethod
    def _view(self) -> Json: ...

    @abstractmethod
    def _carry_out(self, request: Mapping[str, Any]) -> str:
        """Says what it did. Raises ValueError for a request that the page would not make."""

    def advance(self, task: str, done: int, total: int) -> None:
        self._terminal.advance(task, done, total)
        if not self._revision:
            self._state = {"stamp": f"{task} {done}", "task": task, "done": done, "total": total}

    def note(self, message: str) -> None:
        self._terminal.note(message)

    def warn(self, message: str) -> None:
        self._terminal.warn(message)
        self._warnings.append(message)

    def end(self, error: str = "") -> None:
        self._ending = self._ending or {"ended": True, "error": legible(error)}

    def application(self) -> Starlette:
        routes = [
            Route("/", self._static),
            Route("/state", self._news),
            self._route("/change", self._act, "POST"),
            *self._routes(),
            Route("/{name}", self._static),
        ]
        return Starlette(routes=routes)

    def _route(
        self, path: str, answer: Callable[..., Json | Response], method: str = "GET"
    ) -> Route:
        """`answer` is given the path's parameters, and first the body of a POST."""

        async def endpoint(request: Request) -> Response:
            if not self._revision:
                raise HTTPException(503, "The album is still being read.")
            body = [await request.body()] if method == "POST" else []
            try:
                result = await run_in_threadpool(answer, *body, **request.path_params)
            except AlbumtoolError as error:  # an answer for the user, and no failure of the request
                result = {"error": legible(str(error))}
            except LookupError:
                raise HTTPException(404) from None
            return result if isinstance(result, Response) else JSONResponse(result)

        return Route(path, endpoint, methods=[method])

    def _publish(self) -> None:
        view, revision = self._view(), self._revision + 1
        self._state, self._revision = (
            {"stamp": str(revision), "revision": revision, **view},
            revision,
        )

    def _act(self, body: bytes) -> Json:
        """The state after the request, with a message. One from an outdated tab changes nothing."""
        with self._lock:
            self._warnings.clear()
            try:
                request = json.loads(body)
                if request["revision"] != self._revision:
                    raise UsageError("this was changed in another tab; look and try again")
                message = self._carry_out(request)
            except AlbumtoolError as error:
                return self._state | {"error": legible(str(error))}
            except (ValueError, LookupError, TypeError):
                raise HTTPException(400) from None
            self._publish()
            return self._state | {"message": legible(" ".join([message, *self._warnings]))}

    async def _news(self, request: Request) -> Response:
        """Waits for some, so that each tab learns at once of a change, and of the end."""
        for _ in range(_POLLS):
            if self._ending or self._state["stamp"] != request.query_params.get("after"):
                break
            await asyncio.sleep(_POLL_SECONDS)
        return JSONResponse(self._ending or self._state)

    def _static(self, request: Request) -> Response:
        files = {file.name: file for file in _STATIC.iterdir()}
        if not (file := files.get(request.path_params.get("name", self.file))):
            raise HTTPException(404)
        return Response(file.read_bytes(), media_type=_TYPES[file.suffix])


def picture_of(photo: Photo, size: str) -> Response:
    side = _SIDES[size]
    return as_jpeg(lambda: reduced(photo, side))


def as_jpeg(make: Callable[[], Image.Image]) -> Response:
    try:
        return Response(encoded(make(), 88), media_type="image/jpeg")
    except (PhotoError, AlbumtoolError):
        raise HTTPException(410) from None
