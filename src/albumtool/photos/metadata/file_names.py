"""The date in a file's name."""

import re
import time
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from albumtool.photos.metadata.dates import from_unix
from albumtool.photos.metadata.facts import DateSource, Facts, KnownTo, Stamp
from albumtool.photos.metadata.folder_names import in_folder
from albumtool.photos.metadata.spelled_dates import YEAR, Neighbours, Order, Readings, readings_of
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
_YEAR = YEAR + "(?![0-9])"
# Without gaps it needs a time after it, or it is a counter.
_SHORT_DATE = re.compile(
    r"(?<!\d)(?=\d\d[-_.]|\d{6}[-_ ]\d{6})(\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)", re.ASCII
)
_FIRST_APPS = 1_200_000_000  # early in 2008


def read(around: Surroundings) -> Findings:
    for folder, subjects in around.folders.items():
        spelled = [(each, in_name(each.name.stem)) for each in subjects if not each.own_time]
        if spelled and not around.ignores_folders and (years := _years_of(folder, around)):
            month = next(iter(in_folder(folder).values()), None)
            spelled = [(s, r or _with_short_year(s.name.stem, years, month)) for s, r in spelled]
        neighbours = Neighbours((), ())
        if any(len(readings) > 1 for _, readings in spelled):
            every = [in_name(subject.name.stem) for subject in subjects]
            times = [subject.own_time for subject in subjects if subject.own_time]
            times += (stamp.time for each in every if len(each) == 1 for stamp in each.values())
            neighbours = Neighbours(every, times)
        for subject, readings in spelled:
            if stamp := neighbours.settle(readings):
                yield Finding(subject, Facts((stamp,)))


def _years_of(folder: Path, around: Surroundings) -> set[str]:
    return {year for each in around.below_root(folder) for year in re.findall(_YEAR, each.name)}


def _with_short_year(stem: str, years: set[str], month: Stamp | None) -> Readings:
    """22-04-06 has three readings. It counts if the folders' year and month leave just one."""
    match = None if _IDENTIFIER.match(stem) else _SHORT_DATE.search(stem)
    if match is None:
        return {}
    a, _, b, c = match.groups()
    fitting = {
        stamp
        for short, rest in ((a, f"{b}-{c}"), (c, f"{b}-{a}"), (c, f"{a}-{b}"))
        for year in years
        if year.endswith(short)
        for stamp in readings_of(f"{year}-{rest}{stem[match.end() :]}", DateSource.NAME).values()
        if month is None or month.time.month == stamp.time.month
    }
    return {Order.PLAIN: fitting.pop()} if len(fitting) == 1 else {}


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
