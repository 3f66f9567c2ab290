"""From files to photos: every file of an album is accounted for exactly once."""

import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from albumtool.photos import names
from albumtool.photos.columns import column, some
from albumtool.photos.describing import consult_sources, describe, is_trashed, regions_of
from albumtool.photos.find import Listing, in_path_order
from albumtool.photos.gathering import Gathered
from albumtool.photos.metadata.clock_shifts import Shift
from albumtool.photos.photo import Catalog, Omission, Photo, order_taken, stills_of, videos_of
from albumtool.photos.shots import Shot, group_copies, join_across_folders
from albumtool.progress import SILENT, Progress


def build_catalog(
    listing: Listing,
    folders: Sequence[Gathered],
    shifts: Sequence[Shift] = (),
    progress: Progress = SILENT,
) -> Catalog:
    """It adds to the shots of the `folders`, reading exports' records and names afresh."""
    for warning in (warning for each in folders for warning in each.warnings):
        progress.warn(warning)
    shots = join_across_folders([shot for each in folders for shot in each.shots])
    skipped = [omission for each in folders for omission in each.skipped]
    unused = [still for each in folders for still in each.unused]
    strays = [path for each in folders for path in each.strays]
    strays, looked_into = consult_sources(shots, listing, strays, progress)
    left_out = [Omission(path, names.why_unused(path.name)) for path in strays]

    groups = []
    for group in group_copies(shots):
        if is_trashed(group):
            files = [path for shot in group for path in shot.files]
            left_out += (Omission(path, "in the Google Photos bin") for path in files)
            unused += (still for shot in group for still in shot.media)
        else:
            groups.append(group)

    photos = describe(groups, [_companions(g, left_out) for g in groups], shifts)
    photos.sort(key=order_taken)

    def listed(omissions: Iterable[Omission]) -> tuple[Omission, ...]:
        return in_path_order(each for each in omissions if each.path not in listing.unlisted)

    return Catalog(
        photos=stills_of(photos),
        videos=videos_of(photos),
        skipped=listed((*listing.skipped, *skipped)),
        left_out=listed((*listing.left_out, *left_out)),
        shots={group[0].main.digest: group for group in groups},
        unused_versions=_unused_versions(groups, [each.path for each in skipped]),
        with_regions=frozenset(group[0].main.digest for group in groups if regions_of(group)),
        looked_into=looked_into,
        other_digests={still.path: still.digest for still in unused},
    )


def in_content_order(photos: Sequence[Photo]) -> Sequence[Photo]:
    return some(photos, content_order(photos))


def content_order(photos: Sequence[Photo]) -> list[int]:
    """An order that no name affects: the dated by time and digest, then the undated by digest."""
    moments = (math.inf if moment is None else moment for moment in column(photos, "moment"))
    keys = [*zip(moments, column(photos, "digest"), strict=True)]
    return sorted(range(len(photos)), key=keys.__getitem__)


def _unused_versions(groups: list[list[Shot]], damaged: Sequence[Path]) -> dict[Path, Path]:
    versions = {p: group[0].main.path for group in groups for c in group[1:] for p in c.files}
    if damaged:
        stills = ((still, group) for group in groups for shot in group for still in shot.stills)
        shots = {(still.folder, still.name.shot): group[0].main.path for still, group in stills}
        for path in damaged:
            if photo := shots.get((os.path.abspath(path.parent), names.shot_of(path.name))):
                versions[path] = photo
    return versions


def _companions(group: list[Shot], left_out: list[Omission]) -> tuple[Path, ...]:
    """The kept shot's, and what only a copy has. The rest of the copies go to `left_out`."""
    kept, *copies = group
    companions = kept.files[1:]
    if not copies:
        return tuple(companions)
    twins = {still.digest: still.path for still in reversed(kept.stills)}
    suffixes = {path.suffix.lower() for path in kept.extras}
    for copy in copies:
        for still in copy.stills:
            if still.digest in twins:
                left_out.append(Omission(still.path, f"an exact copy of {twins[still.digest]}"))
            else:
                twins[still.digest] = still.path
                companions.append(still.path)
        for path in copy.extras:
            if path.suffix.lower() in suffixes:
                left_out.append(Omission(path, f"belongs to a copy of {kept.main.path}"))
            else:
                suffixes.add(path.suffix.lower())
                companions.append(path)
    return tuple(companions)
