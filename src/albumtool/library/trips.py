"""Stays away from home that last a night or more: by position, or failing that by content."""

import bisect
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from albumtool.library.groups import Group
from albumtool.library.homes import Whereabouts
from albumtool.library.roll import DAY, HOUR, Roll, Rows
from albumtool.signals.globe import kilometres

# The further from home, the longer a gap in the photos can be without ending the trip.
_FROM_HOME_KM = (100, 1000)
_LONGEST_REST = (2.2 * DAY, 4.5 * DAY)
_DAY_OUT_KM = 250
_TRAVEL_KM_PER_HOUR = 500

_LONGEST_UNPLACED_REST = 2.2 * DAY
LONGEST_UNPLACED_DAYS = 21
_LIKENESSES = (0.86, 0.9, 0.94)  # the stricter ones are for where the first links too many days
_ON_TOUR_DISCOUNT = 0.05  # for the day before or after a run that is already a trip
_ON_TOUR_REST = 26 * HOUR
_LEAST_TO_COMPARE = 2  # photos; one alone resembles too many things by chance
_BUSY_PHOTOS = 6
_BUSY_DAYS = 3
_USUAL_DAYS = 45  # on either side of a spell
_USUALLY_BUSY = 0.25  # of those days, at most
_FAMILIAR_LIKENESS = 0.92
_FAMILIAR_WEEKS = 4
_FAMILIAR_WITHIN = 60 * DAY


def trips_by_position(roll: Roll, where: Whereabouts) -> list[slice]:
    """The stretches of the roll from a trip's first located photo to its last."""
    away = np.flatnonzero(where.away)
    if not len(away):
        return []
    before, after = away[:-1], away[1:]
    rest = roll.moments[after] - roll.moments[before]
    out = np.fmin(where.from_home[before], where.from_home[after])
    furthest = np.fmax(where.from_home[before], where.from_home[after])
    hop = kilometres(roll.points[before], roll.points[after])

    ends = rest > np.interp(np.nan_to_num(out), _FROM_HOME_KM, _LONGEST_REST)
    # Two trips in opposite directions: the way from one to the other leads past home.
    time_to_call_in = (out < _DAY_OUT_KM) | (rest > 1.5 * DAY)
    ends |= (roll.days[after] > roll.days[before]) & (hop > furthest) & time_to_call_in
    # A photo from home ends a trip, unless it was taken by somebody who stayed there.
    could_return = rest > 2 * np.nan_to_num(out) / _TRAVEL_KM_PER_HOUR * HOUR
    for step in np.flatnonzero(could_return & ~ends & (after - before > 1)):
        between = slice(before[step] + 1, after[step])
        at_home = roll.cameras[between][where.home[between]]
        ends[step] = roll.cameras[before[step]] in at_home or roll.cameras[after[step]] in at_home

    runs = np.split(away, np.flatnonzero(ends) + 1)
    return [slice(run[0], run[-1] + 1) for run in runs if _spans_a_night(run, roll)]


def _spans_a_night(rows: Rows, roll: Roll) -> bool:
    return bool(roll.days[rows[-1]] > roll.days[rows[0]])


def trips_by_content(groups: Sequence[Group]) -> list[Group]:
    """Where positions do not settle it, joins days that look alike, and spells of busy days."""
    starts = [group.start for group in groups]
    spans = [
        span
        for span in _linked(groups, range(len(groups)), _LIKENESSES, dict(_busy_spells(groups)))
        if not _is_familiar(span, groups, starts)
    ]
    continuing = {index for span in spans for index in span[1:]}
    joined: list[Group] = []
    for index, group in enumerate(groups):
        if index in continuing:
            joined[-1].absorb(group)
        else:
            joined.append(group)
    return _with_their_edges(joined, {groups[span[0]] for span in spans})


