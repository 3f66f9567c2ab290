"""From a photo's files, and those of its exact copies, to its time, position and marks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from albumtool.photos import names
from albumtool.photos.find import Listing
from albumtool.photos.marks import marks_of
from albumtool.photos.metadata.clock_shifts import Shift, shifts_by_camera
from albumtool.photos.metadata.facts import DateSource, Facts, KnownTo, Region, Stamp
from albumtool.photos.metadata.precedence import CAMERA, most_trusted
from albumtool.photos.metadata.sources import SOURCES
from albumtool.photos.metadata.stock_times import forget_stock_times
from albumtool.photos.metadata.surroundings import Subject, Surroundings
from albumtool.photos.metadata.time_zones import KnownTime, resolve
from albumtool.photos.metadata.video_clocks import set_video_clocks
from albumtool.photos.photo import Photo, Video
from albumtool.photos.shots import Shot, Still
from albumtool.progress import Progress

Copies = list[Shot]  # the shot to keep, then its exact copies


def consult_sources(
    shots: Sequence[Shot], listing: Listing, strays: list[Path], progress: Progress
) -> tuple[list[Path], list[Path]]:
    """Adds what exports' records, names and folders say.

    Returns the `strays` that are left, and the folders that it listed.
    """
    by_folder: dict[str, list[Still]] = defaultdict(list)
    owners: dict[Subject, Shot] = {}
    for shot in shots:
        for still in shot.stills:
            by_folder[still.folder].append(still)
            owners[still] = shot
    if not by_folder:
        return strays, []
    for files in by_folder.values():
        forget_stock_times(files)
        if listing.with_videos:
            set_video_clocks(files)
    records = [path for path in strays if path.suffix.lower() == ".json"]
    folders = {Path(folder): files for folder, files in by_folder.items()}
    around = Surroundings(
        listing.tops,
        folders,
        records,
        progress,
        listing.ignores_folders,
        lambda subject: owners[subject].sidecars,
        listing.other_names,
    )
    claimed = set()
    for source in SOURCES:
        for subject, facts, file in source(around):
            owners[subject].sidecars.append(facts)
            if file and file not in claimed:
                owners[subject].extras.append(file)
                claimed.add(file)
    return [path for path in strays if path not in claimed], [*around.listed]


def describe(
    groups: Sequence[Copies], companions: Sequence[tuple[Path, ...]], shifts: Sequence[Shift]
) -> list[Photo]:
    """A photo for each group. All are needed at once, to put them on one clock."""
    cameras = _spelled_as_photos_do([*map(camera_of, groups)], groups)
    amounts = shifts_by_camera(shifts, set(filter(None, cameras)))
    timings = [timing_of(g, amounts.get(c or "")) for g, c in zip(groups, cameras, strict=True)]
    times = resolve([known for _, known in timings])
    photos = []
    for group, own, camera, (stamp, known), (taken, moment) in zip(
        groups, companions, cameras, timings, times, strict=True
    ):
        main = group[0].main
        latitude, longitude = known.position or (None, None)
        seconds = main.header.seconds
        kind: Callable[..., Photo] = Photo if seconds is None else partial(Video, seconds=seconds)
        turn = _turn_of(group[0])
        width, height = (main.header.width, main.header.height)[:: -1 if turn >= 5 else 1]
        photos.append(
            kind(
                path=main.path,
                digest=main.digest,
                width=width,
                height=height,
                taken=taken,
                moment=moment,
                latitude=latitude,
                longitude=longitude,
                camera=camera,
                companions=own,
                dated_by=stamp.source if stamp else None,
                known_to=stamp.known_to if stamp else KnownTo.TIME,
                words=_words_of(group),
                turn=turn,
                **marks_of(group).fields,
            )
        )
    return photos


def _spelled_as_photos_do(cameras: list[str | None], groups: Sequence[Copies]) -> list[str | None]:
    """A video may name its camera without the maker, or in other letters."""
    pairs = zip(cameras, groups, strict=True)
    of_photos = {camera for camera, g in pairs if camera and g[0].main.header.seconds is None}
    spelled: dict[str | None, str] = {}
    for name in filter(None, {*cameras} - of_photos):
        same = [each for each in of_photos if f" {each}".lower().endswith(f" {name}".lower())]
        spelled[name] = same[0] if len(same) == 1 else name
    return [spelled.get(camera, camera) for camera in cameras]


def _turn_of(shot: Shot) -> int:
    """A sidecar's turn counts if the file has none. Otherwise it only repeats the file's."""
    if not shot.sidecars or shot.main.header.turn > 1 or len(shot.stills) > 1:
        return 1
    can_lack_one = shot.main.name.suffix in names.STILL - names.TURNED_BY_CONTAINER
    return max(facts.turn for facts in shot.sidecars) if can_lack_one else 1


def is_trashed(group: Copies) -> bool:
    """Every copy is in Google's bin."""
    return all(any(facts.trashed for facts in shot.sidecars) for shot in group)


def _stills(group: Sequence[Shot]) -> list[Still]:
    return group[0].stills if len(group) == 1 else [s for shot in group for s in shot.stills]


def camera_of(group: Copies) -> str | None:
    own = [still.header.camera for still in _stills(group)]
    return own[0] or next(filter(None, own + [facts.camera for facts in _said(group)]), None)


def regions_of(group: Sequence[Shot]) -> tuple[Region, ...]:
    """The faces that its owner named, in a sidecar or else in the file."""
    said = [facts.regions for facts in _said(group)]
    said += [still.header.regions for still in _stills(group)]
    return next(filter(None, said), ())


def _words_of(group: Copies) -> tuple[str, ...]:
    words = [word for still in _stills(group) for word in still.header.words]
    return tuple(dict.fromkeys(words + [word for facts in _said(group) for word in facts.words]))


def _said(group: Sequence[Shot]) -> list[Facts]:
    return group[0].sidecars if len(group) == 1 else [f for shot in group for f in shot.sidecars]


def timing_of(group: Copies, shift: timedelta | None = None) -> tuple[Stamp | None, KnownTime]:
    stills, said = _stills(group), _said(group)
    stamps = [stamp for still in stills for stamp in still.header.stamps]
    position = next(filter(None, [still.header.position for still in stills]), None)
    if said:  # sorted, so that it does not matter which of the copies is kept
        stamps += sorted((s for f in said for s in f.stamps), key=lambda s: s.time.isoformat())
        position = position or min(filter(None, (facts.position for facts in said)), default=None)
    best = most_trusted(stamps) if stills[0].header.width else None
    if best is None:
        return None, KnownTime(None, None, position)
    if shift and best.known_to is KnownTo.TIME and not _is_correction(best, stamps):
        best = replace(best, time=best.time + shift)
    if best.is_utc:
        return best, KnownTime(None, best.time, position)
    utc = next((stamp.time for stamp in reversed(stamps) if stamp.is_utc), None)
    return best, KnownTime(best.time, utc, position, best.known_to is KnownTo.TIME)


def _is_correction(best: Stamp, stamps: Sequence[Stamp]) -> bool:
    """The owner has already set this photo's time right."""
    return best.source not in CAMERA and any(stamp.source is DateSource.EXIF for stamp in stamps)
