"""Which of a photo's dates counts."""

from collections.abc import Iterable
from datetime import datetime

from albumtool.photos.metadata.dates import seconds_between
from albumtool.photos.metadata.facts import DateSource, KnownTo, Stamp

CAMERA = (DateSource.EXIF, DateSource.XMP, DateSource.IPTC, DateSource.QUICKTIME)
_KEEP_CORRECTIONS = (DateSource.TAKEOUT, DateSource.ICLOUD)
_SERVICES = (*_KEEP_CORRECTIONS, DateSource.FACEBOOK, DateSource.INSTAGRAM, DateSource.FLICKR)

_RANK = {source: rank for rank, source in enumerate(DateSource)}
_EXACTNESS = {known_to: rank for rank, known_to in enumerate(KnownTo)}
_SLACK = 60  # seconds; some records drop them
_HOUR, _QUARTER_HOUR = 3600, 900


def most_trusted(stamps: Iterable[Stamp]) -> Stamp | None:
    """By `DateSource`, and within one source the first. But a service's correction beats the
    camera, a sidecar that only repeats the camera does not, and a time beats its own day.
    A service dates a file without EXIF by its upload, so an earlier date in the name beats it."""
    ranked = sorted(stamps, key=lambda stamp: _RANK[stamp.source])
    if len(ranked) < 2:
        return ranked[0] if ranked else None
    camera = next((s for s in ranked if s.source in CAMERA and s.known_to is KnownTo.TIME), None)
    if camera:
        ranked = [s for s in ranked if s.source != DateSource.SIDECAR or not _repeats(s, camera)]
    best = ranked[0]
    if best is camera:
        records = [stamp for stamp in ranked if stamp.source in _KEEP_CORRECTIONS and stamp.is_utc]
        if records and not any(is_within_a_zone(best.time, each.time) for each in records):
            return records[0]
    if best.source in _SERVICES:
        named = (stamp for stamp in ranked if stamp.source is DateSource.NAME)
        best = next((stamp for stamp in named if _is_clearly_before(stamp, best)), best)
    for stamp in ranked[1:]:
        if _narrows(stamp, best):
            best = stamp
    return best


def is_within_a_zone(wall: datetime, utc: datetime) -> bool:
    """Whether some time zone could make the two one instant."""
    return -12 * _HOUR - _SLACK <= seconds_between(wall, utc) <= 14 * _HOUR + _SLACK


def _is_clearly_before(name: Stamp, service: Stamp) -> bool:
    """By more than any time zone explains."""
    rest_of_day = 0 if name.known_to is KnownTo.TIME else 12 * _HOUR
    return seconds_between(service.time, name.time) > rest_of_day + 12 * _HOUR + _SLACK


def _repeats(sidecar: Stamp, camera: Stamp) -> bool:
    if sidecar.time.tzinfo and camera.time.tzinfo:
        return abs((sidecar.time - camera.time).total_seconds()) < _SLACK
    apart = seconds_between(camera.time, sidecar.time)
    if sidecar.is_utc and is_within_a_zone(camera.time, sidecar.time):
        apart -= round(apart / _QUARTER_HOUR) * _QUARTER_HOUR
    return abs(apart) < _SLACK


def _narrows(stamp: Stamp, wider: Stamp) -> bool:
    parts = 2 if wider.known_to is KnownTo.MONTH else 3
    return (
        _EXACTNESS[stamp.known_to] < _EXACTNESS[wider.known_to]
        and stamp.time.timetuple()[:parts] == wider.time.timetuple()[:parts]
    )
