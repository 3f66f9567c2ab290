"""Which files each pick of a summary already has, and which are to be made. Changes nothing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from albumtool.output.folders.contents import Contents
from albumtool.output.folders.file_making import Wanted, own_names, renamed
from albumtool.output.folders.file_names import Names, folded, names_under, stem_for, stem_of
from albumtool.output.folders.manifest import File, Item
from albumtool.output.folders.pick_numbers import number_picks
from albumtool.output.folders.summary_state import SummaryState, names_in, with_files
from albumtool.progress import Progress

_TAKEN_NAME = re.compile(r" \(\d+\)")


@dataclass(frozen=True)
class PickPlan:
    item: Item  # with the files that it keeps
    wanted: tuple[Wanted, ...]
    name: str  # of its picture in the folder
    unchanged: tuple[Wanted, ...] = ()


class SummaryPlanner:
    def __init__(self, output: Contents, state: SummaryState, progress: Progress) -> None:
        self._output = output
        self._state = state
        self._progress = progress
        self._earlier: dict[str, list[Item]] = defaultdict(list)
        for item in state.old:
            self._earlier[item.photo].append(item)

    def plan(
        self, picks: Sequence[tuple[str, list[Wanted]]], refill: bool
    ) -> tuple[list[PickPlan], list[Item]]:
        """A plan for each digest with its files, and the old files that belong to no pick."""
        output, old = self._output, self._state.old
        plans = [self._kept(*pick) if refill else None for pick in picks]
        prefixes = number_picks([plan.name if plan else None for plan in plans])
        plans = [
            plan or self._already_named(*pick, prefix)
            for plan, pick, prefix in zip(plans, picks, prefixes, strict=True)
        ]
        taken_over = {file.name for plan in plans if plan for file in plan.item.files}
        leaving = {f.name for item in old if not output.reasons_to_stay(item) for f in item.files}
        promised = [each.file.name for plan in plans if plan for each in plan.wanted]
        names = Names({*names_in(output)} - leaving | {*taken_over, *promised})
        whole = []
        for plan, (digest, wanted), prefix in zip(plans, picks, prefixes, strict=True):
            if plan is None:
                named = renamed(wanted, names.claim_files(own_names(wanted), prefix))
                main = named[0].file.name
                plan = PickPlan(Item(digest, "pick", main, ()), tuple(named), main)
            whole.append(plan)
        rest = (with_files(i, [f for f in i.files if f.name not in taken_over]) for i in old)
        return whole, [replace(item, role="former") for item in rest if item.files]

    def _kept(self, digest: str, wanted: list[Wanted]) -> PickPlan | None:
        """In a refill a pick keeps its name, and one that the user changed is left as it is."""
        state = self._state
        if digest in state.renamed:
            item, name = state.renamed[digest]
            there = [file for file in item.files if self._output.status(file.name)]
            plan = self._in_place(with_files(item, there), wanted, item.picture)
            return PickPlan(plan.item, (), name)
        for item in self._earlier[digest]:
            if item.role == "pick" and item.picture:
                name = _under(item, wanted)[0].file.name
                is_blocked = folded(name) != folded(item.main) and self._output.status(name)
                stays = is_blocked or self._output.reason_to_stay(item.picture)
                return self._in_place(item, wanted, item.picture if stays else None)
        if name := state.added.get(digest, ""):
            return PickPlan(Item(digest, "pick", name, ()), (), name)
        return None

    def _already_named(self, digest: str, wanted: list[Wanted], prefix: str) -> PickPlan | None:
        """The plan for a photo whose unedited copy has the right name."""
        picture = wanted[0].file
        (preferred,) = names_under(stem_for(picture.name, prefix), [picture.name])
        for item in self._earlier[digest]:
            if (
                _TAKEN_NAME.sub("", item.main) == _TAKEN_NAME.sub("", preferred)
                and item.picture
                and item.picture.content == picture.content
                and self._output.is_unedited(item.picture)
            ):
                return self._in_place(item, wanted, None)
        return None

    def _in_place(self, item: Item, wanted: list[Wanted], picture: File | None) -> PickPlan:
        """Brings the files of `item` up to date, but for a `picture` that is to stay as it is."""
        output, named = self._output, _under(item, wanted)
        have = {folded(file.name): file for file in item.files if file != picture}
        keep, missing, unchanged = [picture] if picture else [], [], []
        for each in named[1:] if picture else named:
            file = have.pop(folded(each.file.name), None)
            if file and output.is_unedited(file) and file.content == output.content(each.file):
                keep.append(file.standing_for(each.named(file.name).file))
                unchanged.append(each.named(file.name))
            elif file and self._has_to_stay(file):
                keep.append(file)
            elif not file and output.status(each.file.name):
                self._progress.warn(f"Kept {output.path / each.file.name}: it is not albumtool's.")
            else:
                missing.append(each)
        keep += filter(self._has_to_stay, have.values())
        main = item.main if picture else named[0].file.name
        item = replace(item, role="pick", main=main, files=tuple(keep))
        return PickPlan(item, tuple(missing), main, tuple(unchanged))

    def _has_to_stay(self, file: File) -> bool:
        if reason := self._output.reason_to_stay(file):
            self._progress.warn(f"Kept {self._output.path / file.name}: {reason}.")
        return bool(reason)


def _under(item: Item, wanted: list[Wanted]) -> list[Wanted]:
    return renamed(wanted, names_under(stem_of(item.main), own_names(wanted)))
