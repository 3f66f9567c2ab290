"""Carrying out a plan: the only code that adds, moves or removes a file in an output folder.

The manifest is the journal. It first announces the files to come, as `pending`, and is written
again at the end. So a run that is killed keeps what it did, and the next one does the rest.
"""

import errno
import itertools
import os
import posixpath
import secrets
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.output.folders import guard
from albumtool.output.folders.diff import Add, Move, Plan, Remove, Replace
from albumtool.output.folders.manifest import File, Item
from albumtool.output.folders.observe import Ledger, settled
from albumtool.output.folders.wanted import Place, Wanted, make
from albumtool.progress import Progress
from albumtool.results import FileChange
from albumtool.system.rights import narrow
from albumtool.system.storage import PARTIAL_PREFIX, sync_folder
from albumtool.system.trees import is_plain_folder

_LARGEST_ON_FAT32 = 2**32 - 1


def changes_of(plan: Plan, out: Path) -> tuple[FileChange, ...]:
    """A move is told as an addition and a removal."""
    changes = [("add", add.wanted.file) for add in plan.adds]
    changes += (each for old, new in plan.moves for each in (("add", new), ("remove", old)))
    changes += (("update", each.wanted.file) for each in plan.replaces)
    changes += (("remove", each.old) for each in plan.removes)
    return tuple(FileChange(action, out / file.name) for action, file in changes)


def apply(
    ledger: Ledger, plan: Plan, save: Callable[[Iterable[Item]], None], progress: Progress
) -> Plan:
    """Returns the operations that were done. `save` writes the manifest with the given items."""
    applier = _Applier(ledger, plan, save, progress)
    applier.apply(all_or_nothing=ledger.manifest.kind == "summary")
    _narrow_rights(ledger, plan)
    return applier.done


