"""The arithmetic for the events of a library, in a form that another process can take."""

from collections.abc import Sequence
from dataclasses import dataclass

from albumtool.album.album import Album
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import Options
from albumtool.album.picking import Picker, Request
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
    return [_answer(job, model, loader) for job in jobs]


def _answer(job: EventJob, model: EventModel, loader: AlbumLoader) -> EventAnswer:
    album, request, picks = job.album, job.request, None
    if not (names := job.names):
        named = album.as_one_event(model)
        names = named.label, named.occasion
    if request:
        picker = Picker(album, model, request, loader)
        picks = [pick.photo.digest for pick in picker.pick(album, request.k)]
    appeal = dict(zip((photo.digest for photo in album.photos), album.appeal.tolist(), strict=True))
    return EventAnswer(*names, picks, appeal)
