"""Gives each shot its sidecars and its Live Photo video, and reads the sidecars."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from albumtool.errors import PhotoError
from albumtool.photos import names
from albumtool.photos.files import read_file
from albumtool.photos.limits import MAX_SIDECAR_BYTES
from albumtool.photos.metadata import takeout
from albumtool.photos.metadata.facts import Facts
from albumtool.photos.metadata.xmp import parse_xmp
from albumtool.photos.photo import Omission
from albumtool.photos.shots import Shot
from albumtool.progress import Progress


class _File(NamedTuple):
    name: names.Name
    shot: (
        Shot | None
    )  # None for a skipped still or a video of its own: no other photo gets its sidecar


def attach_extras(
    shots: list[Shot], unusable: Iterable[Path], extras: Iterable[Path], progress: Progress
) -> tuple[list[Omission], list[Omission]]:
    """Adds to the shots. Returns the extras that are skipped, and those that belong to none."""
    by_folder = defaultdict(list)
    for path in extras:
        folder, file = os.path.split(path)
        by_folder[folder].append((names.parse_name(file), path))
    files = defaultdict(list)
    for shot in shots:
        for still in shot.stills:
            if still.folder in by_folder:
                files[still.folder].append(_File(still.name, shot))
    for path in unusable:
        folder, file = os.path.split(path)
        files[folder].append(_File(names.parse_name(file), None))

    skipped, left_out = [], []
    for folder, found in by_folder.items():
        owners = _Owners(files[folder])
        # Videos come first, because they have sidecars of their own.
        for name, path in sorted(found, key=lambda extra: extra[0].suffix not in names.VIDEO):
            try:
                if not owners.attach(name, path, progress):
                    left_out.append(Omission(path, names.why_unused(path.name)))
            except PhotoError as error:
                skipped.append(Omission(path, str(error)))
    return skipped, left_out


class _Owners:
    """The files of one folder, by each name that a sidecar of theirs could have."""

    def __init__(self, files: list[_File]) -> None:
        self._files = files
        self._by_shot: dict[str, list[_File]] = defaultdict(list)
        self._by_key: dict[takeout.Key, list[_File]] = defaultdict(list)
        for file in files:
            self._by_shot[file.name.shot].append(file)

    def attach(self, name: names.Name, path: Path, progress: Progress) -> bool:
        if name.suffix == ".json":
            return self._attach_takeout(name, path, progress)
        shot = self._named_by(name)
        if name.suffix in names.VIDEO:
            self._files.append(video := _File(name, shot))
            self._by_shot[name.shot].append(video)
        if shot is None:
            return False
        if name.suffix == ".xmp":
            try:
                shot.sidecars.append(parse_xmp(read_file(path, MAX_SIDECAR_BYTES)[0]))
            except ValueError as error:
                progress.warn(f"{path} is not valid XMP, so what it says is ignored: {error}")
        shot.extras.append(path)
        return True

    def _named_by(self, name: names.Name) -> Shot | None:
        """The owner of x.xmp or of x.jpg.xmp."""
        inner = names.parse_name(name.stem)
        if inner.suffix in names.STILL or inner.suffix in names.VIDEO:
            name = inner
            same = self._by_shot.get(name.shot, [])
            files = [file for file in same if file.name.suffix == name.suffix]
        else:
            files = self._by_shot.get(name.shot, [])
        usable = [file for file in files if file.shot]
        same_case = [file for file in files if file.name.stem == name.stem]
        # Lightroom writes x.xmp for a RAW only, and a Live Photo is HEIF or JPEG.
        likely = names.RAW if name.suffix == ".xmp" else names.HEIF | names.JPEG
        typical = [file for file in usable if file.name.suffix in likely]
        return _only_shot(same_case) or _only_shot(usable) or _only_shot(typical)

    def _attach_takeout(self, name: names.Name, path: Path, progress: Progress) -> bool:
        if not self._by_key:
            for file in self._files:
                for key in takeout.photo_keys(file.name):
                    self._by_key[key].append(file)
        target, counter = takeout.sidecar_key(name.stem)
        files = self._by_key.get((target, counter), [])
        # Long names that clip alike get sidecars with a counter which they themselves lack.
        alike = self._by_key.get((target, ""), []) if len(target) >= takeout.CLIPPED_LENGTH else []
        if not any(file.shot for file in files or alike):
            return False
        try:
            facts, title = takeout.parse_takeout(read_file(path, MAX_SIDECAR_BYTES)[0])
        except ValueError as error:
            progress.warn(f"{path} is not valid JSON, so what it says is ignored: {error}")
            facts, title = Facts(), ""
        shot = _only_shot(files)
        if shot is None:
            wanted = names.split_suffix(title)
            shot = _only_shot([file for file in files if name.stem.startswith(file.name.stem)])
            shot = shot or _only_shot([file for file in files or alike if file.name[:2] == wanted])
        if shot is not None:
            shot.sidecars.append(facts)
            shot.extras.append(path)
        return shot is not None


def _only_shot(files: list[_File]) -> Shot | None:
    shots = {file.shot for file in files}
    return shots.pop() if len(shots) == 1 else None
