"""From files to photos: every file of an album is accounted for exactly once."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

from albumtool.photos import names
from albumtool.photos.companions import attach_extras
from albumtool.photos.find import Listing, in_path_order
from albumtool.photos.header import Header
from albumtool.photos.metadata import dates
from albumtool.photos.metadata.clock_shifts import Shift, shifts_by_camera
from albumtool.photos.metadata.time_zones import KnownTime, resolve
from albumtool.photos.photo import Catalog, Omission, Photo
from albumtool.photos.shots import Shot, Still, group_copies, pair_stills
from albumtool.progress import SILENT, Progress

_T = TypeVar("_T")


def build_catalog(
    listing: Listing,
    readable: Mapping[Path, tuple[str, Header]],
    failed: Sequence[Omission],
    shifts: Sequence[Shift] = (),
    progress: Progress = SILENT,
) -> Catalog:
    """`readable` has the digest and header of each still; one that is in `failed` too is skipped.

    Sidecars and the dates in names are read afresh on every call.
    """
    skipped = {omission.path: omission for omission in failed}
    stills = []
    for path in listing.stills:
        if path not in skipped:
            if found := readable.get(path):
                stills.append(Still.at(path, *found))
            else:
                skipped[path] = Omission(path, "could not be read")
    shots = pair_stills(stills)
    if listing.unlisted:
        shots = [shot for shot in shots if shot.main.path not in listing.unlisted]
    unread, left_out = attach_extras(shots, skipped, listing.extras, progress)

    groups = []
    for group in group_copies(shots):
        if _is_trashed(group):
            files = [path for shot in group for path in _files(shot)]
            left_out += (Omission(path, "in the Google Photos bin") for path in files)
        else:
            groups.append(group)

    cameras = [_first(still.header.camera for still in _stills(group)) for group in groups]
    amounts = shifts_by_camera(shifts, set(filter(None, cameras)))
    known_times = [
        _known_time(group, amounts.get(camera or ""))
        for group, camera in zip(groups, cameras, strict=True)
    ]
    photos = []
    for group, camera, known_time, (taken, moment) in zip(
        groups, cameras, known_times, resolve(known_times), strict=True
    ):
        main = group[0].main
        latitude, longitude = known_time.position or (None, None)
        sidecars = [facts for shot in group for facts in shot.sidecars]
        photos.append(
            Photo(
                path=main.path,
                digest=main.digest,
                width=main.header.width,
                height=main.header.height,
                taken=taken,
                moment=moment,
                latitude=latitude,
                longitude=longitude,
                camera=camera,
                stars=_stars(group),
                favourite=any(facts.favourite for facts in sidecars),
                archived=any(facts.archived for facts in sidecars),
                companions=_companions(group, left_out),
            )
        )

    def listed(omissions: Iterable[Omission]) -> tuple[Omission, ...]:
        return in_path_order(each for each in omissions if each.path not in listing.unlisted)

    dated = [photo for photo in photos if photo.moment is not None]
    undated = [photo for photo in photos if photo.moment is None]
    dated.sort(key=lambda photo: (photo.moment, photo.digest))
    undated.sort(key=lambda photo: names.natural_key(str(photo.path)))
    return Catalog(
        photos=(*dated, *undated),
        skipped=listed((*listing.skipped, *skipped.values(), *unread)),
        left_out=listed((*listing.left_out, *left_out)),
        unused_versions=_unused_versions(groups, [*skipped, *(each.path for each in unread)]),
    )


def content_order(photos: Sequence[Photo]) -> list[int]:
    """An order that no name affects: the dated by time and digest, then the undated by digest."""
    keys = [(photo.moment is None, photo.moment or 0.0, photo.digest) for photo in photos]
    return sorted(range(len(photos)), key=keys.__getitem__)


def _unused_versions(groups: list[list[Shot]], damaged: Sequence[Path]) -> dict[Path, Path]:
    versions = {p: group[0].main.path for group in groups for c in group[1:] for p in _files(c)}
    if damaged:
        shots = {(s.folder, s.name.shot): g[0].main.path for g in groups for s in _stills(g)}
        for path in damaged:
            if photo := shots.get((os.path.dirname(path), names.shot_of(path.name))):
                versions[path] = photo
    return versions


def _first(values: Iterable[_T | None]) -> _T | None:
    return next(filter(None, values), None)


def _earliest(times: Iterable[datetime | None]) -> datetime | None:
    """The choice among copies must not depend on which of them is kept."""
    return min(filter(None, times), key=datetime.isoformat, default=None)


def _stills(group: list[Shot]) -> list[Still]:
    return group[0].stills if len(group) == 1 else [s for shot in group for s in shot.stills]


def _files(shot: Shot) -> list[Path]:
    return [still.path for still in shot.stills] + shot.extras


def _is_trashed(group: list[Shot]) -> bool:
    """Some copy is in the bin, and no other copy's sidecar says that it was kept."""
    verdicts = [{facts.trashed for facts in shot.sidecars} for shot in group if shot.sidecars]
    return any(True in said for said in verdicts) and not any(
        False in said and True not in said for said in verdicts
    )


def _known_time(group: list[Shot], shift: timedelta | None) -> KnownTime:
    """The camera's time, else a sidecar's, else the GPS receiver's, else the name's."""
    stills = _stills(group)
    wall = utc = position = None
    for still in stills:
        header = still.header
        wall, utc, position = wall or header.taken, utc or header.utc, position or header.position
    if sidecars := [facts for shot in group for facts in shot.sidecars]:
        wall = wall or _earliest(facts.taken for facts in sidecars)
        utc = _earliest(facts.utc for facts in sidecars) or utc
        position = position or min(filter(None, (f.position for f in sidecars)), default=None)
    if wall is None and utc is None:
        named = _earliest(dates.time_in_name(still.name.stem) for still in stills)
        wall, utc = (None, named) if named and named.tzinfo else (named, None)
    if shift:
        wall, utc = (wall + shift, utc) if wall else (None, utc and utc + shift)
    return KnownTime(wall, utc, position)


def _stars(group: list[Shot]) -> int:
    """A sidecar overrules what is embedded; among copies and versions the best rating counts."""
    ratings = [facts.stars for shot in group for facts in shot.sidecars if facts.stars is not None]
    ratings = ratings or [still.header.stars for still in _stills(group)]
    return max(filter(None, ratings), default=0)


def _companions(group: list[Shot], left_out: list[Omission]) -> tuple[Path, ...]:
    """The kept shot's, and what only a copy has. The rest of the copies go to `left_out`."""
    kept, *copies = group
    companions = _files(kept)[1:]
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
