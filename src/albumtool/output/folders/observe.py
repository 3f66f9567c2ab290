"""From the disk and the manifest to a ledger: what is there, and what the owner did by hand."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from albumtool.output.folders.disk import Disk
from albumtool.output.folders.manifest import File, Item, Manifest
from albumtool.output.folders.owners_moves import follow
from albumtool.output.folders.sources import Sources
from albumtool.output.folders.wanted import Wanted
from albumtool.photos.names import is_photo_or_video
from albumtool.photos.photo import Photo
from albumtool.photos.retagged import looks_retagged
from albumtool.system.paths import real_path


@dataclass
class Ledger:
    """The manifest names each file where it is now. One that is nowhere was deleted."""

    disk: Disk
    sources: Sources
    manifest: Manifest

    def is_deleted(self, item: Item) -> bool:
        return item.main not in self.disk.files and item.picture is not None

    def is_filed_as_undated(self, item: Item) -> bool:
        """And is there by albumtool's doing alone."""
        return item.home in self._undated_folders and not (item.moved or item.dated)

    def is_from_elsewhere(self, path: str) -> bool:
        """Whether a real path is of another source, and not of this run's before a move."""
        is_known = set(self.sources.folders).issubset(self.manifest.all_sources)
        return is_known and not self.sources.cover(path)

    def is_only_tagged(self, wanted: Wanted) -> bool:
        """Whether the edited copy still has its original's picture data, time and position."""
        if not (wanted.old and wanted.file.source and is_photo_or_video(wanted.old.name)):
            return False
        original, copy = Path(wanted.file.source.path), self.disk.path / wanted.old.name
        was, now = map(self.disk.digests.header, (original, copy))
        return bool(
            was and now and not copy.is_symlink() and looks_retagged(original, was, copy, now)
        )

    @cached_property
    def _undated_folders(self) -> set[str]:
        return {folder.path for folder in self.manifest.folders if folder.holds == "undated"}


def observe(disk: Disk, sources: Sources, stored: Manifest) -> Ledger:
    manifest = follow(disk, stored)
    if any(item.pending for item in manifest.items):  # the last run was cut short
        manifest = manifest.with_items(settled(manifest.items, _arrived(disk, manifest.items)))
    if manifest.kind == "library":
        manifest = _afresh_if_emptied(manifest, disk)
    return Ledger(disk, sources, manifest)


def settled(
    journal: Sequence[Item], arrived: Mapping[str, File], gone: frozenset[str] = frozenset()
) -> tuple[Item, ...]:
    """The items after a run in which these of their pending files arrived, and those went."""
    items = []
    for item in journal:
        if item.role == "former":
            files = tuple(f for f in item.files if f.name not in arrived and f.name not in gone)
            item = replace(item, files=files, pending=())
        elif item.pending:
            new = {f.name: arrived[f.name] for f in item.pending if f.name in arrived}
            files = tuple(({file.name: file for file in item.files} | new).values())
            item = replace(item, files=files, pending=())
        if item.files or item.role == "pick":
            items.append(item)
    return tuple(items)


def _arrived(disk: Disk, journal: Sequence[Item]) -> dict[str, File]:
    """What was written has its content. What was moved may have been edited, and has left."""
    former = (file for item in journal if item.role == "former" for file in item.files)
    moved = {file.content for file in former if file.name not in disk.files}
    arrived = {}
    for file in (file for item in journal for file in item.pending if file.name in disk.files):
        if file.source and not file.source.digest:  # earlier releases did not know it beforehand
            digest = disk.digests.remembered(Path(file.source.path)) or ""
            file = replace(file, source=replace(file.source, digest=digest))
        if file.content in moved or disk.is_unedited(file):
            arrived[file.name] = file
    return arrived


def _afresh_if_emptied(manifest: Manifest, disk: Disk) -> Manifest:
    """A user who deleted every photo wants to start over, not to have every photo stay deleted."""
    is_linked = any(folder.path in disk.files for folder in manifest.folders)
    if is_linked or any(i.role != "file" and i.main in disk.files for i in manifest.items):
        return manifest
    left = (
        replace(item, files=tuple(file for file in item.files if file.name in disk.files))
        for item in manifest.items
    )
    return manifest.with_items(item for item in left if item.files)


def follow_retagged(
    ledger: Ledger, photos: Sequence[Photo], fingerprints: Mapping[str, str]
) -> dict[str, str]:
    """Lists each original that only gained tags under its new digest, and returns those by the old.

    It has the same picture data, and is at the same path or, if it has moved, has the same name.
    """
    written = [item for item in ledger.manifest.items if item.role in ("photo", "pick")]
    known, present = {item.photo for item in written}, {photo.digest for photo in photos}
    gone = [item for item in written if item.photo not in present and not item.adopted]
    new = {real_path(p.path): p.digest for p in photos if p.digest not in known} if gone else {}
    namesakes = {(os.path.basename(at), fingerprints.get(each)): at for at, each in new.items()}
    now, new_names = {}, {name for name, _ in namesakes}
    for item in gone if new else ():
        if not (item.picture and item.picture.source):
            continue
        at = item.picture.source.path
        name, fingerprint = os.path.basename(at), item.fingerprint
        if not item.has_fingerprint and name in new_names:  # its copy can tell
            header = ledger.disk.digests.header(ledger.disk.path / item.main)
            fingerprint = header.picture if header else ""
        if at not in new and not (ledger.is_from_elsewhere(at) or os.path.lexists(at)):
            at = namesakes.get((name, fingerprint), at)
        if at in new and fingerprint and fingerprints.get(new[at]) == fingerprint:
            now[item.photo] = new.pop(at)
    if now:
        items = (
            replace(item, photo=now[item.photo])
            if item.photo in now and item.role != "file"
            else item
            for item in ledger.manifest.items
        )
        ledger.manifest = replace(ledger.manifest, items=tuple(items))
    return now
