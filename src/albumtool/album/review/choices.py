"""The owner's choices. Each change returns new ones, and touches only the photo that it names."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self


@dataclass(frozen=True)
class Chosen:
    digest: str
    path: str  # inside the album; finds the photo again after its tags were edited
    reasons: tuple[str, ...] = ()
    by_hand: bool = False
    pinned: bool = False


@dataclass(frozen=True)
class Choices:
    picks: tuple[Chosen, ...] = ()  # in the order chosen
    removed: tuple[Chosen, ...] = ()  # not to be suggested again
    title: str = ""

    def adding(self, new: Iterable[Chosen]) -> Self:
        picks = (*self.picks, *new)
        digests = {pick.digest for pick in picks}
        removed = tuple(each for each in self.removed if each.digest not in digests)
        return replace(self, picks=picks, removed=removed)

    def without(self, digests: Collection[str]) -> Self:
        return replace(self, picks=tuple(p for p in self.picks if p.digest not in digests))

    def removing(self, old: Chosen) -> Self:
        return replace(self.without([old.digest]), removed=(*self.removed, old))

    def swapping(self, old: Chosen, new: Chosen) -> Self:
        return self.removing(old).adding([replace(new, pinned=old.pinned)])

    def pinning(self, pick: Chosen, pinned: bool) -> Self:
        picks = (replace(each, pinned=pinned) if each == pick else each for each in self.picks)
        return replace(self, picks=tuple(picks))


@dataclass(frozen=True)
class Start:
    """What a review was last started with, so that only a difference changes its choices."""

    options: Mapping[str, Any] | None = None  # None if an earlier release stored the choices
    saved: Mapping[str, list[str]] = field(default_factory=dict)  # each output's photos, last seen


def first_to_go(picks: Iterable[Chosen]) -> list[Chosen]:
    """The last suggested, and only then the owner's own. A pinned pick never goes."""
    return sorted((p for p in picks if not p.pinned), key=lambda pick: not pick.by_hand)[::-1]
