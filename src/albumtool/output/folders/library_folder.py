"""`organize --out`: a folder per event, kept up to date from month to month.

The manifest announces the whole run, the files arrive one by one, and the manifest is written
again. So a killed run keeps what it copied, and the next one makes only the rest.
"""

import posixpath
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.indexing.cache import Cache
from albumtool.library.filing import (
    EVERYDAY,
    SCREENSHOTS,
    UNDATED,
    FolderContents,
    Written,
    WrittenFolder,
)
from albumtool.missing_copies import WhyMissing
from albumtool.output.folders.comparison import without_copy
from albumtool.output.folders.contents import Reusable
from albumtool.output.folders.destination import Destination
from albumtool.output.folders.file_making import CopyOptions, SidecarStyle
from albumtool.output.folders.file_names import Names, folded, safe_name
from albumtool.output.folders.library_adoption import adopt, manifest_left_behind, remember_library
from albumtool.output.folders.library_by_hand import spanning
from albumtool.output.folders.library_moves import OutputListing, follow
from albumtool.output.folders.library_plan import EARLIER, UNREADABLE, Plan, Planner, Step
from albumtool.output.folders.library_updates import follow_retagged, release_former_companions
from albumtool.output.folders.manifest import Folder, Item, Manifest
from albumtool.output.folders.opening import explained, open_destination
from albumtool.photos.inventory import Entry, every_file
from albumtool.photos.names import PRIVATE_FOLDER
from albumtool.photos.photo import Omission, Photo
from albumtool.progress import SILENT, Progress
from albumtool.rights import narrow

_RESERVED = (EVERYDAY, UNDATED, SCREENSHOTS, PRIVATE_FOLDER, UNREADABLE, EARLIER)
_NEAR_DAYS = range(-3, 4)


@dataclass(frozen=True, slots=True)
class Change:
    action: Literal["add", "update", "remove"]
    path: Path
    original: Path | None = None  # the photo that the file belongs to


@dataclass(frozen=True)
class Changes:
    """What a run did, or in a dry run would do."""

    files: tuple[Change, ...]
    new_folders: tuple[str, ...]
    skipped: tuple[Omission, ...]  # originals that could not be copied
    uncopied: Mapping[str, WhyMissing]  # those whose copy the user changed, by real path


