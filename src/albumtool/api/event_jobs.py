"""The arithmetic for the events of a library, in a form that another process can take."""

from collections.abc import Sequence
from dataclasses import dataclass

from albumtool.api.album import Album, names_of
from albumtool.api.loader import AlbumLoader
from albumtool.api.options import Options
from albumtool.api.picking import Picker, Request
from albumtool.events.peta import EventModel
from albumtool.progress import SILENT


@dataclass(frozen=True)
class EventJob:
    album: Album
    names: tuple[str, str | None] | None  # its label and occasion, if it was named before
    request: Request | None  # None if no new highlights are wanted


@dataclass(frozen=True)
class EventAnswer:
    label: str
    occasion: str | None
    picks: list[str] | None  # digests
    appeal: dict[str, float]  # by digest


def answers(
    model: EventModel, loader: AlbumLoader | None, jobs: Sequence[EventJob]
) -> list[EventAnswer]:
    """Only a mixture with visual words needs the run's own `loader`."""
    loader = loader or AlbumLoader(Options(cache=False), SILENT)
    new_names = iter(names_of([job.album for job in jobs if not job.names], model))
    return [_answer(job, job.names or next(new_names), model, loader) for job in jobs]


def _answer(
    job: EventJob, names: tuple[str, str | None], model: EventModel, loader: AlbumLoader
) -> EventAnswer:
    album, request, picks = job.album, job.request, None
    if request:
        picker = Picker(album, model, request, loader)
        picks = [pick.photo.digest for pick in picker.pick(album, request.k)]
    appeal = dict(zip((photo.digest for photo in album.photos), album.appeal.tolist(), strict=True))
    return EventAnswer(*names, picks, appeal)
