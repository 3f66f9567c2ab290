"""Gives each shot its sidecars and its Live Photo video, and reads the sidecars."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from albumtool.errors import PhotoError
from albumtool.photos import names
from albumtool.photos.export_parts import as_one_export
from albumtool.photos.files import read_file
from albumtool.photos.limits import MAX_SIDECAR_BYTES
from albumtool.photos.metadata import takeout
from albumtool.photos.metadata.dates import seconds_between
from albumtool.photos.metadata.facts import UNREAD, DateSource, Facts
from albumtool.photos.metadata.precedence import is_within_a_zone
from albumtool.photos.metadata.thumbnails import thumbnail_facts
from albumtool.photos.metadata.xmp import parse_xmp
from albumtool.photos.photo import Omission
from albumtool.photos.shots import Corrections, Shot, Still
from albumtool.progress import Progress
from albumtool.system.paths import folder_of
from albumtool.system.spelling import lowered

LONGEST_LIVE = 8  # seconds
_QUARTER_HOUR = 900
_NOT_PICKED = "It may hide or reject its photo, which is therefore not picked"


class _File(NamedTuple):
    name: names.Name
    shot: Shot | None  # None for a file that is not used: no other photo gets its sidecar


class _Extra(NamedTuple):
    folder: str
    name: names.Name
    path: Path


def corrections_in(extras: Sequence[Path]) -> Corrections:
    """Reads an XMP sidecar ahead of the rest, for a pair whose own times disagree."""
    by_name = cache(lambda: {lowered(os.path.abspath(path)): path for path in extras})

    def corrections(still: Still) -> list[datetime]:
        times: list[datetime] = []
        for name in (still.path.name, still.name.stem):
            if path := by_name().get(lowered(os.path.join(still.folder, f"{name}.xmp"))):
                with suppress(PhotoError, ValueError):
                    stamps = parse_xmp(read_file(path, MAX_SIDECAR_BYTES)[0]).stamps
                    times += (each.time for each in stamps if each.source is DateSource.SIDECAR)
        return times

    return corrections


def attach_extras(
    shots: list[Shot],
    unusable: Iterable[Path],
    extras: Iterable[Path],
    videos: Mapping[Path, Still],
    progress: Progress,
) -> tuple[list[Omission], list[Path]]:
    """Adds to the shots, and adds a shot for each of the `videos` that is no companion.

    Returns the extras that are skipped, and those that belong to none.
    """
    absolute = cache(os.path.abspath)
    files = [(still.folder, _File(still.name, shot)) for shot in shots for still in shot.stills]
    files += [(absolute(p.parent), _File(names.parse_name(p.name), None)) for p in unusable]
    every = [_Extra(absolute(folder_of(p)), names.parse_name(p.name), p) for p in extras]
    skipped: list[Omission] = []

    def unclaimed(waiting: list[_Extra], claim: Callable[[_Owners, _Extra], bool]) -> list[_Extra]:
        # A file's own folder has the first claim, before the same in an export's other parts.
        keys: tuple[Callable[[str], str], ...] = (str, as_one_export)
        for key in keys:
            owners = {key(each.folder): _Owners(skipped, progress) for each in waiting}
            for folder, file in files if owners else ():
                if here := owners.get(key(folder)):
                    here.add(file)
            waiting = [each for each in waiting if not claim(owners[key(each.folder)], each)]
            if all(as_one_export(each.folder) == each.folder for each in waiting):
                break
        return waiting

    def join(owners: _Owners, video: _Extra) -> bool:
        if shot := owners.owner_of_video(video.name, videos.get(video.path)):
            shot.extras.append(video.path)
            shot.clips += [videos[video.path]] if video.path in videos else []
            files.append((video.folder, _File(video.name, shot)))
        return shot is not None

    # Videos come first, and then their small copies, because both have sidecars of their own.
    strays = []
    for kind in (names.VIDEO - names.PROXY, names.PROXY):
        for video in unclaimed([each for each in every if each.name.suffix in kind], join):
            shot = Shot([videos[video.path]]) if video.path in videos else None
            files.append((video.folder, _File(video.name, shot)))
            shots += [shot] if shot else []
            strays += [] if shot else [video]
    sidecars = [each for each in every if each.name.suffix not in names.VIDEO]
    strays += unclaimed(sidecars, lambda owners, each: owners.attach(each.name, each.path))
    return skipped, [each.path for each in strays]


class _Owners:
    """The files of one folder, by each name that a sidecar of theirs could have."""

    def __init__(self, skipped: list[Omission], progress: Progress) -> None:
        self._skipped = skipped
        self._progress = progress
        self._by_shot: dict[str, list[_File]] = defaultdict(list)
        self._namesakes: dict[str, list[Shot]] = defaultdict(list)  # numbered or not
        self._by_live_id: dict[str, list[Shot]] = defaultdict(list)
        self._by_key: dict[takeout.Key, list[_File]] = defaultdict(list)

    def add(self, file: _File) -> None:
        self._by_shot[file.name.shot].append(file)
        if file.shot and file.name is file.shot.main.name and file.name.suffix in names.STILL:
            self._namesakes[names.unnumbered(file.name.shot)].append(file.shot)
            if live_id := _live_id(file.shot):
                self._by_live_id[live_id].append(file.shot)

    def owner_of_video(self, name: names.Name, video: Still | None) -> Shot | None:
        """The video that it is a small copy of, or the still whose Live Photo it is."""
        shot = self._named_by(name)
        if name.suffix in names.PROXY:
            return shot
        if video is None or name.suffix not in names.LIVE_VIDEO:
            return None
        # Where names collide, an export may number a still and its video differently.
        namesakes = self._namesakes.get(names.unnumbered(name.shot), [])
        at_once = [each for each in namesakes if len(namesakes) > 1 and _is_at_once(each, video)]
        likeliest = self._by_live_id.get(video.header.live_id) or at_once
        shot = likeliest[0] if len(likeliest) == 1 else shot
        if shot is None or len({_live_id(shot), video.header.live_id} - {""}) > 1:
            return None
        taken, filmed = shot.main.own_time, video.header.stamps
        is_apart = taken and filmed and not is_within_a_zone(taken, filmed[0].time)
        return None if is_apart or (video.header.seconds or 0) > LONGEST_LIVE else shot

    def attach(self, name: names.Name, path: Path) -> bool:
        """Whether the file is accounted for, as a companion or as skipped."""
        if name.suffix == ".json":
            return self._attach_takeout(name, path)
        shot = self._named_by(name)
        first = names.first_version(path.name)
        is_version = first != path.name and not os.path.lexists(path.with_suffix(""))
        if shot is None and is_version:
            shot = self._named_by(names.parse_name(first))
        if shot is None:
            return False
        if name.suffix == ".xmp":
            content = self._content(path)
            try:
                facts = UNREAD if content is None else parse_xmp(content)
            except ValueError as error:
                self._progress.warn(f"{path} is not valid XMP: {error}. {_NOT_PICKED}")
                facts = UNREAD
            version_of = lowered(first if is_version else path.name)
            shot.sidecars.append(replace(facts, version_of=version_of))
            if is_version and not os.path.lexists(path.with_name(first)):
                shot.sidecars.append(Facts(version_of=version_of))  # the first, still untouched
            if content is None:
                return True
        elif name.suffix == ".thm":
            shot.sidecars.append(thumbnail_facts(path))
        shot.extras.append(path)
        return True

    def _content(self, path: Path) -> bytes | None:
        try:
            return read_file(path, MAX_SIDECAR_BYTES)[0]
        except PhotoError as error:
            self._skipped.append(Omission(path, f"{error}. {_NOT_PICKED}"))
            return None

    def _named_by(self, name: names.Name) -> Shot | None:
        """The owner of x.xmp or of x.jpg.xmp."""
        inner = names.parse_name(name.stem)
        if inner.suffix in names.STILL or inner.suffix in names.VIDEO:
            name = inner
            same = self._by_shot.get(name.shot, [])
            files = [file for file in same if file.name.suffix == name.suffix]
        else:
            files = self._by_shot.get(name.shot, [])
        if name.suffix in (*names.PROXY, ".srt"):
            files = [file for file in files if file.name.suffix in names.VIDEO]
        usable = [file for file in files if file.shot]
        same_case = [file for file in files if file.name.stem == name.stem]
        # Lightroom writes x.xmp for a RAW only, and a Live Photo is HEIF or JPEG.
        likely = names.RAW if name.suffix == ".xmp" else names.HEIF | names.JPEG
        likely = names.VIDEO if name.suffix == ".thm" else likely
        typical = [file for file in usable if file.name.suffix in likely]
        stills = [file for file in usable if file.name.suffix in names.STILL]
        return next(filter(None, map(_only_shot, (same_case, usable, typical, stills))), None)

    def _attach_takeout(self, name: names.Name, path: Path) -> bool:
        if not self._by_key:
            for file in (file for files in self._by_shot.values() for file in files):
                for key in takeout.photo_keys(file.name):
                    self._by_key[key].append(file)
        target, counter = takeout.sidecar_key(name.stem)
        files = self._by_key.get((target, counter), [])
        # Long names that clip alike get sidecars with a counter which they themselves lack.
        alike = self._by_key.get((target, ""), []) if len(target) >= takeout.CLIPPED_LENGTH else []
        candidates = files or alike
        if not any(file.shot for file in candidates):
            return False
        content, facts, title = self._content(path), UNREAD, ""
        try:
            facts, title = (facts, title) if content is None else takeout.parse_takeout(content)
        except ValueError as error:
            self._progress.warn(f"{path} is not valid JSON: {error}. {_NOT_PICKED}")
        wanted = names.split_suffix(title)
        shot = (
            _only_shot(files)
            or _only_shot([file for file in files if name.stem.startswith(file.name.stem)])
            or _only_shot([file for file in alike or files if file.name[:2] == wanted])
            or _only_shot([f for f in files if takeout.split_counter(f.name.shot)[1] == counter])
        )
        if shot is not None:
            shot.sidecars.append(facts)
            shot.extras += [] if content is None else [path]
        elif facts.hidden or facts.trashed or facts.unread:  # it is meant for one of them
            for each in filter(None, {file.shot for file in candidates}):
                each.sidecars.append(Facts(hidden=facts.hidden, unread=not facts.hidden))
        return shot is not None or content is None


def _live_id(shot: Shot) -> str:
    return max(still.header.live_id for still in shot.stills)


def _is_at_once(shot: Shot, video: Still) -> bool:
    """But for a time zone, as a video's header is in UTC."""
    taken, filmed = shot.main.own_time, video.own_time
    if not (taken and filmed and is_within_a_zone(taken, filmed)):
        return False
    return abs(math.remainder(seconds_between(taken, filmed), _QUARTER_HOUR)) <= LONGEST_LIVE


def _only_shot(files: list[_File]) -> Shot | None:
    shots = {file.shot for file in files}
    return shots.pop() if len(shots) == 1 else None