class _Applier:
    def __init__(
        self, ledger: Ledger, plan: Plan, save: Callable[[Iterable[Item]], None], progress: Progress
    ) -> None:
        self._ledger, self._plan, self._save, self._progress = ledger, plan, save, progress
        self._out = ledger.disk.path
        self.done = Plan(current=plan.current)
        stem = PARTIAL_PREFIX + secrets.token_hex(4)
        self._partials = (self._out / f"{stem}-{number}" for number in itertools.count())
        self._made: dict[str, tuple[Path, File]] = {}  # finished under a hidden name
        self._lacking: set[str] = set()  # the pictures that failed, whose companions then wait
        self._count = itertools.count()
        self._arrived: dict[str, File] = {}
        self._gone: set[str] = set()
        self._unsynced: set[str] = set()

    def apply(self, all_or_nothing: bool) -> None:
        """With `all_or_nothing`, every new file is finished before the first gets its name."""
        plan, journal = self._plan, self._plan.journal
        if all_or_nothing:
            self._made = {wanted.file.name: self._make(wanted) for wanted in plan.to_write}
            made = {name: file for name, (_, file) in self._made.items()}
            journal = [
                replace(item, pending=tuple(made.get(file.name, file) for file in item.pending))
                for item in journal
            ]
        if plan.adds or plan.moves or plan.replaces or plan.removes:
            self._save(journal)
        self._run(plan)
        self._save(settled(journal, self._arrived, frozenset(self._gone)))

    def _run(self, plan: Plan) -> None:
        for add in plan.adds:
            self._add(add)
        for move in plan.moves:
            self._move(move)
        self._sync()  # a witness counts only once it is on the disk
        for each in plan.replaces:
            self._replace(each)
        self._sync()
        for removal in plan.removes:
            self._remove(removal)
        left = (item.main for item in self._ledger.manifest.items if item.role == "former")
        for folder in {*map(posixpath.dirname, (*self._gone, *left))} & self._ledger.disk.folders:
            self._remove_if_empty(folder)
        self._sync()
        if total := len(plan.adds) + len(plan.replaces):
            self._progress.advance("Copying", total, total)

    def _add(self, add: Add) -> None:
        if made := self._finished(add.place, add.wanted):
            self._rename(made[0], made[1])
            self.done.adds.append(add)

    def _move(self, move: Move) -> None:
        if self._ledger.disk.is_reachable(move.old.name):
            self._rename(self._out / move.old.name, move.new)
            self._note_gone(move.old)
            self.done.moves.append(move)

    def _replace(self, each: Replace) -> None:
        if (made := self._finished(each.place, each.wanted)) is None:
            return
        partial, new = made
        path = self._out / each.old.name
        is_cut_off = self._ledger.disk.is_reachable(each.old.name) and guard.is_start_of(
            path, partial
        )
        if is_cut_off or guard.may_destroy(
            self._ledger, each.item, each.old, each.witness or partial
        ):
            os.replace(partial, path)
            if new.name != each.old.name:  # they differ in letter case
                os.rename(path, partial)
                self._note_gone(each.old)
                self._rename(partial, new)
            self._arrived[new.name] = new
            self._unsynced.add(posixpath.dirname(new.name))
            self.done.replaces.append(each)
        elif each.item.photo == each.place.item.photo:
            self._refuse(each.old)
        else:
            raise AlbumtoolError(f"{path} or its original changed during the run. Run it again.")

    def _remove(self, removal: Remove) -> None:
        if guard.may_destroy(self._ledger, *removal):
            (self._out / removal.old.name).unlink()
            self._note_gone(removal.old)
            self.done.removes.append(removal)
        else:
            self._refuse(removal.old)

    def _refuse(self, file: File) -> None:
        why = "it, or the file that would have stood in for it, is not as it was"
        self._progress.warn(f"Kept {self._out / file.name}: {why}.")

    def _finished(self, place: Place, wanted: Wanted) -> tuple[Path, File] | None:
        """The file under a hidden name. One that fails is noted, and the run goes on."""
        if place.item.main in self._lacking:
            return None
        try:
            return self._made.pop(wanted.file.name, None) or self._make(wanted)
        except PhotoError as error:
            self._ledger.sources.require()
            self.done.failed.append((place, wanted, str(error)))
            if wanted.file.name == place.item.main:
                self._lacking.add(place.item.main)
            return None

    def _make(self, wanted: Wanted) -> tuple[Path, File]:
        total, partial = len(self._plan.adds) + len(self._plan.replaces), next(self._partials)
        self._progress.advance("Copying", next(self._count), total)
        try:
            return partial, make(wanted, partial, self._progress)
        except (PhotoError, OSError) as error:
            partial.unlink(missing_ok=True)
            if isinstance(error, OSError) and not self._is_too_large(wanted.file, error):
                raise
            too_large = "it is too large for this disk's file system (FAT32 stops at 4 GiB)"
            raise CopyError(
                wanted, too_large if isinstance(error, OSError) else str(error)
            ) from error

    def _is_too_large(self, file: File, error: OSError) -> bool:
        """Windows says that the disk is full."""
        has_room = error.errno == errno.ENOSPC and file.size < shutil.disk_usage(self._out).free
        return error.errno == errno.EFBIG or (has_room and file.size > _LARGEST_ON_FAT32)

    def _rename(self, path: Path, file: File) -> None:
        """To a name that must be free, in folders that are no links."""
        for parent in reversed(Path(file.name).parents[:-1]):
            try:
                status = (self._out / parent).lstat()
            except FileNotFoundError:
                (self._out / parent).mkdir()
                self._unsynced.add(posixpath.dirname(parent.as_posix()))
            else:
                if not is_plain_folder(status):
                    raise not_a_folder(self._out / parent)
        if os.path.lexists(target := self._out / file.name):
            raise AlbumtoolError(f"{target} appeared during the run. Run it again.")
        os.rename(path, target)
        self._arrived[file.name] = file
        self._unsynced.add(posixpath.dirname(file.name))

    def _note_gone(self, file: File) -> None:
        self._gone.add(file.name)
        self._unsynced.add(posixpath.dirname(file.name))

    def _remove_if_empty(self, folder: str) -> None:
        """And so on for the folders that it lies in."""
        with suppress(OSError):
            while folder:
                (self._out / folder).rmdir()
                self._unsynced.discard(folder)
                self._unsynced.add(folder := posixpath.dirname(folder))

    def _sync(self) -> None:
        while self._unsynced:
            sync_folder(self._out / self._unsynced.pop())


class CopyError(PhotoError):
    def __init__(self, wanted: Wanted, reason: str) -> None:
        super().__init__(reason)
        self.original = wanted.file.source.path if wanted.file.source else wanted.file.name


def _narrow_rights(ledger: Ledger, plan: Plan) -> None:
    """Of the copies whose originals have become more private."""
    disk = ledger.disk
    for wanted in (*plan.current, *(wanted for _, wanted, _ in plan.unmet)):
        status = disk.files.get(wanted.file.name)
        may_be_wider = status is None or wanted.rights.excess_of(status)  # None if it was moved
        if may_be_wider and disk.is_reachable(wanted.file.name):
            narrow(disk.path / wanted.file.name, wanted.rights)


def not_a_folder(path: Path) -> AlbumtoolError:
    return AlbumtoolError(
        f"Cannot write into {path}: it is a link or a file, not a folder. Move it out of the way."
    )


def sweep(out: Path) -> None:
    """Removes what this run or an earlier one left under a hidden name."""
    with suppress(OSError):
        for name in os.listdir(out):
            if name.startswith(PARTIAL_PREFIX):
                with suppress(OSError):
                    (out / name).unlink()
