"""Puts an album's wall times and UTC times on one clock."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, tzinfo
from functools import cache
from typing import NamedTuple

from albumtool.photos.metadata.dates import EPOCH
from albumtool.photos.metadata.facts import Position

_QUARTER_HOUR = 900
_ONE_TOWN = 0.3  # degrees


class KnownTime(NamedTuple):
    """What is known of when one photo was taken."""

    wall: datetime | None  # local, with its offset if stated
    utc: datetime | None  # used if there is no wall time; otherwise it hints at the offset
    position: Position | None
    is_timed: bool = True  # if not, `wall` only stands for a day or a month


class _Offsets:
    """Known offsets from UTC along a time axis, all in seconds."""

    def __init__(self, known: Iterable[tuple[float, float]]) -> None:
        self._known = sorted(known)

    def nearest(self, time: float) -> float | None:
        if not self._known:
            return None
        index = bisect_left(self._known, (time,))
        around = self._known[max(0, index - 1) : index + 1]
        return min(around, key=lambda known: abs(known[0] - time))[1]


def resolve(known_times: Sequence[KnownTime]) -> list[tuple[datetime | None, float | None]]:
    """Each photo's local time, and its seconds on the album's one clock."""
    taken = [known_time.wall for known_time in known_times]
    offsets = [_stated_offset(wall) for wall in taken]
    if _may_cross_zones(known_times):
        for index, (wall, _, position, is_timed) in enumerate(known_times):
            if wall is not None and is_timed and offsets[index] is None:
                offsets[index] = offset_at(position, wall)
    in_utc = {i: r.utc for i, r in enumerate(known_times) if r.wall is None and r.utc is not None}
    neighbours = None
    for index, utc in in_utc.items():
        offset = offset_at(known_times[index].position, utc)
        if offset is None:
            neighbours = neighbours or _Offsets(filter(None, map(_clue, known_times)))
            offset = neighbours.nearest(utc.timestamp())
        # With nothing to go by, the time stays UTC and says so.
        taken[index] = utc if offset is None else _naive(utc) + timedelta(seconds=offset)
        offsets[index] = offset or 0.0

    walls = [None if time is None else _seconds(time) for time in taken]
    known = _Offsets(
        (wall, offset)
        for wall, offset in zip(walls, offsets, strict=True)
        if wall is not None and offset is not None
    )
    moments = [
        None if wall is None else wall - ((known.nearest(wall) or 0) if offset is None else offset)
        for wall, offset in zip(walls, offsets, strict=True)
    ]
    return list(zip(taken, moments, strict=True))


def _may_cross_zones(known_times: Sequence[KnownTime]) -> bool:
    """Looking zones up takes a tenth of a second, which an album from one town is spared."""
    positions = [known.position for known in known_times if known.position]
    return any(max(axis) - min(axis) > _ONE_TOWN for axis in zip(*positions, strict=True))


def _naive(time: datetime) -> datetime:
    return time.replace(tzinfo=None) if time.tzinfo else time


def _seconds(time: datetime) -> float:
    """Of the wall time, as if it were UTC."""
    return (_naive(time) - EPOCH).total_seconds()


def _stated_offset(time: datetime | None) -> float | None:
    offset = time.utcoffset() if time else None
    return None if offset is None else offset.total_seconds()


def _clue(known_time: KnownTime) -> tuple[float, float] | None:
    """An instant and the offset that held then, if this photo shows one."""
    wall, utc, position, _ = known_time
    if wall is None:
        offset = offset_at(position, utc) if utc else None
        return None if utc is None or offset is None else (utc.timestamp(), offset)
    offset = _stated_offset(wall)
    if offset is None:
        offset = offset_at(position, wall)
    if offset is None and utc is not None:
        gap = _seconds(wall) - utc.timestamp()
        rounded = round(gap / _QUARTER_HOUR) * _QUARTER_HOUR
        offset = rounded if abs(gap - rounded) <= 120 and abs(rounded) <= 14 * 3600 else None
    return None if offset is None else (_seconds(wall) - offset, offset)


def offset_at(position: Position | None, time: datetime) -> float | None:
    """The offset in force at a place, at a UTC or a wall time."""
    zone = _zone(zone_name(position)) if position else None
    if zone is None:
        return None
    return _stated_offset(time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone))


def zone_name(position: Position) -> str:
    import tzfpy

    return tzfpy.get_tz(position[1], position[0])


@cache
def _zone(name: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    try:
        return ZoneInfo(name) if name else None
    except ZoneInfoNotFoundError:  # a zone newer than this system's tables
        return None
