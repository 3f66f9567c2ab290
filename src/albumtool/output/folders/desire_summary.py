"""Where each pick of a summary belongs. Changes nothing."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from albumtool.output.folders import guard
from albumtool.output.folders.diff import removable
from albumtool.output.folders.file_names import Names, names_under, stem_for, stem_of
from albumtool.output.folders.manifest import File, Item
from albumtool.output.folders.observe import Ledger
from albumtool.output.folders.pick_numbers import number_picks
from albumtool.output.folders.wanted import Place, Wanted, as_it_is, own_names, renamed
from albumtool.progress import Progress
from albumtool.system.spelling import folded

_TAKEN_NAME = re.compile(r" \(\d+\)")


class SummaryDesire:
    def __init__(self, ledger: Ledger, progress: Progress) -> None:
        """The ledger lists only files that are there."""
        self._ledger, self._disk, self._progress = ledger, ledger.disk, progress
        self._witness = partial(guard.original_of, ledger)
        self._earlier: dict[str, list[Item]] = defaultdict(list)
        for item in ledger.manifest.items:
            self._earlier[item.photo].append(item)

    def places(self, picks: Sequence[Place], staying: Mapping[str, str | None]) -> list[Place]:
        """`picks` come in the order taken, under their own names. `staying` has, by digest, the
        name of each that is in the folder and is to keep it."""
        places = [self._kept(pick, staying.get(pick.item.photo)) for pick in picks]
        prefixes = number_picks([place.item.main if place else None for place in places])
        places = [
            place or self._already_named(pick, prefix)
            for place, pick, prefix in zip(places, picks, prefixes, strict=True)
        ]
        taken = {each.file.name for place in places if place for each in place.wanted}
        ours = (item for item in self._ledger.manifest.items if not item.moved)
        rests = (replace(i, files=tuple(f for f in i.files if f.name not in taken)) for i in ours)
        going = {
            r.old.name for rest in rests for r in removable(self._ledger, rest, self._witness)[0]
        }
        names = Names({*self._disk.files, *self._disk.folders} - going | taken)
        whole = []
        for place, pick, prefix in zip(places, picks, prefixes, strict=True):
            if place is None:
                named = renamed(pick.wanted, names.claim_files(own_names(pick.wanted), prefix))
                place = Place(replace(pick.item, main=named[0].file.name), named, pick.original)
            whole.append(place)
        return whole

    def _kept(self, pick: Place, name: str | None) -> Place | None:
        """A pick that the user changed is left as it is."""
        if name is None:
            return None
        for item in self._earlier[pick.item.photo]:
            if item.role == "pick" and item.main == name and (picture := item.picture):
                if item.moved:
                    return Place(item, [*map(as_it_is, item.files)], pick.original)
                wanted = _under(item, pick.wanted)[0].file.name
                is_blocked = folded(wanted) != folded(name) and self._disk.has(wanted)
                return self._in_place(pick, item, is_blocked or not self._can_go(item, picture))
        return Place(replace(pick.item, main=name), (), pick.original)  # the user's own file

    def _already_named(self, pick: Place, prefix: str) -> Place | None:
        """The place of a photo whose unedited copy has the right name."""
        picture = pick.wanted[0].file
        (preferred,) = names_under(stem_for(picture.name, prefix), [picture.name])
        for item in self._earlier[pick.item.photo]:
            if (
                _TAKEN_NAME.sub("", item.main) == _TAKEN_NAME.sub("", preferred)
                and item.picture
                and not item.moved
                and item.picture.content == picture.content
                and self._disk.is_unedited(item.picture)
            ):
                return self._in_place(pick, item, False)
        return None

    def _in_place(self, pick: Place, item: Item, keeps_its_picture: bool) -> Place:
        """Brings the files of `item` up to date."""
        listed = {folded(file.name): file for file in item.files}
        wanted = [as_it_is(listed.pop(folded(item.main)))] if keeps_its_picture else []
        for each in _under(item, pick.wanted)[keeps_its_picture:]:
            if old := listed.pop(folded(each.file.name), None):
                wanted.append(each.named(old.name, old))
            elif self._disk.has(each.file.name):
                self._progress.warn(
                    f"Kept {self._disk.path / each.file.name}: it is not albumtool's."
                )
            else:
                wanted.append(each)
        for old in listed.values():  # if it has to stay, it stays with its photo
            if not self._can_go(item, old):
                wanted.append(as_it_is(old))
        return Place(replace(pick.item, main=wanted[0].file.name), wanted, pick.original)

    def _can_go(self, item: Item, file: File) -> bool:
        return bool(removable(self._ledger, replace(item, files=(file,)), self._witness)[0])


def _under(item: Item, wanted: Sequence[Wanted]) -> list[Wanted]:
    return renamed(wanted, names_under(stem_of(item.main), own_names(wanted)))
