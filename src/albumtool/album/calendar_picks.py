"""Twelve photos, one for each month."""

from dataclasses import replace

import numpy as np

from albumtool.album.album import Album
from albumtool.album.picking import Picker
from albumtool.arrays import Floats, Indices, Mask
from albumtool.errors import AlbumtoolError
from albumtool.progress import Progress
from albumtool.results import Pick
from albumtool.signals.moments import vocabulary

MONTHS = 12
# The month that an undated photo suits by what it shows, north of the equator.
_SEASONS = {"Snow and ice": 1, "Skiing": 2, "Flowers": 5, "The beach": 7, "In the water": 8}
_CHRISTMAS = ("The Christmas tree", "Father Christmas", "Christmas together", "Christmas lights")
_ANY_SEASON, _FAIR_APPEAL = 2.5, -0.5


def check_twelve(count: int, album: str) -> None:
    if count < MONTHS:
        raise AlbumtoolError(
            f"a calendar needs {MONTHS} photos, and {album} has only {count} to pick"
        )


def of_each_month(picker: Picker, is_wanted: Mask, year: int, progress: Progress) -> list[Pick]:
    """A month's own best, of any year. The others then get the best left for the season."""
    album = picker.album
    check_twelve(int(is_wanted.sum()), album.name)
    own = np.array([photo.taken.month if photo.taken else 0 for photo in album.photos])
    away = _months_away(album, own)
    is_free, is_fresh = is_wanted.copy(), is_wanted.copy()
    picks: dict[int, Pick] = {}

    def take(month: int, pool: Mask) -> None:
        [pick] = picker.pick(album.subset(np.flatnonzero(pool).tolist()), 1)
        picks[month] = replace(pick, group=f"{year}-{month:02}")
        is_free[row := album.row_of[pick.photo.digest]] = False
        is_fresh[album.near_copies.of(row)] = is_fresh[album.near_copies.look_alikes(row)] = False

    def left() -> list[int]:
        return [month for month in range(1, MONTHS + 1) if month not in picks]

    for row in (row for row, photo in enumerate(album.photos) if picker.request.holds(photo)):
        take(min(left(), key=lambda month: away[month - 1, row]), np.arange(len(own)) == row)
    for month in sorted(
        left(), key=lambda month: (own == month).sum()
    ):  # the thinnest choose first
        if (pool := is_fresh & (own == month)).any():
            take(month, pool)
    repeats = 0
    while months := left():
        repeats += not is_fresh.any()
        pool = next(
            p for p in (is_fresh & (album.appeal >= _FAIR_APPEAL), is_fresh, is_free) if p.any()
        )
        month = min(months, key=lambda month: away[month - 1, pool].min())
        take(month, pool & (away[month - 1] <= away[month - 1, pool].min() + 0.5))
    if repeats:
        progress.warn(
            f"{album.name} has too few different photos, so {repeats} months repeat a scene"
        )
    return [picks[month] for month in sorted(picks)]


def _months_away(album: Album, own: Indices) -> Floats:
    """(months, photos): how far each photo is from each month, around the year."""
    is_south = np.median([photo.latitude for photo in album.photos if photo.latitude] or [0]) < 0
    suits = {name: month + 6 * is_south for name, month in _SEASONS.items()} | dict.fromkeys(
        _CHRISTMAS, 12
    )
    seen = np.array([suits.get(name, 0) for name in (*vocabulary().names, "")])[album.moments]
    months = np.where(own > 0, own, seen)
    apart = (np.arange(1, MONTHS + 1)[:, None] - months) % MONTHS
    return np.where(months > 0, np.minimum(apart, MONTHS - apart), _ANY_SEASON)
