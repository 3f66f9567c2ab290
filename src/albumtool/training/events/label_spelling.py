"""When two spellings are one label."""

import unicodedata
from collections.abc import Sequence

from albumtool.events.labels import everyday
from albumtool.system.spelling import as_typed


def label_key(label: str) -> str:
    """The same for `BeachTrip`, `beach trip` and `Beach_Trip`."""
    folded = as_typed(label)
    return "".join(c for c in folded if unicodedata.category(c)[0] not in "PZC") or folded


def places_by_key(labels: Sequence[str]) -> dict[str, int]:
    """Each label's place under its key, and under that of its everyday name (`City trip`)."""
    places = {label_key(everyday(label)): place for place, label in enumerate(labels)}
    return places | {label_key(label): place for place, label in enumerate(labels)}
