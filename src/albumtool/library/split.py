"""Splitting a camera roll into events, from time, place and content together."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from albumtool.library.filing import FiledEvent, Filing, filing_of, in_order
from albumtool.library.groups import Group
from albumtool.library.homes import Whereabouts, find_whereabouts
from albumtool.library.outings import SHORT_PAUSE, join_outings, runs_of
from albumtool.library.roll import DAY, HOUR, Roll, Rows
from albumtool.library.thin_trips import join_thin_days
from albumtool.library.trips import trips_by_content, trips_by_position
from albumtool.library.untimed import with_untimed
from albumtool.photos.photo import Photo
from albumtool.signals.globe import kilometres
from albumtool.signals.junk import Junk

LONGEST_EVENT_DAYS = 31
LEAST_SHOTS = 5
_LEAST_QUICK_SHOTS = 8  # make an event however little time they took
_LEAST_TRIP_SHOTS = 8  # where no position shows it to be one
_OCCASION_SECONDS = 120
_LONGEST_USUAL_PAUSE = HOUR  # a photo now and then through the day is no event
_SAME_SHOT_COSINE = 0.95
_SAME_SHOT_SECONDS = 30
_ENOUGH_TO_COUNT = 500


def split_roll(
    photos: Sequence[Photo], embeddings: NDArray[np.floating[Any]], junk: NDArray[np.str_]
) -> list[Rows]:
    """The events, each as its rows, in the order taken. A dated photo that is in none is loose.

    The dated photos must be in the order taken. `junk` is `find_junk`'s verdict on each.
    """
    shown = np.array([not photo.private for photo in photos], bool)
    dated = shown & np.array([photo.is_timed for photo in photos], bool)
    located = np.array([photo.latitude is not None for photo in photos], bool)
    no_scene = ~np.isin(junk, ("", Junk.BLURRED))
    scenes = np.flatnonzero(dated & ~no_scene)
    roll = Roll.of(photos, embeddings, scenes)
    events = [scenes[rows] for rows in _events(roll)]
    # A menu or a pocket shot makes no event, but stays with the one at which it was taken.
    extras = np.flatnonzero(
        dated & no_scene & (~np.isin(junk, (Junk.SCREENSHOT, Junk.MEME)) | located)
    )
    events = _with_extras(events, extras, np.array([photo.moment for photo in photos], float))
    return with_untimed(events, np.flatnonzero(shown & ~dated & ~no_scene), photos, embeddings)


def _events(roll: Roll) -> list[Rows]:
    where = find_whereabouts(roll)
    rows = np.arange(len(roll))
    in_order: list[Rows] = []
    meanwhile: list[Rows] = []  # taken at home while somebody else was on a trip
    done = 0
    for trip in trips_by_position(roll, where):
        in_order += runs_of(rows[done : trip.start], roll)
        in_order.append(rows[trip][~where.home[trip]])
        meanwhile += runs_of(rows[trip][where.home[trip]], roll)
        done = trip.stop
    in_order += runs_of(rows[done:], roll)

    groups = trips_by_content(join_outings(Group.of(run, roll, where) for run in in_order))
    groups = join_thin_days(groups, roll)
    groups += join_outings(Group.of(run, roll, where) for run in meanwhile)
    events = (leg for group in groups for leg in _legs(group.rows, roll))
    return sorted((rows for rows in events if _is_event(rows, roll, where)), key=lambda r: r[0])


def _legs(rows: Rows, roll: Roll) -> Iterator[Rows]:
    """Cuts a journey of months at its longest moves and rests. New photos move no earlier cut."""
    moments = roll.moments[rows]
    while moments[-1] - moments[0] > LONGEST_EVENT_DAYS * DAY:
        days = LONGEST_EVENT_DAYS * np.array([1 / 3, 1])
        soonest, latest = np.searchsorted(moments, moments[0] + days * DAY, side="right")
        cuts = np.arange(soonest, latest + 1)
        moves = np.nan_to_num(kilometres(roll.points[rows[cuts]], roll.points[rows[cuts - 1]]))
        rests = (moments[cuts] - moments[cuts - 1]) / HOUR
        cut = cuts[np.argmax(rests * (1 + moves / 100))]
        yield rows[:cut]
        rows, moments = rows[cut:], moments[cut:]
    yield rows


def _is_event(rows: Rows, roll: Roll, where: Whereabouts) -> bool:
    if len(rows) < LEAST_SHOTS:
        return False
    if len(rows) > _ENOUGH_TO_COUNT:
        return True
    again = np.diff(roll.moments[rows]) < _SAME_SHOT_SECONDS
    before, after = (
        roll.embeddings_of(each[again]).astype(np.float32, copy=False)
        for each in (rows[:-1], rows[1:])
    )
    again[again] = np.einsum("ij,ij->i", before, after) > _SAME_SHOT_COSINE
    shots = rows[np.append(True, ~again)]
    if len(shots) >= LEAST_SHOTS and where.away[rows].any():
        return True
    if max(map(len, runs_of(shots, roll))) >= _LEAST_QUICK_SHOTS:
        return True
    moments = roll.moments[shots]
    occasions = len(np.unique((moments - moments[0]) // _OCCASION_SECONDS))
    if occasions < LEAST_SHOTS:
        return False
    is_trip = roll.days[rows[-1]] > roll.days[rows[0]] and len(shots) >= _LEAST_TRIP_SHOTS
    return bool(is_trip or np.median(np.diff(moments)) <= _LONGEST_USUAL_PAUSE)


def _with_extras(events: list[Rows], extras: Rows, moments: NDArray[np.float64]) -> list[Rows]:
    times = moments[extras]
    free = np.ones(len(extras), bool)
    whole = []
    for rows in events:
        span = moments[rows[0]] - SHORT_PAUSE / 2, moments[rows[-1]] + SHORT_PAUSE / 2
        during = slice(*np.searchsorted(times, span))
        whole.append(np.union1d(rows, extras[during][free[during]]))
        free[during] = False
    return whole


def filing_by_split(
    photos: Sequence[Photo], embeddings: NDArray[np.floating[Any]], junk: NDArray[np.str_]
) -> Filing:
    split = split_roll(photos, embeddings, junk)
    is_free = np.ones(len(photos), bool)
    for rows in split:
        is_free[rows] = False
    events = [FiledEvent(in_order(photos[row] for row in rows.tolist())) for rows in split]
    return filing_of(events, [*in_order(photos[row] for row in np.flatnonzero(is_free).tolist())])
