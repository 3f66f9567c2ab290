"""An output folder that is checked and locked, and the steps that both kinds go through."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import and_
from pathlib import Path

from msgspec.structs import replace

from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import Cache
from albumtool.output.folders.adoption import manifest_left_behind
from albumtool.output.folders.apply import apply
from albumtool.output.folders.diff import Plan, diff
from albumtool.output.folders.digests import Digests
from albumtool.output.folders.disk import Disk
from albumtool.output.folders.manifest import (
    VERSION,
    Item,
    Kind,
    Manifest,
    empty_manifest,
    encode_manifest,
    read_manifest,
)
from albumtool.output.folders.observe import observe
from albumtool.output.folders.opening import explained, nearest_existing, opened
from albumtool.output.folders.origins import hide_origins, restore_origins
from albumtool.output.folders.sources import Given, Sources
from albumtool.output.folders.wanted import CopyOptions, Place
from albumtool.photos.names import MANIFEST_NAME
from albumtool.system.rights import UNLIMITED, Rights, common_rights, narrow
from albumtool.system.storage import sync_folder, write_atomically

_WRITTEN_BY = {"summary": "summarize", "library": "organize"}


@contextmanager
def open_output(
    out: Path, given: Given, kind: Kind, cache: Cache, options: CopyOptions, dry_run: bool
) -> Iterator["Output"]:
    with opened(out, given, link=options.mode == "link", dry_run=dry_run) as path:
        with explained(path):
            output = Output(path, given, kind, cache, options, dry_run)
        yield output


class Output:
    def __init__(
        self,
        path: Path,
        given: Given,
        kind: Kind,
        cache: Cache,
        options: CopyOptions,
        dry_run: bool,
    ) -> None:
        self.path, self.cache, self.options, self.dry_run = path, cache, options, dry_run
        self._stored = stored = read_manifest(path)
        if stored and stored.kind != kind:
            raise AlbumtoolError(
                f"{path} was written by `albumtool {_WRITTEN_BY[stored.kind]}`. "
                "Choose another folder."
            )
        disk = Disk(path, Digests(cache), deep=kind == "library")
        if kind == "library":
            stored = stored or manifest_left_behind(disk, cache)
        elif stored:
            stored = restore_origins(stored, path, cache)
        self.is_new = stored is None
        self.ledger = observe(
            disk, Sources(given, path, disk.digests), stored or empty_manifest(kind)
        )
        # A run that was cut short left these photos, and may not have synced its renames.
        cut_short = [item for item in (stored.items if stored else ()) if item.pending]
        self.unfinished = {item.photo for item in cut_short}
        pending = (file.name for item in cut_short for file in item.pending)
        for folder in {f for name in pending for f in Path(name).parents if not dry_run}:
            if folder.as_posix() in disk.folders or not folder.name:
                sync_folder(path / folder)

    def require_space(self, needed: int) -> None:
        with explained(self.path):
            free = shutil.disk_usage(nearest_existing(self.path)).free
        if needed > free:
            raise AlbumtoolError(
                f"Not enough space in {self.path}: it needs {needed / 1e6:,.1f} MB and has "
                f"{free / 1e6:,.1f} MB free. Make room, choose another folder, or use --link."
            )

    def plan(self, places: Sequence[Place]) -> Plan:
        plan = diff(self.ledger, places)
        files = (wanted.file for wanted in plan.to_write)
        self.require_space(sum(file.size for file in files if file.form != "link"))
        for name, why in plan.staying.items():
            self.options.progress.warn(f"Kept {self.path / name}: {why.value}.")
        return plan

    def carry_out(self, plan: Plan, head: Manifest) -> Plan:
        """What was done of it, or in a dry run all. `head` is the manifest, but for its items."""
        if self.dry_run:
            return plan
        wanted = (*plan.current, *plan.to_write, *(each for _, each, _ in plan.unmet))
        rights = reduce(and_, {each.rights for each in wanted}, UNLIMITED)

        def save(items: Iterable[Item]) -> None:
            in_order = sorted(map(_in_order, items), key=lambda item: (item.main, item.role))
            self.save(head.with_items(in_order), rights)

        return apply(self.ledger, plan, save, self.options.progress)

    def save(self, manifest: Manifest, rights: Rights = UNLIMITED) -> None:
        """`rights` are those of the photos that it lists. It never gets wider ones than it had."""
        manifest = replace(manifest, version=VERSION)
        if manifest.kind == "summary":
            manifest = hide_origins(manifest, self.path, self.options.progress)
        path = self.path / MANIFEST_NAME
        rights = Rights(rights.mode | 0o600, rights.group) & common_rights([path])
        if manifest == self._stored:
            narrow(path, rights)
        else:
            write_atomically(path, encode_manifest(manifest), rights)
            sync_folder(self.path)
        self._stored = manifest


def _in_order(item: Item) -> Item:
    """So that a run with nothing new leaves the manifest alone."""
    if len(item.files) < 2:
        return item
    return replace(
        item, files=tuple(sorted(item.files, key=lambda f: (f.name != item.main, f.name)))
    )
