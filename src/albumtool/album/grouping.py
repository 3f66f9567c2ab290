"""`summarize --per`: an album's photos by year, month, day, folder or event."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from albumtool.album.album import Album
from albumtool.album.filters import Filter
from albumtool.events.peta import EventModel
from albumtool.indexing.cache import Cache
from albumtool.library.event_names import event_name
from albumtool.library.owners_folders import folder_below, with_owners_folders
from albumtool.library.places import Gazetteer
from albumtool.library.split import filing_by_split
from albumtool.output.folders.file_names import Names
from albumtool.photos.metadata.facts import KnownTo
from albumtool.photos.photo import Photo

Per = Literal["year", "month", "day", "folder", "event"]
_LENGTHS = {"year": 4, "month": 7, "day": 10}


def groups_of(album: Album, per: Per, model: EventModel, cache: Cache) -> dict[str, list[int]]:
    """Each group's rows. A photo that is undated, or in no event, may be in none."""
    if per == "event":
        return _events(album, model, Gazetteer(cache))
    groups = defaultdict(list)
    for row, photo in enumerate(album.photos):
        if per == "folder":
            groups[next(iter(folder_below((album.top,), photo.path)), ".")].append(row)
        elif name := _period(photo, per):
            groups[name].append(row)
    return dict(groups)


def _period(photo: Photo, per: Per) -> str | None:
    if photo.taken is None or (per == "day" and photo.known_to is KnownTo.MONTH):
        return None
    return photo.taken.date().isoformat()[: _LENGTHS[per]]


def _events(album: Album, model: EventModel, gazetteer: Gazetteer) -> dict[str, list[int]]:
    split = filing_by_split(album.photos, album.embeddings, album.junk)
    names = Names()
    groups = {}
    for event in with_owners_folders(split, (album.top,), album.catalog.unused_versions).events:
        rows = [album.row_of[photo.digest] for photo in event.photos]
        name = event.title or event_name(
            [photo.taken for photo in event.photos if photo.taken],
            album.subset(rows).as_one_event(model).occasion,
            gazetteer.place_of(event.photos),
        )
        groups[names.claim(name)] = rows
    return groups


def periods_spanned(album: Album, per: Per, only: Filter | None) -> Sequence[str]:
    """Each year or month from the first to the last, whatever the other filters leave of it."""
    if per not in ("year", "month"):
        return ()
    every = (*album.photos, *album.catalog.filtered_out)
    days = [p.taken.date() for p in every if p.taken and (only is None or only.is_in_time(p))]
    days += filter(None, (only.since, only.until) if only else ())
    months = [12 * day.year + day.month - 1 for day in days]
    spanned = range(min(months), max(months) + 1) if months else ()
    return [*dict.fromkeys(f"{m // 12:04}-{m % 12 + 1:02}"[: _LENGTHS[per]] for m in spanned)]
