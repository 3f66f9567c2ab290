"""Groups stills into shots: RAW with JPEG, an original with its edit, and exact copies."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from albumtool.photos import names
from albumtool.photos.header import Header
from albumtool.photos.metadata.facts import Facts


@dataclass(slots=True, eq=False)
class Still:
    path: Path
    folder: str
    name: names.Name
    digest: str
    header: Header

    @classmethod
    def at(cls, path: Path, digest: str, header: Header) -> "Still":
        folder, file = os.path.split(path)
        return cls(path, folder, names.parse_name(file), digest, header)


@dataclass(slots=True, eq=False)
class Shot:
    """The files of one press of the shutter. The first still stands for it."""

    stills: list[Still]
    extras: list[Path] = field(default_factory=list)  # sidecars and a Live Photo's video
    sidecars: list[Facts] = field(default_factory=list)

    @property
    def main(self) -> Still:
        return self.stills[0]


def pair_stills(stills: Iterable[Still]) -> list[Shot]:
    by_name = defaultdict(list)
    for still in stills:
        by_name[still.folder, still.name.shot].append(still)
    shots: list[Shot] = []
    for group in by_name.values():
        shots += [Shot(group)] if len(group) == 1 else _split(group)
    return _join_across_folders(shots)


def _split(group: list[Still]) -> list[Shot]:
    shots: list[Shot] = []
    for still in sorted(group, key=lambda still: (still.name.rank, still.digest, still.path)):
        fitting = [shot for shot in shots if all(_is_version(s, still) for s in shot.stills)]
        same_case = [shot for shot in fitting if shot.main.name.stem == still.name.stem]
        if fitting:
            (same_case or fitting)[0].stills.append(still)
        else:
            shots.append(Shot([still]))
    return shots


def _is_version(first: Still, second: Still) -> bool:
    """Whether two stills with one name show the same shot."""
    a, b = first.header.taken, second.header.taken
    gap = abs(a.replace(tzinfo=None) - b.replace(tzinfo=None)).total_seconds() if a and b else None
    if first.name.rank[:2] != second.name.rank[:2]:  # RAW and developed, or edited and not
        return gap is None or gap <= 1  # phones stamp the two files one after the other
    differ = first.name.rank != second.name.rank or (
        first.name.suffix != second.name.suffix and first.name.suffix not in names.JPEG
    )
    return differ and gap is not None and gap < 1


def _join_across_folders(shots: list[Shot]) -> list[Shot]:
    """Joins a RAW in a folder of its own to the picture with its name, second and camera."""

    def key(still: Still) -> tuple[object, ...]:
        taken = still.header.taken
        return still.name.shot, still.header.camera, taken and taken.timetuple()[:6]

    lone = [s for s in shots if s.main.name.suffix in names.RAW and s.main.header.taken]
    if not lone:
        return shots
    developed: dict[tuple[object, ...], Shot] = {}
    for shot in sorted(shots, key=lambda shot: shot.main.digest):
        if not any(still.name.suffix in names.RAW for still in shot.stills):
            developed.setdefault(key(shot.main), shot)
    joined = set()
    for shot in lone:
        if partner := developed.pop(key(shot.main), None):
            partner.stills += shot.stills
            joined.add(shot)
    return [shot for shot in shots if shot not in joined]


def group_copies(shots: list[Shot]) -> list[list[Shot]]:
    """Each shot to keep, followed by those whose picture is an exact copy of one of its stills."""

    def preference(shot: Shot) -> tuple[object, ...]:
        main = shot.main
        is_trashed = any(facts.trashed for facts in shot.sidecars)
        fullness = -len(shot.stills), -len(shot.extras)
        return is_trashed, main.name.rank[:2], fullness, len(main.name.stem), str(main.path)

    groups: list[list[Shot]] = []
    by_digest: dict[str, list[Shot]] = {}
    for shot in sorted(shots, key=preference):
        group = by_digest.get(shot.main.digest)
        if group is None:
            groups.append(group := [])
        group.append(shot)
        for still in shot.stills:
            by_digest.setdefault(still.digest, group)
    return groups
