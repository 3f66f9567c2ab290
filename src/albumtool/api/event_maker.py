"""From a group of a library's photos to an event: its label, place, name and highlights."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from albumtool.api.album import Album
from albumtool.api.loader import AlbumLoader
from albumtool.api.originals import resaves_in
from albumtool.api.picking import Picker, Request, as_taken
from albumtool.events.peta import EventModel
from albumtool.library.event_names import event_name
from albumtool.library.filing import FiledEvent
from albumtool.library.places import place_of
from albumtool.library_results import Event
from albumtool.photos.photo import Photo, stills_of, videos_of
from albumtool.results import UNSURE
from albumtool.signals.marks import is_ruled_out
from albumtool.summary.mixture import Mixture

MOST_HIGHLIGHTS = 50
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
        self._row_of = {photo.digest: row for row, photo in enumerate(library.photos)}

    def events(self, groups: Sequence[FiledEvent]) -> tuple[Event, ...]:
        events: list[Event] = []
        for group in groups:
            self._loader.progress.advance(_TASK, len(events), len(groups))
            events.append(self._event(group))
        if groups:
            self._loader.progress.advance(_TASK, len(groups), len(groups))
        return tuple(events)

    def _event(self, group: FiledEvent) -> Event:
        photos, videos = stills_of(group.photos), videos_of(group.photos)
        album = self._library.subset([self._row_of[each.digest] for each in photos or videos])
        times = [photo.taken for photo in group.photos if photo.taken]
        place = place_of(group.photos)
        if group.name is None:
            named = album.as_one_event(self._model)
            label, occasion = named.label, named.occasion
            name = self._unique_name(group.title or event_name(times, occasion, place))
        else:
            name, label, occasion = group.name, group.label or UNSURE, group.occasion
        highlights = self._highlights(group, album) if photos else ()
        shown = [photo for photo in highlights if photo.digest not in group.deleted]
        shown = shown or [photo for photo in album.photos if not is_ruled_out(photo)]
        appeal = dict(zip((photo.digest for photo in album.photos), album.appeal, strict=True))
        return Event(
            name=name,
            label=label,
            occasion=occasion,
            start=times[0],
            end=times[-1],
            place=place,
            photos=photos,
            videos=videos,
            highlights=highlights,
            cover=max(shown, key=lambda photo: appeal[photo.digest], default=None),
        )

    def _highlights(self, group: FiledEvent, album: Album) -> tuple[Photo, ...]:
        written = tuple(photo for photo in group.highlights if not is_ruled_out(photo))
        is_current = not group.changed and written == group.highlights
        if self._k == 0 or (is_current and self._k in (None, len(written))):
            return written
        k = self._k or default_highlights(len(album.photos))
        request = Request(k, self._mixture, exclude=self._resaves, dismissed=group.deleted)
        picks = Picker(album, self._model, request, self._loader).pick(album, k)
        return tuple(pick.photo for pick in as_taken(picks, album))

    @cached_property
    def _resaves(self) -> set[str]:
        """Of the whole library: a chat app's copy is often dated days after its original."""
        return {self._library.photos[row].digest for row in resaves_in(self._library, self._loader)}
