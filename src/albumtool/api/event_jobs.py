"""The arithmetic for one event of a library, in a form that another process can take."""

from dataclasses import dataclass

from albumtool.api.album import Album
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


def answer(model: EventModel, loader: AlbumLoader | None, job: EventJob) -> EventAnswer:
    """Only a mixture with visual words needs the run's own `loader`."""
    album, request, picks = job.album, job.request, None
    if request:
        picker = Picker(album, model, request, loader or AlbumLoader(Options(cache=False), SILENT))
        picks = [pick.photo.digest for pick in picker.pick(album, request.k)]
    appeal = dict(zip((photo.digest for photo in album.photos), album.appeal.tolist(), strict=True))
    return EventAnswer(*(job.names or album.label_and_occasion(model)), picks, appeal)
