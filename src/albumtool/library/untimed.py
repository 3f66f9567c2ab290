"""Photos that are known only to the day, such as those from chat apps."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from albumtool.library.groups import look_of
from albumtool.library.roll import Rows
from albumtool.photos.metadata.facts import KnownTo
from albumtool.photos.photo import Photo

_ALIKE = 0.83
_LEAST_FOR_AN_EVENT = 8


def with_untimed(
    events: list[Rows], rows: Rows, photos: Sequence[Photo], embeddings: NDArray[np.floating[Any]]
) -> list[Rows]:
    """Each of `rows` joins the event of its day that it looks like, and the rest of a day are an
    event if they are many. A day says nothing of the hour, so no pause is judged."""
    by_day = defaultdict(list)
    for row in rows.tolist():
        if (taken := photos[row].taken) and photos[row].known_to is KnownTo.DAY:
            by_day[taken.toordinal()].append(row)
    if not by_day:
        return events
    on_day = defaultdict(list)
    for number, event in enumerate(events):
        days = [taken.toordinal() for row in event[[0, -1]] if (taken := photos[row].taken)]
        for day in range(min(days), max(days) + 1):
            on_day[day].append(number)

    def look(members: Rows | list[int]) -> NDArray[np.float32]:
        return look_of(embeddings[members].sum(axis=0, dtype=np.float32), len(members))

    members = [event.tolist() for event in events]
    for day, untimed in by_day.items():
        looks = {number: look(events[number]) for number in on_day[day]}
        rest: list[int] = []
        for row in untimed:
            own = look([row])
            likeness, nearest = max(((each @ own, n) for n, each in looks.items()), default=(0, 0))
            (members[nearest] if likeness >= _ALIKE else rest).append(row)
        if len(rest) >= _LEAST_FOR_AN_EVENT:
            members.append(rest)
    return sorted(map(np.sort, members), key=lambda event: event[0])
