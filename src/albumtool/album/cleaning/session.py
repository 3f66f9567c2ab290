"""Setting aside what the owner ticks, once it is sure that nothing has changed since."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

from albumtool.album.cleaning.clutter import EXTRAS, Group, Item, Kind, copy_groups, other_groups
from albumtool.album.duplicate_groups import CopySorter
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import AlbumSource
from albumtool.errors import UsageError
from albumtool.indexing.cache import stamp_of
from albumtool.output.folders.digests import read_digest
from albumtool.output.set_aside import holding, move_back, set_aside, top_of
from albumtool.photos.files import names_in
from albumtool.photos.find import require_folder
from albumtool.photos.names import SIDECAR, natural_key, shot_of, split_suffix
from albumtool.photos.photo import Omission
from albumtool.photos.shots import Shot
from albumtool.progress import Progress
from albumtool.results import Move
from albumtool.system.paths import file_status

Namesakes = Callable[[Path], dict[str, list[str]]]
_TASK = "Checking the files"


def folders_to_clean(album: AlbumSource) -> list[Path]:
    listed = [album] if isinstance(album, str | os.PathLike) else [*album]
    if "" in listed or not listed:
        raise UsageError("give the folders to clean")
    for folder in (folders := [*map(Path, listed)]):
        require_folder(folder)
    return folders


class Cleaner:
    """Not for two threads at once."""

    def __init__(self, album: AlbumSource, loader: AlbumLoader, only_copies: bool) -> None:
        self.found = find_files(album).read_with(with_videos=True)
        source = self.found.source
        self.tops = folders_to_clean(source if isinstance(source, tuple) else [source])
        self.catalog = catalog = loader.catalog(self.found)
        sorter = CopySorter(self.found, catalog, loader)
        self.groups = sorted(
            copy_groups(sorter, catalog), key=lambda g: natural_key(str(g.items[0].photo.path))
        )
        self._seen: dict[Shot, object] = {}
        self._remember()
        if not only_copies:
            self.groups += other_groups(self.found, sorter, catalog, loader)
            self._remember()
        self.group_of = {item: group for group in self.groups for item in group.items}
        self.ticked = {item for item in self.group_of if item.role in EXTRAS}
        self.gone: set[Shot] = set()
        # What was ticked before each change, and the batch and shots that it moved.
        self.history: list[tuple[set[Item], int | None, set[Shot]]] = []

    def _remember(self) -> None:
        namesakes = cache(_namesakes)
        for shot in (item.shot for group in self.groups for item in group.items):
            if shot not in self._seen:
                self._seen[shot] = _state(shot, namesakes)

    def tick(self, items: Collection[Item], is_ticked: bool) -> None:
        free = {item for item in items if item.may_go and item.shot not in self.gone}
        ticked = self.ticked | free if is_ticked else self.ticked - free
        for group in {self.group_of[item] for item in free}:
            if group.kind is Kind.RETAKES and not any(self._staying(group, ticked)):
                raise UsageError("one of the retakes must stay; untick another first")
        if ticked != self.ticked:
            self.history.append((self.ticked, None, set()))
            self.ticked = ticked

    def _staying(self, group: Group, ticked: Collection[Item]) -> Iterator[Shot]:
        return (i.shot for i in group.items if i not in ticked and i.shot not in self.gone)

    def set_aside(self, progress: Progress) -> tuple[list[Move], list[Omission]]:
        """Also returns what stays where it is, with why."""
        items, refused = [item for item in self.group_of if item in self.ticked], []
        with holding(self.tops):
            namesakes = cache(_namesakes)
            is_as_seen = cache(
                lambda shot: _state(shot, namesakes) == self._seen[shot] and _has_its_content(shot)
            )
            going = []
            for done, item in enumerate(items):
                progress.advance(_TASK, done, len(items))
                if why := self._objection(item, is_as_seen):
                    refused.append(Omission(item.photo.path, why))
                else:
                    going.append(item.shot)
            progress.advance(_TASK, len(items), len(items))
            batch, moves = set_aside(
                [*dict.fromkeys(p for shot in going for p in shot.files)], self.tops
            )
        self.history.append((self.ticked, batch if moves else None, set(going)))
        self.ticked, self.gone = set(), self.gone.union(going)
        return moves, refused

    def _objection(self, item: Item, is_as_seen: Callable[[Shot], bool]) -> str | None:
        if not is_as_seen(item.shot):
            return "it, or a file beside it, has changed or gone since it was read"
        if not all(top_of(still.path, self.tops) for still in item.shot.stills):
            return "a link leads to it; clean the folder that it is really in"
        group = self.group_of[item]
        keepers = [item.keeper] if item.keeper else [*self._staying(group, self.ticked)]
        if group.kind is not Kind.JUNK and not any(map(is_as_seen, keepers)):
            return "the file that was to stay for it has changed or gone"
        return None

    def undo(self) -> tuple[list[Move], list[Omission]]:
        if not self.history:
            raise UsageError("there is nothing to undo")
        ticked, batch, shots = self.history[-1]
        moves: list[Move] = []
        stuck: list[Omission] = []
        if batch:
            with holding(self.tops):
                moves, stuck = move_back(self.tops, batch)
        back = {shot for shot in shots if os.path.lexists(shot.main.path)}
        namesakes = cache(_namesakes)
        self._seen |= {shot: _state(shot, namesakes) for shot in back}  # a rename is a change too
        self.gone -= back
        self.ticked = {item for item in ticked if item.shot not in self.gone}
        self.history.pop()
        return moves, stuck


def _namesakes(folder: Path) -> dict[str, list[str]]:
    by_shot = defaultdict(list)
    for name in names_in(folder):
        by_shot[shot_of(name)].append(name)
    return by_shot


def _state(shot: Shot, namesakes: Namesakes) -> object:
    """Its files' stamps, and the sidecars of its name: a new one may hold a star."""
    try:
        stamps = [stamp_of(file_status(path, follow_links=False)) for path in shot.files]
    except OSError:
        return object()
    main = shot.main.path
    return stamps, [
        name for name in namesakes(main.parent)[shot_of(main.name)] if _is_a_sidecar(name)
    ]


def _is_a_sidecar(name: str) -> bool:
    return split_suffix(name)[1] in SIDECAR


def _has_its_content(shot: Shot) -> bool:
    """Read now, as the cache's word is not enough to part with a file."""
    try:
        return all(read_digest(each.path) == each.digest for each in (*shot.stills, *shot.clips))
    except OSError:
        return False
