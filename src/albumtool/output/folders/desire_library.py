"""Where each file of an organized library belongs. Changes nothing.

A library only grows: whatever this run does not speak of stays as it is.
"""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from albumtool.errors import PhotoError
from albumtool.output.folders import guard
from albumtool.output.folders.file_names import names_under, stem_of
from albumtool.output.folders.free_names import FreeNames
from albumtool.output.folders.manifest import File, Folder, Form, Item, Role, spanning
from albumtool.output.folders.observe import Ledger
from albumtool.output.folders.wanted import (
    FileChooser,
    Place,
    Wanted,
    as_it_is,
    own_names,
    renamed,
    untouched,
)
from albumtool.photos.names import HIGHLIGHTS, PRIVATE_FOLDER
from albumtool.photos.photo import Omission, Photo
from albumtool.results import WhyMissing
from albumtool.system.paths import real_path
from albumtool.system.spelling import folded

UNREADABLE = "Unreadable"
EARLIER = "Earlier versions"


class LibraryDesire:
    def __init__(
        self,
        ledger: Ledger,
        chooser: FileChooser,
        regroup: bool,
        present: Mapping[str, Photo],
        fingerprints: Mapping[str, str],
        hidden_elsewhere: Mapping[str, tuple[str, ...]],
    ) -> None:
        """The last three are of this run's photos, by digest."""
        self._ledger, self._disk, self._chooser = ledger, ledger.disk, chooser
        self._regroup, self._present = regroup, present
        self._fingerprints, self._hidden_elsewhere = fingerprints, hidden_elsewhere
        manifest = ledger.manifest
        self.folders = {folder.path: folder for folder in manifest.folders}
        self.skipped: list[Omission] = []
        self.uncopied: dict[str, WhyMissing] = {}  # the files of deleted photos, by digest
        self._places: list[Place] = []
        self._lone_files: dict[str, Place] = {}  # by digest
        self._paths = {folder.name: folder.path for folder in manifest.folders}
        self._unseen = {(i.photo, i.role): i for i in manifest.items if i.role != "former"}
        due = [item for item in manifest.items if item.role == "former"]
        self._places += (untouched(item) for item in due if item.moved)
        former = (i for i in due if not i.moved and (i.picture or not self._disk.has(i.main)))
        self._former = {(item.photo, posixpath.dirname(item.main)): item for item in former}
        second = (i for i in manifest.items if i.role in ("highlight", "former") and not i.moved)
        self._on_show = {item.photo for item in second if item.main in self._disk.files}
        self._names = FreeNames(ledger)
        self._originals: set[str] = set()

    def path_of(self, name: str) -> str:
        """Where the folder that albumtool called `name` is now."""
        return self._paths.get(name, name)

    def add(self, folder: Folder, photos: Sequence[Photo], highlights: Sequence[Photo]) -> None:
        if old := self.folders.get(folder.path):
            is_redone = self._regroup and not old.by_hand
            days = spanning(old.days, folder.days)
            folder = replace(folder if is_redone else old, name=old.name, days=days)
        self.folders[folder.path] = folder
        keywords = (
            [*filter(None, (folder.name, folder.occasion))] if folder.holds == "event" else []
        )
        picked = {photo.digest for photo in highlights}
        for photo in photos:
            try:
                wanted = self._chooser.files(photo, keywords, highlight=photo.digest in picked)
            except PhotoError as error:
                self.skipped.append(Omission(photo.path, str(error)))
                continue
            self._add_photo(photo, wanted, folder.path)
            item = self._unseen.pop((photo.digest, "highlight"), None)
            if photo.digest in picked:
                self._places.append(self._place(photo, "highlight", folder.path, wanted, item))
            elif item and self._is_the_users_doing(item):
                # No longer the event's highlight, but what the user did to it is remembered.
                self._places.append(untouched(replace(item, home="")))

    def add_unreadable(self, path: Path) -> None:
        """A picture that albumtool cannot decode is still the user's."""
        self._add_lone_file(
            path, UNREADABLE, "link" if self._chooser.options.mode == "link" else "copy"
        )

    def as_given(self, place: Place, real: Path) -> Path:
        """A companion's path as the run knows it."""
        photo = self._present.get(place.item.photo)
        return next(
            (p for p in (photo.companions if photo else ()) if real_path(p) == str(real)), real
        )

    def places(self, read: Collection[str]) -> list[Place]:
        """`read` has the digests of all the pictures that this run read, photos or not."""
        places = [*self._places, *self._lone_files.values()]
        for item in self._unseen.values():
            picture = item.picture
            is_relinked = (
                picture and picture.form == "link" and picture.content[1] in self._originals
            )
            is_no_photo = item.photo in read and item.photo not in self._present
            if item.moved or not (is_relinked or (item.role == "highlight" and is_no_photo)):
                places.append(untouched(item))
        return places

    def _add_photo(self, photo: Photo, wanted: list[Wanted], home: str) -> None:
        self._originals.add(wanted[0].file.content[1])
        item = self._unseen.pop((photo.digest, "photo"), None)
        if (
            item
            and photo.private
            and self._ledger.is_deleted(item)
            and photo.digest in self._on_show
        ):
            item = None  # its highlight may be the last copy, which then has to be kept somewhere
        self._unseen.pop((photo.digest, "file"), None)  # it can be read now
        if len(wanted) > 1:
            wanted = [wanted[0], *(w for w in wanted[1:] if not self._is_filed_alone(w, photo))]
        place = self._place(photo, "photo", home, wanted, item)
        fingerprint = self._fingerprints.get(photo.digest, "")
        ours = self._ledger.sources.folders
        hidden_by = self._hidden_elsewhere.get(photo.digest, ours) if photo.private else ()
        if (fingerprint, hidden_by) != (place.item.fingerprint, place.item.hidden_by):
            place = place._replace(
                item=replace(place.item, fingerprint=fingerprint, hidden_by=hidden_by)
            )
        self._places.append(place)
        if photo.companions and self._chooser.options.mode != "link":
            self._keep_own_sidecars(photo, place)

    def _is_filed_alone(self, companion: Wanted, photo: Photo) -> bool:
        """An earlier run took it for a photo of its own. That copy stays, unless it is to hide."""
        digest = companion.file.digest
        item = None if digest in self._present else self._unseen.get((digest, "photo"))
        if item and photo.private and not self._is_the_users_doing(item):
            del self._unseen[digest, "photo"]
            return False
        return bool(
            item and item.picture and item.picture.form == "copy" and item.main in self._disk.files
        )

    def _place(
        self, photo: Photo, role: Role, home: str, wanted: list[Wanted], item: Item | None
    ) -> Place:
        folder = posixpath.join(home, HIGHLIGHTS) if role == "highlight" else home
        if item is None or (item.picture is None and self._disk.has(item.main)):
            item = self._former.pop((photo.digest, folder), None)  # it had to stay, and now may
            item = item and replace(item, role=role, home=home)
        if item is None:
            return self._new_place(
                Item(photo.digest, role, "", (), home), folder, wanted, photo.path
            )
        is_to_move = item.home != home and self._follows_its_home(item, photo, home)
        if self._ledger.is_deleted(item):
            item = replace(item, home=home) if is_to_move and not item.moved else item
            is_linked = self._names.obstacle_to(posixpath.dirname(item.main))
            why = WhyMissing.LINKED if is_linked else WhyMissing.DELETED
            sources = (each.file.source for each in wanted if role == "photo")
            self.uncopied |= {source.digest: why for source in sources if source}
            return untouched(item)
        if is_to_move and item.moved:
            item = item if role == "photo" else replace(item, home=home)
        elif is_to_move:
            files = [*self._continued(item, wanted)]
            if not photo.private and self._is_edited(files[0]):  # it stays, and a fresh one is made
                files = wanted
            return self._new_place(replace(item, home=home, dated=False), folder, files, photo.path)
        return Place(item, [*filter(self._has_room, self._continued(item, wanted))], photo.path)

    def _has_room(self, wanted: Wanted) -> bool:
        """A late companion can have only one name, which a file of the user's may have taken."""
        file = wanted.file
        if wanted.old or self._names.reserve(file.name):
            return True
        if file.form != "xmp" and file.source and self._disk.digest(file.name) != file.digest:
            reason = f"another file has the name {self._disk.path / file.name}"
            self.skipped.append(Omission(Path(file.source.path), reason))
        return False

    def _follows_its_home(self, item: Item, photo: Photo, home: str) -> bool:
        crosses = self.path_of(PRIVATE_FOLDER) in (home, item.home)
        is_dated_now = photo.taken is not None and self._ledger.is_filed_as_undated(item)
        return item.role == "highlight" or self._regroup or crosses or is_dated_now

    def _new_place(self, item: Item, folder: str, wanted: list[Wanted], original: Path) -> Place:
        own = [posixpath.basename(name) for name in own_names(wanted)]
        names = self._names.claim(folder, own)
        named = [
            each._replace(file=replace(each.file, name=name))
            for each, name in zip(wanted, names, strict=True)
        ]
        return Place(replace(item, main=named[0].file.name), named, original)

    def _continued(self, item: Item, wanted: list[Wanted]) -> Iterator[Wanted]:
        """The wanted files beside the listed picture, and the listed ones that none follows."""
        if len(wanted) == len(item.files) == 1 and item.picture:
            yield self._following(item, wanted[0].named(item.main, item.files[0]))
            return
        folder, picture = posixpath.split(item.main)
        named = renamed(
            wanted, [picture, *names_under(stem_of(picture), own_names(wanted))[1:]], folder
        )
        listed = {folded(file.name): file for file in item.files}
        found = [listed.pop(folded(each.file.name), None) for each in named]
        # The rest were named by an earlier release, or stayed behind when the picture was moved.
        rest = {_original_name(file): file for file in listed.values()}
        unused = {file.name: file for file in item.files}
        for each, old in zip(named, found, strict=True):
            if old is None or (old.form, each.file.form) == ("xmp", "copy"):
                old = rest.pop(_original_name(each.file), old)  # a plain copy comes first
            if old:
                del unused[old.name]
                yield self._following(item, each.named(old.name, old))
            else:
                yield each
        yield from (
            as_it_is(old) for old in unused.values() if not self._stands_alone_now(item, old)
        )

    def _following(self, item: Item, wanted: Wanted) -> Wanted:
        """`wanted`, unless the listed file is the better. What it replaces is first set aside."""
        old, new, disk = wanted.old, wanted.file, self._disk
        if new.source and new.source.path.startswith(disk.inside) and old:
            return as_it_is(old)  # this "original" is a file in the output
        if old is None or old.content == new.content or not (old.source and new.source):
            return wanted
        is_same_original = old.source.digest in (new.source.digest, "")
        if old.name not in disk.files:  # if it was another version that the user deleted, it comes
            is_another = not is_same_original and new.form == "copy"
            return wanted._replace(old=None) if is_another else wanted
        # A copy is never given up for a link, and what an earlier --xmp added stays.
        is_less = new.form == "link" or (
            is_same_original and (old.form, new.form) == ("xmp", "copy")
        )
        if (is_less and old.form != "link") or self._is_another_sources(old, new):
            return as_it_is(old)._replace(rights=wanted.rights)
        is_kept = old.form == "link" or (is_same_original and old.form == "xmp")
        if not (is_kept or item.adopted) and disk.is_unedited(old):
            original = Path(new.source.path)
            if not (new.form == "copy" and guard.vouches(disk, item, old, original, new.digest)):
                self._set_aside(item, old)
        return wanted

    def _set_aside(self, item: Item, old: File) -> None:
        base = self._unseen.get((old.source.digest, "file")) if old.source else None
        if not (
            old.form == "xmp" and base and base.picture and self._disk.is_unedited(base.picture)
        ):
            home = posixpath.join(EARLIER, item.home).rstrip("/")
            self._add_lone_file(self._disk.path / old.name, home, "copy", again=True)

    def _is_another_sources(self, old: File, new: File) -> bool:
        """Two sources have a photo with different sidecars. Both are kept, and none takes turns."""
        spare = self._unseen.get((new.digest, "file"))
        is_kept = spare and spare.picture and self._disk.is_unedited(spare.picture)
        return bool(is_kept and old.source and self._ledger.is_from_elsewhere(old.source.path))

    def _stands_alone_now(self, item: Item, old: File) -> bool:
        """It was taken for a companion, as a long video with a photo's name once was."""
        alone, photo = self._present.get(old.digest), self._present[item.photo]
        is_beside = alone and alone.path == photo.path.with_name(_original_name(old)[1] or "-")
        return bool(is_beside) and not item.moved

    def _is_edited(self, picture: Wanted) -> bool:
        old = picture.old
        return not (
            old is None or self._disk.is_unedited(old) or self._ledger.is_only_tagged(picture)
        )

    def _keep_own_sidecars(self, photo: Photo, place: Place) -> None:
        """A sidecar that `--xmp` adds to has no identical copy beside its photo."""
        files = [each.file for each in place.wanted]
        if any(file.form == "xmp" for file in files):
            copied = {file.digest for file in files if file.form == "copy"}
            for path in photo.companions:
                if (
                    path.suffix.lower() == ".xmp"
                    and self._disk.digests.remembered(path) not in copied
                ):
                    self._add_lone_file(path, posixpath.join(EARLIER, place.item.home), "copy")

    def _add_lone_file(self, path: Path, name: str, form: Form, again: bool = False) -> None:
        """A file by itself in the folder `name`: `again` even if its copy was deleted or edited."""
        try:
            wanted = self._chooser.file(path, path.name, form)
        except PhotoError:
            return
        digest, home = wanted.file.digest, self.path_of(name)
        known = self._lone_files.get(digest)
        item = known.item if known else self._unseen.pop((digest, "file"), None)
        old = item.picture if item else None
        is_kept = old is not None and old.form == "copy" and self._disk.is_unedited(old)
        if item and old and (is_kept or not again):
            each = (
                as_it_is(old)._replace(rights=wanted.rights)
                if is_kept
                else wanted.named(old.name, old)
            )
            self._lone_files.setdefault(digest, Place(item, [each], path))
        elif not (known and known.wanted[0].old is None):
            self.folders.setdefault(home, Folder(home, name, "files"))
            self._lone_files[digest] = self._new_place(
                Item(digest, "file", "", (), home), home, [wanted], path
            )

    def _is_the_users_doing(self, item: Item) -> bool:
        return item.moved or self._ledger.is_deleted(item)


def _original_name(file: File) -> tuple[bool, str]:
    return file.form == "xmp", Path(file.source.path).name if file.source else ""
