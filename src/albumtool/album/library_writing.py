"""What goes into a library's folder, and what the result then says."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from albumtool.library.filing import Filing, FolderContents
from albumtool.output.folders.library_folder import Changes
from albumtool.photos.names import UNSUPPORTED, split_suffix
from albumtool.photos.photo import Catalog, Omission, Photo
from albumtool.results import UNSURE, Event, Organization

_P = TypeVar("_P", bound=Photo)


def unreadable(catalog: Catalog) -> list[Path]:
    """Damaged files, and pictures in a format that albumtool does not decode."""
    unsupported = (
        each.path for each in catalog.left_out if split_suffix(each.path.name)[1] in UNSUPPORTED
    )
    return [*(each.path for each in catalog.skipped), *unsupported]


def to_write(event: Event) -> FolderContents:
    label = None if event.label == UNSURE else event.label
    return FolderContents(
        event.name, "event", (*event.photos, *event.videos), event.highlights, label, event.occasion
    )


def as_written(result: Organization, filing: Filing, changes: Changes) -> Organization:
    """What could not be copied moves to `skipped`, and a deleted highlight is one no more."""
    lost = {omission.path for omission in changes.skipped}

    def kept(photos: Iterable[_P]) -> tuple[_P, ...]:
        return tuple(
            photo
            if lost.isdisjoint(photo.companions)
            else replace(photo, companions=tuple(p for p in photo.companions if p not in lost))
            for photo in photos
            if photo.path not in lost
        )

    events = []
    for event, group in zip(result.events, filing.events, strict=True):
        photos, videos = kept(event.photos), kept(event.videos)
        if photos or videos:
            highlights = kept(p for p in event.highlights if p.digest not in group.deleted)
            new = sum(each.digest in changes.new for each in (*photos, *videos))
            events.append(
                replace(event, photos=photos, videos=videos, highlights=highlights, new=new)
            )
    stranded = [
        Omission(companion, f"belongs to {photo.path}, which was not copied")
        for photo in (*result.photos, *result.videos)
        if photo.path in lost
        for companion in photo.companions
        if companion not in lost
    ]
    return replace(
        result,
        events=tuple(events),
        loose=kept(result.loose),
        undated=kept(result.undated),
        loose_videos=kept(result.loose_videos),
        skipped=(*result.skipped, *changes.skipped, *stranded),
        changes=changes.files,
    )
