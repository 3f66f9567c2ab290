"""What has to be written into an organized library, and what is due to go. Changes nothing."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.events.labels import everyday
from albumtool.output.copies import Recipe, Wanted
from albumtool.output.destination import Destination
from albumtool.output.file_names import Names, folded, safe_name
from albumtool.output.library_moves import HIGHLIGHTS, Listing
from albumtool.output.manifest import File, Folder, Item, Manifest, Role
from albumtool.photos.records import Omission, Photo


@dataclass(frozen=True, slots=True)
class Step:
    """An item as it stands, and the files that it is still to get."""

    item: Item
    original: Path | None = None  # None if it has left the library
    wanted: tuple[Wanted, ...] = ()


@dataclass
class Plan:
    folders: dict[str, Folder]
    steps: list[Step] = field(default_factory=list)
    former: list[Item] = field(default_factory=list)
    skipped: list[Omission] = field(default_factory=list)


class Planner:
    def __init__(
        self,
        place: Destination,
        manifest: Manifest,
        listing: Listing,
        recipe: Recipe,
        regroup: bool,
    ) -> None:
        self._place = place
        self._listing = listing
        self._recipe = recipe
        self._regroup = regroup
        self._plan = Plan({folder.path: folder for folder in manifest.folders})
        self._unseen: dict[tuple[str, Role], Item] = {}
        self._former: dict[tuple[str, str], list[Item]] = defaultdict(list)
        for item in manifest.items:
            if item.role == "former":
                self._retire(item)
            else:
                self._unseen[item.photo, item.role] = item
        # The name of a deleted copy stays taken, or another photo would be mistaken for it.
        listed = (file.name for item in manifest.items for file in item.files)
        self._names: dict[str, Names] = defaultdict(Names)
        for name in (*listing.files, *listing.folders, *listed):
            folder, base = posixpath.split(name)
            self._names[folded(folder)].add(base)
        self._not_folders = set(map(folded, listing.files))
        self._originals: set[str] = set()

    def add(self, folder: Folder, photos: Sequence[Photo], highlights: Sequence[Photo]) -> None:
        if self._regroup and folder.path in self._plan.folders:
            self._plan.folders[folder.path] = replace(
                folder, name=self._plan.folders[folder.path].name
            )
        folder = self._plan.folders.setdefault(folder.path, folder)
        keywords = []
        if folder.holds == "event":
            keywords = [folder.name, *([everyday(folder.label)] if folder.label else [])]
            self._names[folded(folder.path)].add(HIGHLIGHTS)
        picked = {photo.digest for photo in highlights}
        for photo in photos:
            highlight = photo.digest in picked
            try:
                wanted = self._recipe.files(photo, keywords, highlight=highlight)
            except PhotoError as error:
                self._plan.skipped.append(Omission(photo.path, str(error)))
                continue
            self._originals.update(each.file.source.path for each in wanted[:1] if each.file.source)
            self._add(photo, "photo", folder.path, wanted)
            if highlight:
                self._add(photo, "highlight", folder.path, wanted)
            elif item := self._unseen.pop((photo.digest, "highlight"), None):
                if self._is_the_users_doing(item):
                    # No longer the event's highlight, but what the user did to it is remembered.
                    self._plan.steps.append(Step(replace(item, home="")))
                else:
                    self._retire(item)

    def finish(self) -> Plan:
        plan = self._plan
        for item in self._unseen.values():  # its original has left the library
            picture = item.picture
            if picture and picture.form == "link" and picture.content[1] in self._originals:
                self._retire(item)  # the original was edited, and has a new link
            elif picture:
                plan.steps.append(Step(item))
        plan.former = [item for items in self._former.values() for item in items]
        homes = {item.home for item in (*plan.former, *(step.item for step in plan.steps))}
        plan.folders = {path: folder for path, folder in plan.folders.items() if path in homes}
        return plan

    def _add(self, photo: Photo, role: Role, home: str, wanted: list[Wanted]) -> None:
        item = self._unseen.pop((photo.digest, role), None)
        if item and item.picture and item.home != home and (self._regroup or role == "highlight"):
            if self._is_the_users_doing(item):
                item = replace(item, home=home)
            else:
                self._retire(item)
                item = None

        folder = posixpath.join(home, HIGHLIGHTS) if role == "highlight" else home
        if not (item and item.picture):
            item = self._revive(photo, folder, role, home)
        if item is None:
            self._require_no_link(folder)
            stem = f"{folder}/{self._names[folded(folder)].claim(safe_name(photo.path.stem))}"
            item = Item(photo.digest, role, stem, stem + wanted[0].file.name, (), home=home)
            missing = [each.under(stem) for each in wanted]
        elif item.main in self._listing.files:
            missing = self._missing(item, wanted)
        else:
            missing = []
        self._plan.steps.append(Step(item, photo.path, tuple(missing)))

    def _missing(self, item: Item, wanted: list[Wanted]) -> list[Wanted]:
        """Late companions, sidecars that are out of date, and links whose original has moved."""
        have = {folded(file.name): file for file in item.files}
        missing = []
        for each in wanted:
            name = item.main if each is wanted[0] else item.stem + each.file.name
            if each.file.source and self._place.holds(each.file.source):
                continue  # the library's reader met our own copy
            file = have.get(folded(name))
            if file is None and self._place.status(name):
                if each.file.source and each.file.form != "xmp":
                    self._report_obstacle(each.file, name)
            elif file is None or self._is_out_of_date(file, each.file):
                missing.append(
                    Wanted(replace(each.file, name=file.name if file else name), each.content)
                )
        return missing

    def _is_out_of_date(self, file: File, wanted: File) -> bool:
        if wanted.form != "xmp" and not (wanted.form == file.form == "link"):
            return False
        if file.content == wanted.content or file.name not in self._listing.files:
            return False
        return self._place.reason_to_stay(file) is None

    def _report_obstacle(self, wanted: File, name: str) -> None:
        path = self._place.path / name
        if wanted.source and self._place.digests.of(path) != self._place.digests.of(
            original := Path(wanted.source.path)
        ):
            self._plan.skipped.append(Omission(original, f"another file has the name {path}"))

    def _is_the_users_doing(self, item: Item) -> bool:
        return item.moved or (item.picture is not None and item.main not in self._listing.files)

    def _retire(self, item: Item) -> None:
        files = tuple(file for file in item.files if file.name in self._listing.files)
        if files and not item.moved:  # what the user moved is theirs from here on
            key = item.photo, posixpath.dirname(item.stem)
            self._former[key].append(replace(item, role="former", files=files))

    def _revive(self, photo: Photo, folder: str, role: Role, home: str) -> Item | None:
        """A copy that was due to leave `folder` and is wanted there again."""
        candidates = self._former.get((photo.digest, folder), [])
        for item in candidates:
            if item.picture:
                candidates.remove(item)
                return replace(item, role=role, home=home)
        return None

    def _require_no_link(self, folder: str) -> None:
        while folder:
            if folded(folder) in self._not_folders:
                raise AlbumtoolError(
                    f"Cannot write into {self._place.path / folder}: it is a link or a file, not "
                    "a folder. Move it out of the way."
                )
            folder = posixpath.dirname(folder)
