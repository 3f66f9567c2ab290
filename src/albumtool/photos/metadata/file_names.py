"""The date in a file's name."""

import re
import time
from dataclasses import replace
from datetime import UTC

from albumtool.photos.metadata.dates import from_unix
from albumtool.photos.metadata.facts import DateSource, Facts, KnownTo
from albumtool.photos.metadata.spelled_dates import Neighbours, Order, Readings, readings_of
from albumtool.photos.metadata.surroundings import Finding, Findings, Surroundings

_IDENTIFIER = re.compile(  # UUIDs, hashes, and the numbers of Flickr, Facebook and chat apps
    r"[0-9a-f]{8}-[0-9a-f]{4}-|(?=[0-9]*[a-f])[0-9a-f]{16,}"
    r"|\d+_(?=[0-9]*[a-f])[0-9a-f]{10}(?:_[a-z])?$|[0-9_]+@N\d\d"
    r"|(?:received|snapchat|messenger_creation|shutterstock|istock|adobestock)[-_]\d+$"
    r"|\d+(?:_\d+)+_[no]$",
    re.IGNORECASE,
)
_FLICKR_NUMBER = re.compile(r"_\d{7,}_o$")
_APPS = r"fb_img|mmexport|wx_camera|micromsg|kakaotalk|line|picsart|faceapp|screenshot|photo"
# After a camera's prefix, ten digits are as likely a counter as seconds.
_UNIX_TIME = re.compile(
    rf"(?:(?:{_APPS})[-_. ]?(1\d{{9}})(\d{{3}})?|(?:img|image|vid|video)[-_]?(1\d{{9}})(\d{{3}}))"
    r"(?![0-9a-z])",
    re.ASCII | re.IGNORECASE,
)
_FIRST_APPS = 1_200_000_000  # early in 2008


def read(around: Surroundings) -> Findings:
    for subjects in around.folders.values():
        spelled = [(each, in_name(each.name.stem)) for each in subjects if not each.own_time]
        neighbours = Neighbours((), ())
        if any(len(readings) > 1 for _, readings in spelled):
            every = [in_name(subject.name.stem) for subject in subjects]
            times = [subject.own_time for subject in subjects if subject.own_time]
            times += (stamp.time for each in every if len(each) == 1 for stamp in each.values())
            neighbours = Neighbours(every, times)
        for subject, readings in spelled:
            if stamp := neighbours.settle(readings):
                yield Finding(subject, Facts((stamp,)))


def in_name(stem: str) -> Readings:
    """Local wall time, but UTC for Unix times and for the names of Pixel phones."""
    if unix := _UNIX_TIME.match(stem):
        seconds = int(unix[1] or unix[3]) + int(unix[2] or unix[4] or 0) / 1000
        stamp = from_unix(DateSource.NAME, seconds)
        return {Order.PLAIN: stamp} if stamp and _FIRST_APPS < seconds < time.time() else {}
    if _IDENTIFIER.match(stem):
        return {}
    readings = readings_of(_FLICKR_NUMBER.sub("", stem), DateSource.NAME)
    stamp = readings.get(Order.PLAIN)
    if stamp and stamp.known_to is KnownTo.TIME and f"PXL_{stamp.time:%Y%m%d}" in stem.upper():
        return {Order.PLAIN: replace(stamp, time=stamp.time.replace(tzinfo=UTC), is_utc=True)}
    return readings
