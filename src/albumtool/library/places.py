"""Naming where photos were taken, offline."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from albumtool.arrays import Indices
from albumtool.indexing.cache import Cache
from albumtool.library.town_list import LEAST_POPULATION, TownList, is_in_a_name, load_towns
from albumtool.photos.columns import column
from albumtool.photos.metadata.facts import Position
from albumtool.photos.metadata.time_zones import zone_name
from albumtool.photos.photo import Photo
from albumtool.signals.globe import EARTH_RADIUS_KM, Points, kilometres, points_of

FURTHEST_KM = 25.0
# A town's radius, from its population: 4 km for Florence, 10 for Paris and 21 for London.
_KM_PER_ROOT_PERSON = 0.007
_CENTRE, _EDGE = 0.6, 0.7  # in radii
_LARGE_TOWN, _METROPOLIS = 50_000, 1_000_000
_TWIN_SHARE = 0.22  # of the larger town's people: only in a metropolis has a district so many
_KM_PER_DEGREE = 111.0
_SAMPLE, _AT_ONCE = 24, 256
_MOST = 0.6  # the share of the photos that a name must hold for


@dataclass(frozen=True)
class Town:
    name: str
    country: str


class Gazetteer:
    """Loads its towns when a position first needs them."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def place_of(self, photos: Sequence[Photo]) -> str | None:
        """Most photos' town, else their two towns, their country or their two countries."""
        positions = [
            (photo.latitude, photo.longitude)
            for photo in photos
            if photo.latitude is not None and photo.longitude is not None
        ]
        if len(positions) > _SAMPLE:
            positions = [positions[step * len(positions) // _SAMPLE] for step in range(_SAMPLE)]
        towns = [*filter(None, self._map.towns_at(positions))] if positions else []
        if not towns or len(towns) < len(positions) / 4:  # a voyage is not named for its port
            return None
        names, countries = [town.name for town in towns], [town.country for town in towns]
        for level, count, share in ((names, 1, _MOST), (names, 2, 0.8), (countries, 1, _MOST)):
            if (name := _commonest(level, count, share)) is not None:
                return name
        return _commonest(countries, 2, 0)

    def names_among(self, words: Collection[str], photos: Sequence[Photo]) -> list[str]:
        """Each photo's town and country, but nothing if no place is named by any of `words`."""
        latitudes = column(photos, "latitude")
        if not (any(latitudes) and is_in_a_name(words, self._cache)):
            return [""] * len(photos)
        spots = [
            north and east and (round(north, 2), round(east, 2))
            for north, east in zip(latitudes, column(photos, "longitude"), strict=True)
        ]
        each = sorted({spot for spot in spots if spot})
        names: dict[Position, str] = {}
        for _, near in groupby(each, lambda spot: int(2 * spot[0])):  # a band of the town list
            band = [*near]
            for some in (band[at : at + _AT_ONCE] for at in range(0, len(band), _AT_ONCE)):
                towns = zip(some, self._map.towns_at(some), strict=True)
                names |= {spot: f"{town.name}, {town.country}" for spot, town in towns if town}
        return [names.get(spot, "") if spot else "" for spot in spots]

    @cached_property
    def _map(self) -> "_Map":
        return _Map(load_towns(self._cache))


def _commonest(names: list[str], count: int, share: float) -> str | None:
    """The `count` commonest in the order visited, if together they are that share of all."""
    top = dict(Counter(names).most_common(count))
    if sum(top.values()) < share * len(names):
        return None
    return " and ".join(sorted(top, key=names.index))


class _Map:
    def __init__(self, towns: TownList) -> None:
        self._countries = towns.countries
        self._names = towns.names
        self._regions = np.array(towns.regions)
        self._zones = np.array(towns.zones)
        self._latitudes = np.array(towns.latitudes)
        self._points = points_of(np.column_stack([self._latitudes, towns.longitudes]))
        self._people = np.maximum(towns.people, LEAST_POPULATION)
        self._radii = _KM_PER_ROOT_PERSON * np.sqrt(self._people)

    def towns_at(self, positions: Sequence[Position]) -> list[Town | None]:
        """For each position, the largest town that reaches it (Paris, not Passy),
        else the nearest for its size.

        A town reaches no further than its own time zone and region: Windsor is not Detroit, nor
        Jersey City New York. Nor does it reach into the centre of a large town on its edge.
        """
        here = points_of(positions)
        near = self._near_any(here, [latitude for latitude, _ in positions])
        if not len(near):
            return [None] * len(positions)
        distances = kilometres(here[:, None], self._points[near])  # (positions, towns)
        fits = distances <= FURTHEST_KM
        in_zone = fits & (self._zones[near] == np.array([*map(zone_name, positions)])[:, None])
        fits = np.where(in_zone.any(axis=1, keepdims=True), in_zone, fits)
        regions, radii = self._regions[near], self._radii[near]
        # No borders are known. One lies nearer to the smaller town's centre than halfway.
        pulls = np.where(fits, distances / np.sqrt(radii), np.inf)
        fits &= regions == regions[pulls.argmin(axis=1), None]
        radii_away = np.where(fits, distances / radii, np.inf)
        reaches = (radii_away <= 1) * radii
        best = np.where(reaches.any(axis=1), reaches.argmax(axis=1), radii_away.argmin(axis=1))
        is_nearer = distances < np.take_along_axis(distances, best[:, None], axis=1)
        is_central = is_nearer & (radii_away <= _CENTRE)
        towns = near[best]
        for row in np.flatnonzero(is_central.any(axis=1)):
            central = near[is_central[row]][np.argsort(radii_away[row, is_central[row]])]
            towns[row] = next((t for t in central if self._stands_apart(t, towns[row])), towns[row])
        return [
            self._town(town) if each.any() else None for town, each in zip(towns, fits, strict=True)
        ]

    def _near_any(self, here: Points, latitudes: Sequence[float]) -> Indices:
        band = FURTHEST_KM / _KM_PER_DEGREE
        edges = min(latitudes) - band, max(latitudes) + band
        first, last = np.searchsorted(self._latitudes, edges)
        # All points are equally far from the Earth's centre, so a product tells their distance.
        least = EARTH_RADIUS_KM**2 - FURTHEST_KM**2 / 2
        return first + np.flatnonzero((here @ self._points[first:last].T >= least).any(axis=0))

    def _town(self, row: int) -> Town:
        code = str(self._regions[row]).partition(".")[0]
        return Town(self._names[row], self._countries.get(code, code))

    def _stands_apart(self, town: int, larger: int) -> bool:
        apart = kilometres(self._points[town], self._points[larger]) / self._radii[larger]
        share = self._people[town] / self._people[larger]
        is_twin = share >= _TWIN_SHARE and self._people[larger] < _METROPOLIS
        return bool(is_twin or (apart >= _EDGE and self._people[town] >= _LARGE_TOWN))
