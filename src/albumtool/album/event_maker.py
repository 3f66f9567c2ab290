"""From a group of a library's photos to an event: its label, place, name and highlights."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain

from albumtool.album.album import Album
from albumtool.album.event_jobs import EventAnswer, EventJob, answers
from albumtool.album.loader import AlbumLoader
from albumtool.album.picking import Request
from albumtool.events.peta import EventModel
from albumtool.library.event_names import event_name
from albumtool.library.filing import FiledEvent
from albumtool.library.places import Gazetteer
from albumtool.photos.photo import Catalog, Photo, stills_of, videos_of
from albumtool.results import UNSURE, Event
from albumtool.signals.marks import is_ruled_out
from albumtool.summary.mixture import Mixture
from albumtool.system.processes import map_in_processes
from albumtool.system.workers import core_count

MOST_HIGHLIGHTS = 50
_EVENTS_AT_ONCE = 8
_EVENTS_PER_PROCESS = 25  # fewer do not repay starting it
_MOST_PROCESSES = 8  # each takes about 0.1 GB
_TASK = "Naming and summarizing events"


def default_highlights(count: int) -> int:
    """3 for 10 photos, 10 for 100 and 32 for 1,000."""
    return min(round(math.sqrt(count)), MOST_HIGHLIGHTS)


class EventMaker:
    def __init__(
        self,
        library: Album,
        loader: AlbumLoader,
        model: EventModel,
        mixture: Mixture,
        k: int | None,  # None grows with the event; 0 picks nothing new
        unique_name: Callable[[str], str],
    ) -> None:
        self._library = library
        self._loader = loader
        self._model = model
        self._mixture = mixture
        self._k = k
        self._unique_name = unique_name
        self._gazetteer = Gazetteer(loader.cache)

    def events(self, groups: Sequence[FiledEvent]) -> tuple[Event, ...]:
        progress = self._loader.progress
        events: list[Event] = []
        with closing(self._answers(groups)) as batches:
            found = chain.from_iterable(batches)
            for group in groups:
                progress.advance(_TASK, len(events), len(groups))
                events.append(self._event(group, next(found)))
        if groups:
            progress.advance(_TASK, len(groups), len(groups))
        return tuple(events)

    def _answers(self, groups: Sequence[FiledEvent]) -> Generator[list[EventAnswer], None, None]:
        starts = range(0, len(groups), _EVENTS_AT_ONCE)
        batches = ([*map(self._job, groups[at : at + _EVENTS_AT_ONCE])] for at in starts)
        new = sum(group.changed for group in groups)
        count = min(core_count(), _MOST_PROCESSES, new // _EVENTS_PER_PROCESS)
        if count > 1 and not self._mixture.word_kinds:
            return map_in_processes(partial(answers, self._model, None), batches, count)
        return (answers(self._model, self._loader, batch) for batch in batches)

    def _job(self, group: FiledEvent) -> EventJob:
        photos = stills_of(group.photos)
        digests = {each.digest for each in photos or group.photos}
        rows = [self._library.row_of[digest] for digest in digests]
        # The catalog is the whole library's, and too large to send with each event.
        album = self._library.subset(rows, catalog=Catalog(()))
        names = None if group.name is None else (group.label or UNSURE, group.occasion)
        written = _written_highlights(group)
        absent, absent_highlights = group.absent
        is_current = not group.changed and written == group.highlights
        is_enough = self._k in (None, len(written)) or absent_highlights > 0
        if not photos or self._k == 0 or (is_current and is_enough):
            return EventJob(album, names, None)
        # The other sources' highlights stay, so this run's photos get what is left, or their share.
        k = self._k or default_highlights(len(photos) + absent)
        k = max(k - absent_highlights, round(k * len(photos) / (len(photos) + absent)))
        if k == 0:
            return EventJob(album, names, None)
        barred = {digest for digest in digests if digest in self._library.catalog.resaves}
        dismissed = digests.intersection(group.deleted)
        return EventJob(
            album, names, Request(k, self._mixture, exclude=barred, dismissed=dismissed)
        )

    def _event(self, group: FiledEvent, found: EventAnswer) -> Event:
        photos, videos = stills_of(group.photos), videos_of(group.photos)
        times = [photo.taken for photo in group.photos if photo.taken]
        place = self._gazetteer.place_of(group.photos)
        name = group.name or self._unique_name(
            group.title or event_name(times, found.occasion, place)
        )
        highlights = _written_highlights(group) if photos else ()
        if found.picks is not None:
            as_taken = sorted(found.picks, key=self._library.places.__getitem__)
            highlights = tuple(map(self._photo, as_taken))
        shown = [photo for photo in highlights if photo.digest not in group.deleted]
        shown = shown or [p for p in map(self._photo, found.appeal) if not is_ruled_out(p)]
        return Event(
            name=name,
            label=found.label,
            occasion=found.occasion,
            start=times[0],
            end=times[-1],
            place=place,
            photos=photos,
            videos=videos,
            highlights=highlights,
            cover=max(shown, key=lambda photo: found.appeal[photo.digest], default=None),
        )

    def _photo(self, digest: str) -> Photo:
        return self._library.photos[self._library.row_of[digest]]


def _written_highlights(group: FiledEvent) -> tuple[Photo, ...]:
    return tuple(photo for photo in group.highlights if not is_ruled_out(photo))
