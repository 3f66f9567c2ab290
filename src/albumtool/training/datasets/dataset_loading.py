"""From a data set's albums to their embeddings."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from albumtool.album.files import AlbumFiles, find_files
from albumtool.album.loader import AlbumLoader
from albumtool.errors import AlbumtoolError
from albumtool.photos.photo import Omission, Photo
from albumtool.progress import Progress
from albumtool.training.datasets.entries import ListedAlbum, Side
from albumtool.training.events.labelled_albums import LabelledAlbum

SEEN = "seen"  # among a model's extras: the short digests of the photos that it was trained on

ShortDigests = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Loaded:
    folder: Path
    side: Side
    example: LabelledAlbum
    digests: ShortDigests  # its photos, by content


def short_digests_of(photos: Iterable[Photo]) -> ShortDigests:
    return np.sort(np.array([int(photo.digest[:16], 16) for photo in photos], np.uint64))


def find_albums(entries: Iterable[ListedAlbum], loader: AlbumLoader) -> list[AlbumFiles]:
    """List every album's files, so that a missing one is named before any photo is embedded."""
    folders = [entry.folder for entry in entries]
    if missing := [folder for folder in folders if not os.path.isdir(folder)]:
        more = f", and {len(missing) - 1} more" if missing[1:] else ""
        raise AlbumtoolError(f"the album {missing[0]} is missing{more}")
    found = [find_files(folder) for folder in folders]
    for album in found:
        if not album.listing.stills:
            raise AlbumtoolError(f"the album {album.name} holds no photo; fill it or remove it")
    loader.check_shifts(found)
    return found


def each_album(found: Sequence[AlbumFiles], loader: AlbumLoader) -> Iterator[AlbumFiles]:
    """While these are read, progress counts the photos of all of them as one task."""
    progress, total = loader.progress, sum(len(album.listing.stills) for album in found)
    loader.progress = within = _Within(progress, total)
    try:
        for album in found:
            progress.advance(_Within.TASK, within.before, total)
            within.size = len(album.listing.stills)
            yield album
            within.before += within.size
        progress.advance(_Within.TASK, total, total)
    finally:
        loader.progress = progress


def load_sides(
    sides: Mapping[Side, Sequence[ListedAlbum]], backbone: str, loader: AlbumLoader
) -> tuple[list[Loaded], tuple[Omission, ...]]:
    """Every photo of every album, in an order that names do not change, and the skipped files."""
    listed = [(side, entry) for side, entries in sides.items() for entry in entries]
    found = find_albums((entry for _, entry in listed), loader)
    loaded, skipped = [], list[Omission]()
    for files, (side, entry) in zip(each_album(found, loader), listed, strict=True):
        album = loader.load_for_events(files, backbone, whole=True)
        example = LabelledAlbum(album.event_embeddings, entry.labels)
        loaded.append(Loaded(entry.folder, side, example, short_digests_of(album.photos)))
        skipped += album.catalog.skipped
    loaded.sort(key=lambda album: (album.digests.tobytes(), sorted(album.example.labels)))
    return _without_copies(loaded, loader.progress), tuple(skipped)


def _without_copies(albums: Sequence[Loaded], progress: Progress) -> list[Loaded]:
    """Albums that are mostly the same photos count once, with the labels of both."""
    kept: list[Loaded] = []
    holder: dict[int, int] = {}
    for album in sorted(albums, key=lambda album: -len(album.digests)):
        digests = album.digests.tolist()
        shared = Counter(holder[digest] for digest in digests if digest in holder).most_common(1)
        if shared and kept[shared[0][0]].side != album.side and 2 * shared[0][1] > len(digests):
            first = kept[shared[0][0]]
            raise AlbumtoolError(
                f"one album is on both sides of the split: {first.folder} ({first.side}) and "
                f"{album.folder} ({album.side}) hold the same photos; keep it on one"
            )
        if shared and 2 * shared[0][1] > len(kept[shared[0][0]].digests):
            first = kept[at := shared[0][0]]
            labels = first.example.labels | album.example.labels
            kept[at] = replace(first, example=replace(first.example, labels=labels))
            progress.note(f"{album.folder} repeats {first.folder}, so the two count as one album")
        else:
            holder |= {digest: len(kept) for digest in digests if digest not in holder}
            kept.append(album)
    return kept


class _Within(Progress):
    TASK = "Reading albums"

    def __init__(self, progress: Progress, total: int) -> None:
        self._progress, self._total = progress, total
        self.before = self.size = 0

    def advance(self, task: str, done: int, total: int) -> None:
        if task.endswith("photos"):
            reached = self.before + self.size * done // max(total, 1)
            self._progress.advance(self.TASK, min(reached, self._total - 1), self._total)
        else:
            self._progress.advance(task, done, total)

    def note(self, message: str) -> None:
        self._progress.note(message)

    def warn(self, message: str) -> None:
        self._progress.warn(message)