@contextmanager
def open_library_folder(
    out: Path,
    library: Path | Sequence[Path],
    cache: Cache,
    *,
    link: bool = False,
    xmp: SidecarStyle | None = None,
    regroup: bool = False,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> Iterator["LibraryFolder"]:
    """Check and lock `out`. Read the library afterwards: the manifest now lists moved copies."""
    with open_destination(out, library, "library", cache, link=link, dry_run=dry_run) as output:
        with explained(out):
            options = CopyOptions("link" if link else "copy", xmp, True, progress)
            folder = LibraryFolder(output, options, regroup, dry_run)
        yield folder


class LibraryFolder:
    def __init__(
        self, output: Destination, options: CopyOptions, regroup: bool, dry_run: bool
    ) -> None:
        self._output = output
        self._options = options
        self._regroup = regroup
        self._dry_run = dry_run
        self.path, self.digests = output.path, output.digests
        self._foreseen: list[Path] = []  # in a dry run: the originals that would be copied
        self._listing = OutputListing.of(output)
        self._fingerprints: Mapping[str, str] = {}
        stored = output.manifest or manifest_left_behind(output, self._listing)
        self._is_new = stored is None
        self._manifest = _as_the_user_left_it(output, stored, self._listing)
        if stored and not dry_run:
            output.save(self._manifest)
        if not dry_run:
            remember_library(output.path, output.cache)

        folders = self._manifest.folders
        names = (*self._listing.files, *(folder.path for folder in folders))
        events = (folder for folder in folders if folder.holds == "event" and not folder.by_hand)
        ours = [folder.path for folder in events if regroup and folder.path == folder.name]
        top = {name.partition("/")[0] for name in names}
        empty = [name for name in self._listing.folders if "/" not in name and name not in top]
        self._reusable_names = {folded(name): name for name in (*empty, *ours)}
        self._names = Names((*_RESERVED, *top.difference(ours)))

    def written_files(self) -> set[Path]:
        """As `manifest.written_files`, but after the user's moves even in a dry run."""
        return {
            self._output.path / file.name for item in self._manifest.items for file in item.files
        }

    def require_space(self, sizes: Sequence[int]) -> None:
        """Fail now if the library's files cannot fit, less those that are already written."""
        if self._options.mode == "copy":
            files = (
                f for item in self._manifest.items if item.role != "highlight" for f in item.files
            )
            written = sum(file.size for file in files if file.form != "link")
            with explained(self._output.path):
                # Exact copies are written once, and until they are read only their size tells.
                self._output.require_space(sum(set(sizes)) - written)

    def written(self, photos: Sequence[Photo], fingerprints: Mapping[str, str]) -> Written:
        """What is filed here. Given the library's `photos`, and their fingerprints by digest, it
        knows those that were retagged."""
        self._fingerprints = fingerprints
        with explained(self.path):
            manifest = (
                adopt(self._output, self._listing, photos) if self._is_new else self._manifest
            )
            manifest = follow_retagged(self._output, manifest, photos, fingerprints)
            self._manifest = release_former_companions(manifest, photos)
        folders = {
            f.path: WrittenFolder(
                f.path,
                f.holds == "event",
                f.path != f.name,
                f.label or None,
                f.occasion or None,
                f.by_hand,
            )
            for f in self._manifest.folders
            if f.name != PRIVATE_FOLDER  # a photo that is private no more is filed afresh
        }
        items = [item for item in self._manifest.items if item.role in ("photo", "highlight")]
        return Written(
            homes={
                i.photo: folders[i.home] for i in items if i.role == "photo" and i.home in folders
            },
            highlights=frozenset((i.photo, i.home) for i in items if i.role == "highlight"),
            deleted=frozenset(
                i.photo for i in items if i.picture and i.main not in self._listing.files
            ),
        )

    def copies_around(self, days: Collection[date], present: Collection[str]) -> list[Path]:
        """In the events on or near `days`, the copies of photos that are not `present`."""
        near = sorted({(day + timedelta(step)).isoformat() for day in days for step in _NEAR_DAYS})
        homes = set()
        for folder in self._manifest.folders:
            first, _, last = folder.days.partition("/")
            if folder.holds == "event" and bisect_left(near, first) < bisect_right(near, last):
                homes.add(folder.path)
        return [
            self.path / item.main
            for item in self._manifest.items
            if item.role == "photo" and item.home in homes and item.photo not in present
            if item.main in self._listing.files
        ]

    def unique_name(self, preferred: str) -> str:
        """A valid folder name for a new event. Call it once for each, in the order taken."""
        name = self._names.claim(safe_name(preferred))
        return self._reusable_names.get(folded(name), name)

    def write(self, folders: Sequence[FolderContents], unreadable: Sequence[Path] = ()) -> Changes:
        output = self._output
        with explained(output.path):
            plan = self._plan(folders, unreadable)
            if plan.skipped:
                output.originals.require_album()
            reusable = output.reusable(plan.former)
            wanted = (each for step in plan.steps for each in step.wanted)
            output.require_space(output.space_for(wanted, reusable))
            homes = dict.fromkeys(step.item.home for step in plan.steps if step.wanted)
            new_folders = tuple(home for home in homes if home not in self._listing.folders)
            changes = self._foresee(plan) if self._dry_run else self._carry_out(plan, reusable)
        return Changes(
            tuple(changes), new_folders, tuple(dict.fromkeys(plan.skipped)), plan.uncopied
        )

    def without_copy(self, originals: Sequence[Entry]) -> list[Entry]:
        """Those that have no identical real file here now, or would have none after a dry run."""
        output = self._output
        copies = every_file(self.path, follow_links=False).files
        files = (file for item in self._manifest.items for file in item.files)
        known = {
            self.path / file.name: file.digest
            for file in files
            if file.form == "copy" and file.digest and output.looks_intact(file)
        }
        known = {copy.path: known[copy.path] for copy in copies if copy.path in known}
        copies += every_file(self._foreseen).files
        progress = self._options.progress
        return without_copy(originals, copies, self.digests.remembered, progress, known)

    def _plan(self, folders: Sequence[FolderContents], unreadable: Sequence[Path]) -> Plan:
        present = {photo.digest for each in folders for photo in each.photos}
        planner = Planner(
            self._output, self._manifest, self._listing, self._options, self._regroup, present
        )
        for each in folders:
            path = each.name if each.holds == "event" else planner.path_of(each.name)
            folder = Folder(path, each.name, each.holds, each.label or "", each.occasion or "")
            if each.holds == "event":
                days = (photo.taken.date().isoformat() for photo in each.photos if photo.taken)
                folder = replace(folder, days=spanning(*days))
            planner.add(folder, each.photos, each.highlights, self._fingerprints)
        for file in unreadable:
            planner.add_unreadable(file)
        return planner.finish()

    def _foresee(self, plan: Plan) -> list[Change]:
        files = (each.file for step in plan.steps for each in step.wanted)
        self._foreseen = [Path(f.source.path) for f in files if f.form == "copy" and f.source]
        changes = [
            self._change(step, each.file.name) for step in plan.steps for each in step.wanted
        ]
        for item in plan.former:
            if not self._output.must_stay(item, self._options.progress):
                changes += [Change("remove", self._output.path / file.name) for file in item.files]
        return changes

    def _carry_out(self, plan: Plan, reusable: Reusable) -> list[Change]:
        output, progress = self._output, self._options.progress
        items = [
            replace(step.item, pending=tuple(each.file for each in step.wanted))
            if step.wanted
            else step.item
            for step in plan.steps
        ]

        def save(former: Sequence[Item]) -> None:
            listed = (item for item in (*items, *former) if item.files or item.pending)
            folders = tuple(plan.folders.values())
            self._manifest = Manifest("library", output.album, tuple(listed), folders=folders)
            output.save(self._manifest, plan.common_rights)

        save(plan.former)
        for name, rights in plan.rights.items():
            narrow(output.path / name, rights)
        changes: list[Change] = []
        work = [(index, step) for index, step in enumerate(plan.steps) if step.wanted]
        try:
            for done, (index, step) in enumerate(work):
                progress.advance("Copying", done, len(work))
                items[index] = self._take_step(step, reusable, changes, plan.skipped)
        except BaseException:
            with suppress(OSError, AlbumtoolError):  # spares the next run reading those copies
                output.sweep()
                save(plan.former)
            raise
        if work:
            progress.advance("Copying", len(work), len(work))

        staying = []
        leaving = {file.digest for item in plan.former for file in item.files}
        lone = (file for item in items if item.role == "file" for file in item.files)
        output.set_aside = {
            file.digest
            for file in lone
            if file.digest in leaving and file.form == "copy" and output.is_unedited(file)
        }
        for item in plan.former:
            if not output.must_stay(item, progress):
                gone = [file for file in item.files if output.remove(file)]
                changes += [Change("remove", output.path / file.name) for file in gone]
                item = replace(item, files=tuple(file for file in item.files if file not in gone))
                output.remove_if_empty(posixpath.dirname(item.main))
            if item.files:
                staying.append(item)
        homes = {item.home for item in (*items, *staying) if item.files}
        plan.folders = {path: folder for path, folder in plan.folders.items() if path in homes}
        save(staying)
        return changes

    def _take_step(
        self, step: Step, reusable: Reusable, changes: list[Change], skipped: list[Omission]
    ) -> Item:
        output = self._output
        files = {file.name: file for file in step.item.files}
        superseded = step.retagged.union(name for name, f in step.spares if output.is_unedited(f))
        for wanted in step.wanted:
            name, partial = wanted.file.name, output.partial()
            try:
                made = output.prepare(wanted, partial, reusable, self._options.progress)
            except PhotoError as error:
                partial.unlink(missing_ok=True)
                output.originals.require_album()
                source = wanted.file.source
                picture = name == step.item.main
                path = step.original if picture or not source else Path(source.path)
                skipped.append(Omission(path or Path(name), str(error)))
                if picture:
                    break
                continue
            if name not in files:
                output.put_in_place(partial, name)
            elif not output.exchange(files[name], partial, is_superseded=name in superseded):
                continue
            files[name] = made
            changes.append(self._change(step, name))
        return replace(step.item, files=tuple(files.values()))

    def _change(self, step: Step, name: str) -> Change:
        action: Literal["add", "update"] = "update" if name in self._listing.files else "add"
        return Change(action, self._output.path / name, step.original)


def _as_the_user_left_it(
    output: Destination, stored: Manifest | None, listing: OutputListing
) -> Manifest:
    manifest = follow(output, stored or Manifest("library", ""), listing)
    arrived = (output.arrived(item) if item.pending else item for item in manifest.items)
    return _afresh_if_emptied(replace(manifest, items=tuple(arrived)), listing)


def _afresh_if_emptied(manifest: Manifest, listing: OutputListing) -> Manifest:
    """A user who deleted every photo wants to start over, not to have every photo stay deleted."""
    photos = [item for item in manifest.items if item.role != "file"]
    is_linked = any(folder.path in listing.files for folder in manifest.folders)
    if is_linked or any(item.picture and item.main in listing.files for item in photos):
        return manifest
    left = (
        replace(item, files=tuple(file for file in item.files if file.name in listing.files))
        for item in manifest.items
    )
    items = tuple(item for item in left if item.files)
    homes = {item.home for item in items}
    return replace(
        manifest, items=items, folders=tuple(f for f in manifest.folders if f.path in homes)
    )
