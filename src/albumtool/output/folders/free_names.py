"""The names that are free in a library's folders."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from albumtool.output.folders.apply import not_a_folder
from albumtool.output.folders.file_names import Names
from albumtool.output.folders.observe import Ledger
from albumtool.photos.names import HIGHLIGHTS
from albumtool.system.spelling import folded


class FreeNames:
    """The name of a deleted copy stays taken, or another photo would be mistaken for it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._disk = ledger, ledger.disk
        self._in_folder: dict[str, Names] = {}
        self._given: set[str] = set()

    def claim(self, folder: str, own: Sequence[str]) -> list[str]:
        """For a picture and its companions, given their `own`."""
        if obstacle := self.obstacle_to(folder):
            raise not_a_folder(self._disk.path / obstacle)
        names = [posixpath.join(folder, name) for name in self._names_in(folder).claim_files(own)]
        self._given.update(map(folded, names))
        return names

    def reserve(self, name: str) -> bool:
        """Whether this very name can be had."""
        if self._disk.has(name) or folded(name) in self._given:
            return False
        self._given.add(folded(name))
        self._names_in(posixpath.dirname(name)).add(posixpath.basename(name))
        return True

    def obstacle_to(self, folder: str) -> str:
        """The link or file that stands in the place of `folder`, or of a folder around it."""
        while folder and folded(folder) not in self._disk.folded_files:
            folder = posixpath.dirname(folder)
        return folder

    def _names_in(self, folder: str) -> Names:
        if (key := folded(folder)) not in self._in_folder:
            self._in_folder[key] = Names([HIGHLIGHTS, *self._taken[key]])
        return self._in_folder[key]

    @cached_property
    def _taken(self) -> dict[str, list[str]]:
        listed = (file.name for item in self._ledger.manifest.items for file in item.files)
        taken = defaultdict(list)
        for name in {*self._disk.files, *self._disk.folders, *listed}:
            folder, _, base = name.rpartition("/")
            taken[folded(folder)].append(base)
        return taken
