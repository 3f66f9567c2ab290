"""A folder's files as shots with their sidecars. No other folder has a say in this."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby, starmap
from pathlib import Path

from albumtool.photos import names
from albumtool.photos.companions import attach_extras, corrections_in
from albumtool.photos.export_parts import as_one_export
from albumtool.photos.find import Listing
from albumtool.photos.header import Header
from albumtool.photos.photo import Omission
from albumtool.photos.shots import Shot, Still, pair_stills
from albumtool.progress import SILENT, OnceEach
from albumtool.system.paths import folder_of


@dataclass(frozen=True, eq=False)
class FolderFiles:
    """Of one folder or, in an export that came in parts, of that folder in each of them."""

    folders: list[str]  # absolute
    listing: Listing  # with their stills and extras alone

    @cached_property
    def media(self) -> list[Path]:
        listing = self.listing
        return [*dict.fromkeys((*listing.stills, *listing.videos, *listing.maybe_live))]

    @property
    def likely_photos(self) -> list[Path]:
        """Those of the `media` that are probably no companions, and so are decoded."""
        companions, live = self.listing.likely_companions, set(self.listing.maybe_live)
        return [path for path in self.media if path not in companions and path not in live]


@dataclass
class Gathered:
    shots: list[Shot]
    strays: list[Path]  # extras that belong to none of them
    unused: list[Still]  # read, but not wanted
    skipped: list[Omission]
    warnings: list[str]


def by_folder(listing: Listing) -> list[FolderFiles]:
    found: dict[str, tuple[list[str], list[Path], list[Path]]] = defaultdict(lambda: ([], [], []))
    for paths, are_stills in ((listing.stills, True), (listing.extras, False)):
        for folder, files in groupby(paths, folder_of):
            folders, stills, extras = found[as_one_export(folder := os.path.abspath(folder))]
            folders.append(folder)
            (stills if are_stills else extras).extend(files)
    return [
        FolderFiles(sorted({*folders}), replace(listing, stills=(*stills,), extras=(*extras,)))
        for folders, stills, extras in found.values()
    ]


def gather(
    files: FolderFiles, readable: Mapping[Path, tuple[str, Header]], failures: Mapping[Path, str]
) -> Gathered:
    """`readable` has each file's digest and header. One that is in `failures` too is skipped."""
    listing, absolute, heard = files.listing, cache(os.path.abspath), OnceEach(SILENT)
    failed = {path: "could not be read" for path in listing.stills if path not in readable}
    if failures:
        failed |= {path: failures[path] for path in files.media if path in failures}

    def read(paths: Iterable[Path]) -> Iterator[Still]:
        for path in paths:
            if path not in failed and (found := readable.get(path)):
                yield Still(path, absolute(folder_of(path)), names.parse_name(path.name), *found)

    def without(shots: list[Shot], unwanted: Collection[Path]) -> tuple[list[Shot], list[Shot]]:
        dropped = [shot for shot in shots if shot.main.path in unwanted] if unwanted else []
        return ([s for s in shots if s.main.path not in unwanted] if dropped else shots), dropped

    videos = {video.path: video for video in read((*listing.videos, *listing.maybe_live))}
    shots = pair_stills(read(listing.stills), corrections_in(listing.extras))
    shots, unlisted = without(shots, listing.unlisted)
    extras = [path for path in listing.extras if path not in failed]
    unread, strays = attach_extras(shots, failed, extras, videos, heard)
    shots, unwanted = without(shots, videos.keys() - listing.videos)
    for omission in unread:
        if omission.path in listing.unlisted:  # it is not reported as skipped
            heard.warn(f"cannot read {omission.path}: {omission.reason}")
    return Gathered(
        shots,
        strays + [path for shot in unwanted for path in shot.files],
        [still for shot in unlisted + unwanted for still in shot.media],
        [*starmap(Omission, failed.items()), *unread],
        [*heard.said],
    )
