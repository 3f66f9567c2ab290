"""Trips without positions on which only a few photos were taken, or kept, each day.

Such days are too thin to compare one by one. So a spell of them is cut only where its look
changes, and a piece is a trip if the event model sees one in it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from albumtool.events.model_file import load_model
from albumtool.events.naming import occasion_share
from albumtool.library.groups import Group, look_of
from albumtool.library.roll import DAY, Roll
from albumtool.library.trips import LONGEST_UNPLACED_DAYS
from albumtool.signals.geometry import evenly_spaced

_THIN = 15  # photos a day; a fuller day shows by itself what it is
_LONGEST_REST = 2.2 * DAY
_LEAST_TO_COMPARE = 6
_SAME_PLACE = 0.9
_LEAST_PHOTOS = 8
_TRIP_SHARE = 0.3
_SAMPLE = 32
_SAME_LIFE, _SEASON, _MOST_ALIKE = 0.95, 60 * DAY, 3


def join_thin_days(groups: Sequence[Group], roll: Roll) -> list[Group]:
    pieces = (piece for spell in _spells(groups, roll) for piece in _pieces(spell))
    trips = _unusual([piece for piece in pieces if _is_trip(piece, roll)])
    absorbed = set()
    for first, *rest in trips:
        for later in rest:
            first.absorb(later)
        absorbed.update(rest)
    return [group for group in groups if group not in absorbed]


def _spells(groups: Sequence[Group], roll: Roll) -> Iterator[list[Group]]:
    spell: list[Group] = []
    for group in groups:
        days = len(np.unique(roll.days[group.rows]))
        is_thin = not (group.home or group.away) and group.count < _THIN * days
        if spell and (not is_thin or group.start - spell[-1].end > _LONGEST_REST):
            yield spell
            spell = []
        if is_thin:
            spell.append(group)
    yield spell


def _pieces(spell: list[Group]) -> Iterator[list[Group]]:
    waiting = [spell] if len(spell) > 1 else []
    while waiting:
        piece = waiting.pop()
        totals = np.cumsum([group.total for group in piece], axis=0, dtype=np.float32)
        counts = np.cumsum([group.count for group in piece]).tolist()
        cuts = [
            (look_of(totals[at], n) @ look_of(totals[-1] - totals[at], counts[-1] - n), at + 1)
            for at, n in enumerate(counts[:-1])
            if min(n, counts[-1] - n) >= _LEAST_TO_COMPARE
        ]
        likeness, cut = min(cuts, default=(1.0, 0))
        if likeness < _SAME_PLACE:
            waiting += piece[:cut], piece[cut:]
        else:
            yield piece


def _is_trip(piece: list[Group], roll: Roll) -> bool:
    rows = np.concatenate([group.rows for group in piece])
    nights = piece[-1].last_day - piece[0].first_day
    if len(piece) < 2 or len(rows) < _LEAST_PHOTOS or not 0 < nights < LONGEST_UNPLACED_DAYS:
        return False
    sample = roll.embeddings_of(rows[evenly_spaced(len(rows), _SAMPLE)])
    return occasion_share(load_model(), sample, "Trip") >= _TRIP_SHARE


def _unusual(pieces: list[list[Group]]) -> list[list[Group]]:
    """What looks the same week after week is how this person lives."""
    if not pieces:
        return []
    starts = np.array([piece[0].start for piece in pieces])
    totals = (np.sum([group.total for group in piece], axis=0) for piece in pieces)
    counts = (sum(group.count for group in piece) for piece in pieces)
    looks = np.array([*map(look_of, totals, counts)])
    alike = (looks @ looks.T >= _SAME_LIFE) & (abs(starts - starts[:, None]) <= _SEASON)
    return [piece for piece, row in zip(pieces, alike, strict=True) if row.sum() <= _MOST_ALIKE]
