"""Whether a file's place lets it be the one that stays, or the one that goes."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

from albumtool.photos import names
from albumtool.photos.find import Listing
from albumtool.photos.photo import Catalog
from albumtool.photos.shots import Shot
from albumtool.system.paths import file_status
from albumtool.system.spelling import lowered
from albumtool.system.trees import is_plain_folder


class Whereabouts:
    def __init__(
        self, listing: Listing, catalog: Catalog, picks_in: Callable[[Path], Collection[Path]]
    ) -> None:
        """`picks_in` gives the picks and highlights that albumtool wrote into an output folder."""
        self._listing = listing
        self._picks_in = cache(picks_in)
        self._link_above = cache(self._find_link_above)
        self._status = cache(_status)
        self._described: set[tuple[str, str]] = set()  # shots, by a stray file of their name
        owned = {path for shots in catalog.shots.values() for shot in shots for path in shot.files}
        for path in {each.path for each in (*catalog.left_out, *catalog.skipped)} - owned:
            if not names.is_video(path.name):
                stem = names.parse_name(path.name).stem
                for shot in {lowered(stem), names.parse_name(stem).shot}:
                    self._described.add((os.path.abspath(path.parent), shot))

    def taking_part(self, shots: list[Shot]) -> list[Shot]:
        """Less albumtool's own picks, and what a second mount of a folder shows again."""
        by_place = defaultdict(list)
        for shot in shots:
            path = Path(shot.main.folder, shot.main.path.name)
            is_picked = path.parent.name == names.HIGHLIGHTS
            if not (is_picked or any(path in self._picks_in(folder) for folder in path.parents)):
                place = _identity(self._status(path.parent)), _identity(self._status(path))
                by_place[(*place, path.name) if all(place) else path].append(shot)
        return [first for first, *_ in by_place.values()]

    def may_stay_for(self, keeper: Shot, extra: Shot) -> bool:
        """What a link leads to may be on a card, and gone tomorrow."""
        own = self._link_above(Path(extra.main.folder))
        return all(
            self._status(path)
            and not os.path.islink(path)
            and self._link_above(Path(os.path.abspath(path.parent))) in (None, own)
            for path in keeper.files
        )

    def is_linked(self, shot: Shot) -> bool:
        return os.path.islink(shot.main.path) or bool(self._link_above(Path(shot.main.folder)))

    def free_to_go(self, shots: Sequence[Shot]) -> set[Shot]:
        """Not a link, a file with another name, or one that a file beside it may describe."""
        files = {shot: [still.path for still in shot.media] for shot in shots}
        names_of = Counter(key for paths in files.values() for p in paths for key in self._keys(p))
        return {
            shot
            for shot, paths in files.items()
            if (shot.main.folder, shot.main.name.shot) not in self._described
            and self._listing.other_names.keys().isdisjoint(paths)
            and not any(self._has_another_name(path, names_of) for path in paths)
        }

    def is_listed(self, path: Path) -> bool:
        return path not in self._listing.unlisted

    def _keys(self, path: Path) -> tuple[object, ...]:
        """Its identity; its name and times; and those on its own device."""
        if (status := self._status(path)) is None:
            return ()
        times = lowered(path.name), status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return _identity(status) or times, (times,), (times, status.st_dev)

    def _has_another_name(self, path: Path, counts: Mapping[object, int]) -> bool:
        """A share that is mounted twice gives one file two identities, but not two change times."""
        identity, anywhere, here = [counts[key] for key in self._keys(path)] or (2, 0, 0)
        return identity > 1 or anywhere > here

    def _find_link_above(self, folder: Path) -> Path | None:
        """The innermost link on the way from the album to the absolute `folder`."""
        below = (f for f in (folder, *folder.parents) if f.parent.is_relative_to(self._listing.top))
        return next((f for f in below if not _is_plain(f)), None)


def _status(path: Path) -> os.stat_result | None:
    try:
        return file_status(path)
    except OSError:
        return None


def _identity(status: os.stat_result | None) -> tuple[int, int] | None:
    return (status.st_dev, status.st_ino) if status and status.st_ino else None


def _is_plain(folder: Path) -> bool:
    try:
        return is_plain_folder(folder.lstat())
    except OSError:
        return False
