"""The caption bank: the sentences that synthetic albums are put together from."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from albumtool.events.occasions import Occasion
from albumtool.system.storage import shipped


@dataclass(frozen=True)
class Kind:
    """One way in which an event goes, such as a child's birthday party at home."""

    label: str  # empty for an occasion that has none
    decisive: tuple[str, ...]  # one such photo shows the event
    typical: tuple[str, ...] = ()  # suggestive, but no proof
    ordinary: tuple[str, ...] = ()  # the groups of ordinary scenes that fill it; none means any
    also: tuple[str, ...] = ()  # labels that such an album often has too
    borrowed: tuple[str, ...] = ()  # other events' scenes that it shows too, as a gig does guitars
    few_decide: bool = False  # one cake makes a birthday, but one skyline no city trip
    occasion: str = ""


@dataclass(frozen=True)
class Bank:
    kinds: tuple[Kind, ...]
    ordinary: dict[str, list[str]]  # scenes that many events share, by group
    no_event: dict[str, list[str]]  # folders that are no event, by group
    occasions: tuple[Occasion, ...] = ()

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(kind.label for kind in self.kinds if kind.label))

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        """Each once. Events come last, so that added ones leave the others' rows in place."""
        groups = [*self.ordinary.values(), *self.no_event.values()]
        groups += [[*kind.decisive, *kind.typical] for kind in self.kinds]
        return tuple(dict.fromkeys(sentence for group in groups for sentence in group))


def load_bank() -> Bank:
    folder = shipped("captions")
    files = sorted((folder / "events").glob("*.toml"), key=lambda file: file.name)
    events = {file.stem: _read(file) for file in files}
    events[""] = _read(folder / "other-events.toml")
    entries = [(label, entry) for label, event in events.items() for entry in event["kind"]]
    scenes = {entry["name"]: entry["decisive"] + entry["typical"] for _, entry in entries}
    kinds = [
        Kind(
            label,
            decisive=tuple(entry["decisive"]),
            typical=tuple(entry["typical"]),
            ordinary=tuple(entry["ordinary"]),
            also=tuple(entry["also"]),
            borrowed=tuple(scene for name in entry.get("borrows", ()) for scene in scenes[name]),
            few_decide=events[label].get("few_decide", False),
            occasion=entry["occasion"],
        )
        for label, entry in entries
    ]
    ordinary, no_event = _read(folder / "ordinary.toml"), _read(folder / "no-event.toml")
    return Bank(tuple(kinds), ordinary, no_event, _tree(_read(folder / "occasions.toml"), kinds))


def _tree(entries: dict[str, Any], kinds: list[Kind]) -> tuple[Occasion, ...]:
    tree = {"": Occasion("")}
    for name, entry in entries.items():
        parent, own = tree[entry.get("in", "")], [kind for kind in kinds if kind.occasion == name]
        labels = {kind.label for kind in own} - {""}
        tree[name] = Occasion(
            name,
            parent.name,
            labels=tuple(sorted(labels)),
            also=tuple(sorted({label for kind in own for label in kind.also} - labels)),
            lasts=entry.get("lasts", parent.lasts),
            dates=tuple(entry.get("dates", parent.dates)),
            sad=entry.get("sad", False),
        )
    return tuple(tree.values())[1:]


def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))
