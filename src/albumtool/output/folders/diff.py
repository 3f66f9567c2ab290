"""From what is there and what is desired to the operations between them. Changes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from albumtool.output.folders import guard
from albumtool.output.folders.guard import WhyStaying
from albumtool.output.folders.manifest import File, Item
from albumtool.output.folders.observe import Ledger
from albumtool.output.folders.wanted import Place, Wanted
from albumtool.photos.names import SIDECAR, split_suffix
from albumtool.results import WhyMissing
from albumtool.system.spelling import folded


class Add(NamedTuple):
    place: Place
    wanted: Wanted


class Move(NamedTuple):
    old: File
    new: File


class Replace(NamedTuple):
    place: Place
    wanted: Wanted
    item: Item  # the one that has `old`
    old: File
    witness: Path | None  # None if the new file is the witness, or none is needed


class Remove(NamedTuple):
    item: Item
    old: File
    witness: Path | None


@dataclass
class Plan:
    """The operations, in the order in which they are to be done."""

    adds: list[Add] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    replaces: list[Replace] = field(default_factory=list)
    removes: list[Remove] = field(default_factory=list)
    journal: list[Item] = field(default_factory=list)  # the items, with what is `pending`
    current: list[Wanted] = field(default_factory=list)  # what is there already, or only moves
    unmet: list[tuple[Place, Wanted, WhyMissing]] = field(default_factory=list)
    staying: dict[str, WhyStaying] = field(default_factory=dict)  # no longer wanted, by name
    failed: list[tuple[Place, Wanted, str]] = field(default_factory=list)  # once carried out

    @property
    def to_write(self) -> list[Wanted]:
        return [add.wanted for add in self.adds] + [each.wanted for each in self.replaces]


def diff(ledger: Ledger, places: Sequence[Place]) -> Plan:
    """Each listed file that no place has a use for is due to go."""
    return _Differ(ledger, places).plan


class _Differ:
    def __init__(self, ledger: Ledger, places: Sequence[Place]) -> None:
        self._ledger, self._disk, self._places = ledger, ledger.disk, places
        self.plan = plan = Plan()
        self._kept: dict[str, File] = {}  # by the names that they will have
        self._at: dict[str, str] = {}  # where those that move are now
        self._outdated: list[tuple[Place, Wanted, File]] = []
        for place in places:
            for wanted in place.wanted:
                self._compare(place, wanted)
        used = {self._at.get(name, name) for name in self._kept}
        leaving = list(self._leaving(used))
        if leaving or self._outdated:
            self._witnesses = self._what_will_be_there()
            for place, wanted, old in self._outdated:
                self._replace(place, wanted, old)
            self._retire(leaving)

        pending = {wanted.file.name: wanted.file for wanted in plan.to_write}
        pending |= {move.new.name: move.new for move in plan.moves}
        for place in places:
            names = [wanted.file.name for wanted in place.wanted]
            files = (self._kept[n] for n in names if n in self._kept and n not in self._at)
            coming = tuple(pending[name] for name in names if name in pending) if pending else ()
            plan.journal.append(replace(place.item, files=tuple(files), pending=coming))
        plan.journal += self._leaving(used.difference(self._at.values())) if plan.moves else leaving

    def _compare(self, place: Place, wanted: Wanted) -> None:
        disk, old, new = self._disk, wanted.old, wanted.file
        if old is None:
            self.plan.adds.append(Add(place, wanted))
        elif wanted.is_as_it_is:
            self._keep(old, new)
            self.plan.current.append(wanted)
        elif old.name not in disk.files:
            self._leave(place, wanted, old, WhyMissing.DELETED)
        elif old.content == new.content and (
            old.form != "copy" or disk.looks_intact(old, wanted.mtime_ns) or disk.is_unedited(old)
        ):
            self._keep(old, _standing_for(old, new))
            self.plan.current.append(wanted)
        elif place.item.adopted or not (disk.is_unedited(old) or self._is_cut_off(old, new)):
            self._leave(place, wanted, old, WhyMissing.EDITED)
        elif old.name != new.name:  # the old version is then due to go
            self.plan.adds.append(Add(place, wanted))
        else:
            self._kept[old.name] = old
            self._outdated.append((place, wanted, old))

    def _keep(self, old: File, new: File) -> None:
        self._kept[new.name] = new
        if old.name != new.name and old.name in self._disk.files:
            self._at[new.name] = old.name
            self.plan.moves.append(Move(old, new))

    def _leave(self, place: Place, wanted: Wanted, old: File, why: WhyMissing) -> None:
        self._keep(old, replace(old, name=wanted.file.name))
        self.plan.unmet.append((place, wanted, why))

    def _is_cut_off(self, old: File, new: File) -> bool:
        original = Path(new.source.path) if new.source and new.form == "copy" else None
        return original is not None and guard.is_start_of(self._disk.path / old.name, original)

    def _leaving(self, used: set[str]) -> Iterator[Item]:
        """What the user moved is never removed, and is listed no more."""
        for item in self._ledger.manifest.items:
            files = [f for f in item.files if f.name not in used and f.name in self._disk.files]
            if files and not item.moved:
                yield replace(item, role="former", files=tuple(files))

    def _what_will_be_there(self) -> dict[str, list[File]]:
        """A library's copies, by their digests and those of their photos."""
        outdated = {old.name for _, _, old in self._outdated}
        adds = {add.wanted.file.name: add.wanted.file for add in self.plan.adds}
        there = defaultdict(list)
        for place in self._places if self._ledger.manifest.kind == "library" else ():
            for name in (wanted.file.name for wanted in place.wanted):
                if name not in outdated and (file := self._kept.get(name) or adds.get(name)):
                    for key in {file.digest, place.item.photo if name == place.item.main else ""}:
                        there[key].append(file)
        return there

    def _witness(self, item: Item, old: File) -> Path | None:
        disk = self._disk
        if self._ledger.manifest.kind == "summary":
            return guard.original_of(self._ledger, item, old)
        keys = old.digest, old.source and old.source.digest, old.name == item.main and item.photo
        for file in (file for key in keys if key for file in self._witnesses.get(key, ())):
            if self._kept.get(file.name) is file:
                path = disk.path / (name := self._at.get(file.name, file.name))
                digest = disk.digest(name)
            else:  # it is yet to be written
                path = Path(file.source.path if file.source else "")
                digest = None if file.form == "link" else file.digest
            if guard.vouches(disk, item, old, path, digest):
                return disk.path / file.name
        return None

    def _replace(self, place: Place, wanted: Wanted, old: File) -> None:
        new, witness = wanted.file, None
        holds_it = not guard.needs_witness(old) or self._is_cut_off(old, new)
        if not holds_it and new.source and new.form == "copy":
            holds_it = guard.vouches(self._disk, place.item, old, Path(new.source.path), new.digest)
        if holds_it or (witness := self._witness(place.item, old)):
            self.plan.replaces.append(Replace(place, wanted, place.item, old, witness))
            for key in {new.digest, place.item.photo if new.name == place.item.main else ""}:
                self._witnesses[key].append(new)
        else:
            self.plan.staying[old.name] = WhyStaying.LAST_COPY

    def _retire(self, leaving: list[Item]) -> None:
        """One that can go is moved, if its content is wanted under a free name, or gives way to a
        file that wants its name."""
        plan = self.plan
        going = {folded(each.old.name): each for item in leaving for each in self._removals(item)}
        wanted_names = {folded(add.wanted.file.name) for add in plan.adds}
        spare = {each.old.content: key for key, each in going.items() if key not in wanted_names}
        adds, plan.adds = plan.adds, []
        for place, wanted in adds:
            if in_the_way := going.pop(folded(wanted.file.name), None):
                plan.replaces.append(Replace(place, wanted, *in_the_way))
            elif key := spare.pop(wanted.file.content, None):
                old = going.pop(key).old
                self._keep(old, _standing_for(old, wanted.file))
                plan.current.append(wanted)
            else:
                plan.adds.append(Add(place, wanted))
        plan.removes += going.values()

    def _removals(self, item: Item) -> list[Remove]:
        removals, staying = removable(self._ledger, item, self._witness)
        self.plan.staying |= staying
        return removals


def removable(
    ledger: Ledger, item: Item, witness_of: Callable[[Item, File], Path | None]
) -> tuple[list[Remove], dict[str, WhyStaying]]:
    """A photo and its companions stay together, but an outdated sidecar holds no photo back."""
    removals, staying, is_held = [], {}, False
    for file in item.files:
        witness = None
        if not ledger.disk.is_unedited(file):
            staying[file.name], is_held = WhyStaying.EDITED, True
        elif not guard.needs_witness(file) or (witness := witness_of(item, file)):
            removals.append(Remove(item, file, witness))
        else:
            staying[file.name] = WhyStaying.LAST_COPY
            is_held |= split_suffix(file.name)[1] not in SIDECAR
    if is_held:
        return [], {each.old.name: WhyStaying.TOGETHER for each in removals} | staying
    return removals, staying


def _standing_for(old: File, new: File) -> File:
    """`old` under the name of a file with the same content, and with its original's path."""
    return replace(old, name=new.name, source=new.source) if old.form == "jpeg" else new
