"""An album's copies and retakes, as the groups that `duplicates` lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from albumtool.album.album import Album
from albumtool.album.files import AlbumFiles
from albumtool.album.loader import AlbumLoader
from albumtool.indexing.quality import Quality
from albumtool.output.folders.digests import Digests
from albumtool.output.folders.manifest import picks_in
from albumtool.photos import names
from albumtool.photos.photo import Catalog, Photo
from albumtool.photos.shots import Shot
from albumtool.results import DuplicateGroup
from albumtool.signals.copies.extras import Copies, ExtraFinder
from albumtool.signals.copies.whereabouts import Whereabouts
from albumtool.signals.junk import shows_a_scene
from albumtool.signals.marks import is_starred, praise
from albumtool.signals.near_copies import find_bursts, with_a_neighbour
from albumtool.summary.preferences import Preferences
from albumtool.system.paths import total_size


@dataclass
class _Group:
    kind: Literal["exact", "resaved", "burst"] = "exact"
    extras: list[Path] = field(default_factory=list)
    also: list[Path] = field(default_factory=list)


def duplicate_groups(
    found: AlbumFiles, catalog: Catalog, loader: AlbumLoader, bursts: bool
) -> Iterator[DuplicateGroup]:
    groups: dict[Path, _Group] = defaultdict(_Group)
    sorter = CopySorter(found, catalog, loader)
    places = sorter.places
    for copies in sorter.copied():
        _add_copies(groups, copies)
    for best, retakes in bursts_in(found, catalog, loader) if bursts else ():
        every = sorter.of((best, *retakes))
        _add_burst(groups, next(every), zip(retakes, every, strict=True), places)

    for keep in _in_order(groups):
        group = groups[keep]
        extras = _in_order(filter(places.is_listed, group.extras))
        if extras or group.also:
            yield DuplicateGroup(
                group.kind, keep, extras, total_size(extras), _in_order(group.also)
            )


class CopySorter:
    """Sorts each photo's files into those that stay and the extras."""

    def __init__(self, found: AlbumFiles, catalog: Catalog, loader: AlbumLoader) -> None:
        self.places = Whereabouts(found.listing, catalog, picks_in)
        self._finder = ExtraFinder(loader.evidence, self.places, Digests(loader.cache).remembered)
        self._families, self._resaves = _families(catalog), catalog.resaves

    def copied(self) -> Iterator[Copies]:
        families = self._families.values()
        return self._finder.sort([each for each in families if len(each) > 1 or len(each[0]) > 1])

    def of(self, photos: Iterable[Photo]) -> Iterator[Copies]:
        originals = (self._resaves.get(photo.digest, photo.digest) for photo in photos)
        return self._finder.sort([self._families[digest] for digest in originals])


def _families(catalog: Catalog) -> dict[str, list[Sequence[Shot]]]:
    """By each original's digest: its sets of exact copies, its own first."""
    families = {digest: [own] for digest, own in catalog.shots.items()}
    for copy, original in catalog.resaves.items():
        families[original] += families.pop(copy)
    return families


def _add_copies(groups: dict[Path, _Group], copies: Copies) -> None:
    """A copied RAW file or Live Photo video has a group of its own."""
    if not copies.staying:
        return
    keep, *also = (shot.main for shot in copies.staying)
    groups[keep.path].also += (still.path for still in also)
    pairs = [(still, keep) for still in also]
    for files in copies.extras.values():
        for extra, kept in files.items():
            kept = keep if kept in also else kept
            groups[kept.path].extras.append(extra.path)
            pairs.append((extra, kept))
    for still, kept in pairs:
        if still.digest != kept.digest:
            groups[kept.path].kind = "resaved"


def bursts_in(
    found: AlbumFiles, catalog: Catalog, loader: AlbumLoader
) -> Iterator[tuple[Photo, list[Photo]]]:
    """Only the photos that might be in one are embedded."""
    timed = [
        photo
        for photo in catalog.photos
        if photo.is_timed and catalog.shots[photo.digest][0].main.header.taken
        if not photo.is_withheld and photo.digest not in catalog.resaves
    ]
    if not (photos := [timed[row] for row in with_a_neighbour(timed)]):
        return
    album = loader.embedded(found, replace(catalog, photos=tuple(photos), videos=()))
    album = album.subset(np.flatnonzero(shows_a_scene(album.embeddings)).tolist())
    if album.photos:
        stills = [catalog.shots[photo.digest][0].main for photo in album.photos]
        rows = find_bursts(
            album.photos, stills, album.embeddings, album.faces, _best_first(album), loader.evidence
        )
        yield from ((album.photos[best], [album.photos[r] for r in rest]) for best, rest in rows)


def _best_first(album: Album) -> list[int]:
    marks = np.array([*map(praise, album.photos)])
    preferences = Preferences(
        praise=marks, sharpness=album.quality[:, Quality.SHARPNESS], faces=album.faces.merit
    )
    return np.argsort(-preferences.standing(album.appeal), kind="stable").tolist()


def _add_burst(
    groups: dict[Path, _Group],
    best: Copies,
    retakes: Iterable[tuple[Photo, Copies]],
    places: Whereabouts,
) -> None:
    """A retake stays if its owner starred or edited it, or it has a RAW file."""
    for photo, copies in retakes:
        if not (best.staying and copies.staying):
            continue
        keeper, retake = best.staying[0], copies.staying[0]
        group, own = groups[keeper.main.path], groups.pop(retake.main.path, _Group())
        is_valued = (
            is_starred(photo) or len(retake.stills) > 1 or retake.main.name.suffix in names.RAW
        )
        may_go = places.may_stay_for(keeper, retake) and places.free_to_go([retake])
        (group.extras if may_go and not is_valued else group.also).append(retake.main.path)
        group.extras += own.extras
        group.also += own.also
        group.kind = "burst"


def _in_order(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(sorted(paths, key=lambda path: names.natural_key(str(path))))
