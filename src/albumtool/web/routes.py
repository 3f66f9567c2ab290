"""The page's requests. A photo is asked for by its id, and never by a path."""

import asyncio
import itertools
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from albumtool.album.review.session import Review
from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.output.pages.page import legible
from albumtool.output.pages.thumbnails import encoded, reduced
from albumtool.photos.photo import Photo
from albumtool.web.review_state import ReviewState, described

_SIDES = {"small": 480, "large": 1600, "full": 8192}
_A_PAGE = 200
_POLLS, _POLL_SECONDS = 200, 0.05


def application(state: ReviewState) -> Starlette:
    app = Starlette(
        routes=[
            Route("/state", _state),
            Route("/change", _change, methods=["POST"]),
            Route("/photos/{start:int}", _photos),
            Route("/search", _search, methods=["POST"]),
            Route("/photo/{id}/alternatives", _alternatives),
            Route("/photo/{id}/{size}", _picture),
            Route("/slideshow", _slideshow),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ],
        exception_handlers={AlbumtoolError: _explained},
    )
    app.state.review_state = state
    return app


async def _state(request: Request) -> Response:
    """Waits for news, so that each tab learns at once of a change, and of the end."""
    state: ReviewState = request.app.state.review_state
    for _ in range(_POLLS):
        if state.ending or state.state["stamp"] != request.query_params.get("after"):
            break
        await asyncio.sleep(_POLL_SECONDS)
    return JSONResponse(state.ending or state.state)


async def _change(request: Request) -> Response:
    try:
        act = request.app.state.review_state.act
        return JSONResponse(await run_in_threadpool(act, _review(request), await request.json()))
    except (ValueError, KeyError, TypeError):
        raise HTTPException(400) from None


def _photos(request: Request) -> Response:
    review, start = _review(request), request.path_params["start"]
    start = min(start, len(review.offers.photos))
    photos = itertools.islice(review.offers.photos.values(), start, start + _A_PAGE)
    return JSONResponse({"photos": [described(review, photo) for photo in photos]})


async def _search(request: Request) -> Response:
    review, words = _review(request), (await request.body()).decode(errors="replace")
    photos = await run_in_threadpool(review.offers.matching, words)
    return JSONResponse({"photos": [described(review, photo) for photo in photos]})


def _alternatives(request: Request) -> Response:
    review = _review(request)
    offered = review.offers.alternatives(_photo(request).digest, [p.digest for p in review.picks])
    photos = [described(review, photo) | {"sameMoment": is_near} for photo, is_near in offered]
    return JSONResponse({"photos": photos})


def _picture(request: Request) -> Response:
    side = _SIDES.get(request.path_params["size"])
    if side is None:
        raise HTTPException(404)
    try:
        return Response(encoded(reduced(_photo(request), side), 88), media_type="image/jpeg")
    except (PhotoError, AlbumtoolError):
        raise HTTPException(410) from None


def _slideshow(request: Request) -> Response:
    page = request.app.state.review_state.shared(_review(request))
    return Response(page, media_type="text/html", headers={"Content-Disposition": "attachment"})


def _explained(_: Request, error: Exception) -> Response:
    """It is an answer for the user, and no failure of the request."""
    return JSONResponse({"error": legible(str(error))})


def _review(request: Request) -> Review:
    review: Review | None = request.app.state.review_state.review
    if review is None:
        raise HTTPException(503, "The album is still being read.")
    return review


def _photo(request: Request) -> Photo:
    photo = _review(request).offers.photos.get(request.path_params["id"])
    if photo is None:
        raise HTTPException(404)
    return photo
