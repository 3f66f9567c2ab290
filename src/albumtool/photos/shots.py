"""Groups stills into shots: RAW with JPEG, an original with its edit, and exact copies."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from albumtool.photos import names
from albumtool.photos.export_parts import as_one_export
from albumtool.photos.header import Header
from albumtool.photos.metadata.dates import seconds_between
from albumtool.photos.metadata.facts import Facts, KnownTo

_DEVELOPED = names.STILL - names.RAW
_ONE_PRESS = 30  # seconds; a phone in night mode stamps its RAW well after its JPEG


@dataclass(slots=True, eq=False)
class Still:
    path: Path
    folder: str  # absolute
    name: names.Name
    digest: str
    header: Header

    @property
    def own_time(self) -> datetime | None:
        for stamp in self.header.stamps:  # a generator would take three times as long
            if stamp.known_to is KnownTo.TIME:
                return stamp.time
        return None


Corrections = Callable[[Still], list[datetime]]  # the times in a still's XMP sidecars


@dataclass(slots=True, eq=False)
class Shot:
    """The files of one press of the shutter. The first still stands for it."""

    stills: list[Still]
    extras: list[Path] = field(default_factory=list)  # sidecars and a Live Photo's video
    clips: list[Still] = field(default_factory=list)  # those of the extras that were read as videos
    sidecars: list[Facts] = field(default_factory=list)  # and what other sources say of it

    @property
    def main(self) -> Still:
        return self.stills[0]

    @property
    def media(self) -> list[Still]:
        return self.stills + self.clips

    @property
    def files(self) -> list[Path]:
        return [still.path for still in self.stills] + self.extras


def pair_stills(stills: Iterable[Still], corrections: Corrections) -> list[Shot]:
    by_name = defaultdict(list)
    for still in stills:
        by_name[as_one_export(still.folder), still.name.shot].append(still)
    for folder, name in [*by_name]:
        if (scan := names.print_of(name)) != name and (folder, scan) in by_name:
            for still in by_name.pop((folder, name)):
                still.name = still.name._replace(edited=name[-1] == "a", is_back=name[-1] == "b")
                by_name[folder, scan].append(still)
    shots: list[Shot] = []
    for group in by_name.values():
        shots += [Shot(group)] if len(group) == 1 else _split(group, corrections)
    return shots


def _split(group: list[Still], corrections: Corrections) -> list[Shot]:
    shots: list[Shot] = []
    for still in sorted(group, key=lambda still: (still.name.rank, still.digest, still.path)):
        fitting = [
            shot for shot in shots if all(_is_version(s, still, corrections) for s in shot.stills)
        ]
        fitting.sort(key=lambda shot: shot.main.folder != still.folder)
        same_case = [shot for shot in fitting if shot.main.name.stem == still.name.stem]
        if fitting:
            (same_case or fitting)[0].stills.append(still)
        else:
            shots.append(Shot([still]))
    return shots


def _is_version(first: Still, second: Still, corrections: Corrections) -> bool:
    """Whether two stills with one name show the same shot."""
    a, b = first.header.taken, second.header.taken
    gap = abs(seconds_between(a, b)) if a and b else None
    if first.name.rank[:2] != second.name.rank[:2]:  # RAW and developed, or edited and not
        if not (a and b) or (gap or 0) <= _ONE_PRESS:
            return True
        pairs = [(a, time) for time in corrections(second)]
        pairs += [(time, b) for time in corrections(first)]
        return any(abs(seconds_between(*pair)) <= _ONE_PRESS for pair in pairs)
    differ = first.name.rank != second.name.rank or (
        first.name.suffix != second.name.suffix and first.name.suffix not in names.JPEG
    )
    return differ and gap is not None and gap < 1


def join_across_folders(shots: list[Shot]) -> list[Shot]:
    """Joins a RAW in a folder of its own to the picture with its name, time and camera."""
    lone = [s for s in shots if s.main.name.suffix in names.RAW and s.main.header.taken]
    if not lone:
        return shots
    developed = defaultdict(list)
    for shot in sorted(shots, key=lambda shot: shot.main.digest):
        if all(still.name.suffix in _DEVELOPED for still in shot.stills):
            developed[shot.main.name.shot, shot.main.header.camera].append(shot)
    joined = set()
    for shot in lone:
        partners = developed[shot.main.name.shot, shot.main.header.camera]
        for partner in partners:
            a, b = shot.main.header.taken, partner.main.header.taken
            if a and b and abs(seconds_between(a, b)) <= _ONE_PRESS:
                partner.stills += shot.stills
                partner.extras += shot.extras
                partner.clips += shot.clips
                partner.sidecars += shot.sidecars
                partners.remove(partner)
                joined.add(shot)
                break
    return [shot for shot in shots if shot not in joined]


def group_copies(shots: list[Shot]) -> list[list[Shot]]:
    """Each shot to keep, followed by those whose picture is an exact copy of one of its stills."""

    def preference(shot: Shot) -> tuple[object, ...]:
        main = shot.main
        is_withdrawn = any(
            facts.trashed or facts.deleted or facts.no_media for facts in shot.sidecars
        )
        fullness = -len(shot.stills), -len(shot.extras)
        return is_withdrawn, main.name.rank[:2], fullness, len(main.name.stem), str(main.path)

    files = Counter(still.digest for shot in shots for still in shot.stills)
    groups: list[list[Shot]] = []
    rivals = []  # few, so sorting them alone spares a large library
    for shot in shots:
        if any(files[still.digest] > 1 for still in shot.stills):
            rivals.append(shot)
        else:
            groups.append([shot])
    by_digest: dict[str, list[Shot]] = {}
    for shot in sorted(rivals, key=preference):
        group = by_digest.get(shot.main.digest)
        if group is None:
            groups.append(group := [])
        group.append(shot)
        for still in shot.stills:
            by_digest.setdefault(still.digest, group)
    return groups
