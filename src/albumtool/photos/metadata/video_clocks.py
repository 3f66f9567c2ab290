"""A video header's time should be UTC. Some cameras write their own clock there instead."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from albumtool.photos.header import Header
from albumtool.photos.metadata.dates import seconds_between
from albumtool.photos.metadata.facts import DateSource, KnownTo
from albumtool.photos.metadata.file_names import in_name
from albumtool.photos.metadata.time_zones import offset_at
from albumtool.photos.names import counter_in
from albumtool.photos.shots import Still

_OFFSETS = range(-12 * 3600, 14 * 3600 + 1, 1800)
_SLACK = 120  # seconds
_SOON = 15 * 60  # with a photo on one side only
_FURTHEST_COUNT = 100


class _Numbered(NamedTuple):
    counter: int
    taken: datetime
    header: Header


def set_video_clocks(folder: Sequence[Still]) -> None:
    """Makes each video's time local, where its name or the photos numbered around it show how."""
    videos = [each for each in folder if _header_time(each)]
    if not videos:
        return
    photos = sorted(_numbered(folder), key=lambda photo: photo.counter)
    offsets = {video: _offset_by_name(video) for video in videos}
    verdicts: Counter[tuple[str, bool]] = Counter()
    for video in (video for video in videos if offsets[video] is None):
        fitting, known = _fitting_offsets(video, photos)
        if known in fitting:
            verdicts[_series(video), False] += known != 0
        elif 0 in fitting or (known is None and len(fitting) == 1):
            offsets[video] = 0 if 0 in fitting else fitting[0]
            verdicts[_series(video), 0 in fitting] += 1
    for video, offset in offsets.items():
        if offset is None and verdicts[_series(video), True] > verdicts[_series(video), False]:
            offset = 0  # as that camera's other videos
        if offset is not None and (time := _header_time(video)):
            local = time.replace(tzinfo=None) + timedelta(seconds=offset)
            stamp = replace(video.header.stamps[0], time=local, is_utc=False)
            video.header = replace(video.header, stamps=(stamp,))


def _header_time(file: Still) -> datetime | None:
    stamps = file.header.stamps
    is_bare = stamps and stamps[0].source is DateSource.VIDEO and stamps[0].is_utc
    return stamps[0].time if is_bare else None


def _series(video: Still) -> str:
    return video.name.shot[:2] + video.name.suffix


def _numbered(folder: Sequence[Still]) -> Iterator[_Numbered]:
    for each in folder:
        counter, taken = counter_in(each.name.stem), each.header.taken
        if counter is not None and taken:
            yield _Numbered(counter, taken, each.header)


def _offset_by_name(video: Still) -> int | None:
    """Phones name a video for its start, and stamp its header at the start or the end."""
    time = _header_time(video)
    for stamp in in_name(video.name.stem).values():
        if time and stamp.known_to is KnownTo.TIME and not stamp.is_utc:
            for length in (0, video.header.seconds or 0):
                gap = seconds_between(stamp.time, time) + length
                if abs(gap - round(gap / 900) * 900) <= _SLACK and abs(gap) <= _OFFSETS.stop:
                    return round(gap - length)
    return None


def _fitting_offsets(video: Still, photos: Sequence[_Numbered]) -> tuple[list[int], float | None]:
    """Those that put it between its neighbours, and the offset that holds there, if known."""
    counter, time = counter_in(video.name.stem), _header_time(video)
    if counter is None or time is None:
        return [], None
    at = bisect_left(photos, counter, key=lambda photo: photo.counter)
    near = [
        p for p in photos[max(at - 1, 0) : at + 1] if abs(p.counter - counter) <= _FURTHEST_COUNT
    ]
    if not near:
        return [], None
    gaps = [seconds_between(photo.taken, time) for photo in near]
    least = gaps[0] - (_SLACK if near[0].counter < counter else _SOON)
    most = gaps[-1] + (_SLACK if near[-1].counter >= counter else _SOON)
    known = [offset_at(video.header.position, time)]
    for _, taken, header in near:
        stated = taken.utcoffset()
        known.append(
            offset_at(header.position, taken) if stated is None else stated.total_seconds()
        )
    fitting = [offset for offset in _OFFSETS if least <= offset <= most]
    if most - least > _OFFSETS.stop:  # photos days apart fit every clock
        fitting = []
    return fitting, next((offset for offset in known if offset is not None), None)