def _busy_spells(groups: Sequence[Group]) -> Iterator[tuple[int, int]]:
    """The first and last of outings on three or more days running, if that is unusual."""
    busy = [index for index, group in enumerate(groups) if group.count >= _BUSY_PHOTOS]
    days = sorted({groups[index].first_day for index in busy})
    spells: list[list[int]] = []
    for index in busy:
        if spells and _follows(groups, spells[-1][-1], index):
            spells[-1].append(index)
        else:
            spells.append([index])
    for spell in spells:
        first, last = groups[spell[0]].first_day, groups[spell[-1]].last_day
        since = max(first - _USUAL_DAYS, groups[0].first_day)
        until = min(last + _USUAL_DAYS, groups[-1].last_day)
        length = last - first + 1
        other_busy_days = bisect.bisect(days, until) - bisect.bisect_left(days, since) - length
        is_unusual = other_busy_days <= _USUALLY_BUSY * (until - since + 1 - length)
        if length >= _BUSY_DAYS and is_unusual:
            yield spell[0], spell[-1]


def _follows(groups: Sequence[Group], earlier: int, later: int) -> bool:
    return groups[later].first_day - groups[earlier].last_day <= 1 and all(
        _may_join(groups[earlier], other) for other in groups[earlier + 1 : later + 1]
    )


def _linked(
    groups: Sequence[Group], within: range, likenesses: Sequence[float], given: Mapping[int, int]
) -> Iterator[range]:
    """Runs of groups, each joined to one on a later day. What lies between the two comes along."""
    if not likenesses:
        return
    first = reach = within.start
    for index in within:
        alike = _furthest_alike(groups, index, within.stop, likenesses[0])
        reach = max(reach, alike, given.get(index, index))
        if reach > index:
            continue
        span = range(first, index + 1)
        if groups[index].last_day - groups[first].first_day >= LONGEST_UNPLACED_DAYS:
            yield from _linked(groups, span, likenesses[1:], {})
        elif len(span) > 1:
            yield span
        first = index + 1


def _furthest_alike(groups: Sequence[Group], index: int, stop: int, likeness: float) -> int:
    group, furthest = groups[index], index
    if group.home or group.count < _LEAST_TO_COMPARE:
        return index
    for later in range(index + 1, stop):
        other = groups[later]
        if other.start - group.end > _LONGEST_UNPLACED_REST or not _may_join(group, other):
            break
        comparable = other.first_day > group.last_day and other.count >= _LEAST_TO_COMPARE
        if comparable and group.likeness(other) >= likeness:
            furthest = later
    return furthest


def _may_join(first: Group, second: Group) -> bool:
    return not (first.home or second.home or (first.away and second.away))


def _is_familiar(span: range, groups: Sequence[Group], starts: Sequence[float]) -> bool:
    """What is photographed week in, week out, such as the baby or the garden, is no trip."""
    inside = [groups[index] for index in span]
    if any(group.away for group in inside):
        return False
    look = max(inside, key=lambda group: group.count).look
    first = bisect.bisect(starts, inside[0].start - _FAMILIAR_WITHIN)
    last = bisect.bisect(starts, inside[-1].end + _FAMILIAR_WITHIN)
    others = (groups[index] for index in range(first, last) if index not in span)
    weeks = {other.first_day // 7 for other in others if look @ other.look >= _FAMILIAR_LIKENESS}
    return len(weeks) >= _FAMILIAR_WEEKS


def _with_their_edges(groups: Sequence[Group], trips: set[Group]) -> list[Group]:
    """Adds the days with few photos at a trip's ends, which resemble the trip as a whole."""
    joined: list[Group] = []
    for group in groups:
        joined.append(group)
        while len(joined) > 1 and trips.intersection(joined[-2:]) and _continues(*joined[-2:]):
            later = joined.pop()
            joined[-1].absorb(later)
            trips.add(joined[-1])
    return joined


def _continues(first: Group, second: Group) -> bool:
    return (
        _may_join(first, second)
        and second.start - first.end <= _ON_TOUR_REST
        and second.last_day - first.first_day < LONGEST_UNPLACED_DAYS
        and first.likeness(second) >= _LIKENESSES[0] - _ON_TOUR_DISCOUNT
    )
