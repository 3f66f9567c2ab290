"""The time that a camera writes when its clock is not set. It is no date."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time

from albumtool.photos.metadata.dates import seconds_between
from albumtool.photos.metadata.facts import KnownTo
from albumtool.photos.shots import Still

_ALWAYS = (datetime(1980, 1, 1), datetime(2002, 12, 8, 12))  # DOS's zero, and Android's
_FIRST_CAMERA_YEAR = 2000  # an earlier 1 January is an owner's way to give a scan its year
_PARTY = 12 * 3600  # seconds


def forget_stock_times(folder: Sequence[Still]) -> None:
    """A clock starts on the stroke of a 1 January, so nothing was taken just before it."""
    suspects = [(still, t) for still in folder if (t := still.own_time) and _is_round(t)]
    if not suspects:
        return
    times = {still.own_time for still in folder}
    is_led_up_to = {
        own: any(t and 0 < seconds_between(own, t) <= _PARTY and not _is_round(t) for t in times)
        for own in {own for _, own in suspects}
    }
    for still, own in suspects:
        is_a_cameras = still.header.camera and own.year >= _FIRST_CAMERA_YEAR
        if own.replace(tzinfo=None) in _ALWAYS or (is_a_cameras and not is_led_up_to[own]):
            stamps = still.header.stamps
            kept = (
                s for s in stamps if s.known_to is not KnownTo.TIME or seconds_between(s.time, own)
            )
            still.header = replace(still.header, stamps=tuple(kept))


def _is_round(own: datetime) -> bool:
    if own.second or own.minute:
        return False
    is_new_year = (own.month, own.day) == (1, 1) and own.time() in (time(0), time(12))
    return is_new_year or own.replace(tzinfo=None) in _ALWAYS
