"""What has to be written into an organized library, and what is due to go. Changes nothing."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.missing_copies import WhyMissing
from albumtool.output.folders.contents import Contents
from albumtool.output.folders.file_making import (
    CopyOptions,
    Wanted,
    from_original,
    own_names,
    renamed,
)
from albumtool.output.folders.file_names import Names, folded
from albumtool.output.folders.library_by_hand import spanning
from albumtool.output.folders.library_moves import OutputListing
from albumtool.output.folders.library_updates import Update, plan_update
from albumtool.output.folders.manifest import File, Folder, Form, Item, Manifest, Role
from albumtool.paths import real_path
from albumtool.photos.names import HIGHLIGHTS, PRIVATE_FOLDER, SIDECAR, split_suffix
from albumtool.photos.photo import Omission, Photo
from albumtool.rights import UNLIMITED, Rights

UNREADABLE = "Unreadable"
EARLIER = "Earlier versions"


@dataclass(frozen=True, slots=True)
class Step:
    """An item as it stands, and the files that it is still to get."""

    item: Item
    original: Path | None = None  # None if it has left the library
    wanted: tuple[Wanted, ...] = ()
    retagged: frozenset[str] = frozenset()  # listed files that may be replaced as they are
    spares: tuple[tuple[str, File], ...] = ()  # and those that may be once this copy of them exists


@dataclass
class Plan:
    folders: dict[str, Folder]
    steps: list[Step] = field(default_factory=list)
    former: list[Item] = field(default_factory=list)
    skipped: list[Omission] = field(default_factory=list)
    uncopied: dict[str, WhyMissing] = field(default_factory=dict)  # by the original's real path
    rights: dict[str, Rights] = field(default_factory=dict)  # of files that are already written
    common_rights: Rights = UNLIMITED


class Planner:
    def __init__(
        self,
        output: Contents,
        manifest: Manifest,
        listing: OutputListing,
        options: CopyOptions,
        regroup: bool,
        present: Collection[str],  # the digests of the library's photos
    ) -> None:
        self._output = output
        self._listing = listing
        self._options = options
        self._regroup = regroup
        self._plan = Plan({folder.path: folder for folder in manifest.folders})
        self._paths = {folder.name: folder.path for folder in manifest.folders}
        self._unseen: dict[tuple[str, Role], Item] = {}
        self._former: dict[tuple[str, str], list[Item]] = defaultdict(list)
        for item in manifest.items:
            if item.role == "former":
                self._retire(item)
            else:
                self._unseen[item.photo, item.role] = item
        # The name of a deleted copy stays taken, or another photo would be mistaken for it.
        listed = (file.name for item in manifest.items for file in item.files)
        self._taken: dict[str, list[str]] = defaultdict(list)
        for name in {*listing.files, *listing.folders, *listed}:
            folder, base = posixpath.split(name)
            self._taken[folded(folder)].append(base)
        self._names: dict[str, Names] = {}
        self._not_folders = set(map(folded, listing.files))
        self._originals: set[str] = set()
        self._gone: dict[int, list[Item]] = defaultdict(list)  # by their picture's size
        for item in manifest.items:
            if item.role == "photo" and item.photo not in present and item.picture:
                self._gone[item.picture.size].append(item)
        self._absorbed: set[str] = set()
        self._lone_files: dict[str, Step] = {}  # by digest

    def path_of(self, name: str) -> str:
        """Where the folder that albumtool called `name` is now."""
        return self._paths.get(name, name)

    def add(
        self,
        folder: Folder,
        photos: Sequence[Photo],
        highlights: Sequence[Photo],
        fingerprints: Mapping[str, str],
    ) -> None:
        if old := self._plan.folders.get(folder.path):
            is_redone = self._regroup and not old.by_hand
            days = spanning(old.days, folder.days)
            folder = replace(folder if is_redone else old, name=old.name, days=days)
        self._plan.folders[folder.path] = folder
        keywords = []
        if folder.holds == "event":
            keywords = [folder.name, *([folder.occasion] if folder.occasion else [])]
        picked = {photo.digest for photo in highlights}
        for photo in photos:
            highlight = photo.digest in picked
            try:
                wanted = self._options.files(photo, keywords, highlight=highlight)
            except PhotoError as error:
                self._plan.skipped.append(Omission(photo.path, str(error)))
                continue
            self._originals.update(each.file.source.path for each in wanted[:1] if each.file.source)
            step = self._step(photo.path, photo.digest, "photo", folder.path, self._once(wanted))
            if (fingerprint := fingerprints.get(photo.digest, "")) != step.item.fingerprint:
                step = replace(step, item=replace(step.item, fingerprint=fingerprint))
            self._plan.steps.append(step)
            self._keep_own_sidecars(photo, step)
            if item := self._unseen.pop((photo.digest, "file"), None):
                self._retire(item)  # it can be read now
            if highlight:
                step = self._step(photo.path, photo.digest, "highlight", folder.path, wanted)
                self._plan.steps.append(step)
            elif item := self._unseen.pop((photo.digest, "highlight"), None):
                if self._is_the_users_doing(item):
                    # No longer the event's highlight, but what the user did to it is remembered.
                    self._plan.steps.append(Step(replace(item, home="")))
                else:
                    self._retire(item)

    def _once(self, wanted: list[Wanted]) -> list[Wanted]:
        """Less the companions that an earlier run took for a photo of their own, and copied."""

        def is_copied_as(each: Wanted, file: File | None) -> bool:
            source = each.file.source
            if not (source and file and file.size == source.size and file.form == "copy"):
                return False
            digest = self._output.digests.remembered(Path(source.path))
            return digest == file.digest and file.name in self._listing.files

        picture, *companions = wanted
        earlier = [
            item
            for each in companions
            for item in self._gone.get(each.file.size, ())
            if is_copied_as(each, item.picture)
        ]
        self._absorbed.update(item.photo for item in earlier)
        files = [file for item in earlier for file in item.files]
        return [picture, *(c for c in companions if not any(is_copied_as(c, f) for f in files))]

    def _is_outdated(self, highlight: Item) -> bool:
        """Its original is there, but is now another photo's companion, a preview or in the bin."""
        source = highlight.picture.source if highlight.picture else None
        if highlight.moved or source is None:
            return False
        is_there = self._output.digests.remembered(Path(source.path)) == highlight.photo
        return is_there or highlight.photo in self._absorbed

    def add_unreadable(self, path: Path) -> None:
        """A picture that albumtool cannot decode is still the user's."""
        self._add_lone_file(path, UNREADABLE, "link" if self._options.mode == "link" else "copy")

    def finish(self) -> Plan:
        plan = self._plan
        plan.steps += self._lone_files.values()
        for item in self._unseen.values():  # its original has left the library
            picture = item.picture
            if picture and picture.form == "link" and picture.content[1] in self._originals:
                self._retire(item)  # the original was edited, and has a new link
            elif item.role == "highlight" and self._is_outdated(item):
                self._retire(item)
            elif item.files:
                plan.steps.append(Step(item))
        # Lone files come first, as an old version is set aside before it is replaced.
        plan.steps.sort(key=lambda s: (0, s.item.photo) if s.item.role == "file" else (1, ""))
        plan.former = [item for items in self._former.values() for item in items]
        homes = {item.home for item in (*plan.former, *(step.item for step in plan.steps))}
        plan.folders = {path: folder for path, folder in plan.folders.items() if path in homes}
        return plan

    def _step(self, path: Path, digest: str, role: Role, home: str, wanted: list[Wanted]) -> Step:
        for each in wanted:
            self._plan.common_rights &= each.rights
        item = self._unseen.pop((digest, role), None)
        crosses = item is not None and self.path_of(PRIVATE_FOLDER) in (home, item.home)
        follows_home = role == "highlight" or (role == "photo" and (self._regroup or crosses))
        if item and item.picture and item.home != home and follows_home:
            if self._is_the_users_doing(item):
                item = item if item.moved and role == "photo" else replace(item, home=home)
            else:
                self._set_old_sidecars_aside(item)
                self._retire(item)
                item = None

        folder = posixpath.join(home, HIGHLIGHTS) if role == "highlight" else home
        if not (item and (item.picture or (item.files and item.main not in self._listing.files))):
            item = self._revive(digest, folder, role, home)
        if item is None:
            if link := self._link_above(folder):
                raise AlbumtoolError(
                    f"Cannot write into {self._output.path / link}: it is a link or a file, not "
                    "a folder. Move it out of the way."
                )
            named = renamed(wanted, self._names_in(folder).claim_files(own_names(wanted)), folder)
            return Step(Item(digest, role, named[0].file.name, (), home=home), path, tuple(named))
        if item.picture and item.main not in self._listing.files:
            is_linked = self._link_above(posixpath.dirname(item.main))
            why = WhyMissing.LINKED if is_linked else WhyMissing.DELETED
            sources = (each.file.source.path for each in wanted if each.file.source)
            self._note_uncopied(role, dict.fromkeys(sources, why))
            return Step(item, path)
        return self._updating(path, plan_update(self._output, self._listing, item, wanted))

    def _updating(self, path: Path, update: Update) -> Step:
        self._plan.rights |= update.rights
        self._note_uncopied(update.item.role, update.uncopied)
        for file in update.blocked:
            self._report_obstacle(file)
        spares = []
        for file in update.last_copies:
            home = posixpath.join(EARLIER, update.item.home).rstrip("/")
            if spare := self._add_lone_file(
                self._output.path / file.name, home, "copy", again=True
            ):
                spares.append((file.name, replace(file, name=spare.item.main, form="copy")))
        wanted = tuple(update.wanted)
        return Step(update.item, path, wanted, frozenset(update.retagged), tuple(spares))

    def _set_old_sidecars_aside(self, item: Item) -> None:
        """Or the very change that hid a photo would keep its copy in the event."""
        output = self._output
        for file in item.files:
            is_sidecar = file.form == "copy" and split_suffix(file.name)[1] in SIDECAR
            if is_sidecar and output.reason_to_stay(file) and output.is_unedited(file):
                home = posixpath.join(EARLIER, item.home).rstrip("/")
                self._add_lone_file(output.path / file.name, home, "copy", again=True)

    def _keep_own_sidecars(self, photo: Photo, step: Step) -> None:
        """A sidecar that `--xmp` adds to has no identical copy beside its photo."""
        files = {file.name: file for file in (*step.item.files, *(w.file for w in step.wanted))}
        if self._options.mode == "link" or not any(f.form == "xmp" for f in files.values()):
            return
        copied = {f.source.path for f in files.values() if f.form == "copy" and f.source}
        for path in photo.companions:
            if path.suffix.lower() == ".xmp" and real_path(path) not in copied:
                self._add_lone_file(path, posixpath.join(EARLIER, step.item.home), "copy")

    def _add_lone_file(self, path: Path, name: str, form: Form, again: bool = False) -> Step | None:
        """A file by itself in the folder `name`: `again` even if its copy was deleted or edited."""
        digest = self._output.digests.remembered(path)
        if digest is None:
            return None
        known = self._lone_files.get(digest)
        item = known.item if known else self._unseen.get((digest, "file"))
        if again and item and item.picture and not self._output.is_unedited(item.picture):
            self._unseen.pop((digest, "file"), None)
        elif known:
            return known
        home = self.path_of(name)
        self._plan.folders.setdefault(home, Folder(home, name, "files"))
        try:
            wanted = from_original(path, path.name, form, digest)
        except PhotoError:
            return None
        self._lone_files[digest] = self._step(path, digest, "file", home, [wanted])
        return self._lone_files[digest]

    def _note_uncopied(self, role: Role, originals: Mapping[str, WhyMissing]) -> None:
        if role != "highlight":
            self._plan.uncopied.update(originals)

    def _names_in(self, folder: str) -> Names:
        key = folded(folder)
        if key not in self._names:
            self._names[key] = Names([HIGHLIGHTS, *self._taken[key]])
        return self._names[key]

    def _report_obstacle(self, wanted: File) -> None:
        path, digests = self._output.path / wanted.name, self._output.digests
        if wanted.source and digests.of(path) != digests.of(original := Path(wanted.source.path)):
            self._plan.skipped.append(Omission(original, f"another file has the name {path}"))

    def _is_the_users_doing(self, item: Item) -> bool:
        return item.moved or (item.picture is not None and item.main not in self._listing.files)

    def _retire(self, item: Item) -> None:
        files = tuple(file for file in item.files if file.name in self._listing.files)
        if files and not item.moved:  # what the user moved is never removed
            key = item.photo, posixpath.dirname(item.main)
            self._former[key].append(replace(item, role="former", files=files))

    def _revive(self, digest: str, folder: str, role: Role, home: str) -> Item | None:
        """A copy that was due to leave `folder` and is wanted there again."""
        candidates = self._former.get((digest, folder), [])
        for item in candidates:
            if item.picture:
                candidates.remove(item)
                return replace(item, role=role, home=home)
        return None

    def _link_above(self, folder: str) -> str:
        """The link or file that stands in the place of `folder` or of a folder around it."""
        while folder and folded(folder) not in self._not_folders:
            folder = posixpath.dirname(folder)
        return folder
