"""Choosing a summary: lazy greedy on the mixture, under the rules in `Preferences`."""

from dataclasses import dataclass, replace

import numpy as np

from albumtool.arrays import Floats, Indices, Mask
from albumtool.signals.album_signals import Signals
from albumtool.signals.near_copies import NearCopies
from albumtool.summary.components import presence
from albumtool.summary.functions import Total, modular
from albumtool.summary.greedy import LazyGreedy
from albumtool.summary.ground_set import GroundSet
from albumtool.summary.mixture import Mixture, weighted_components
from albumtool.summary.preferences import Preferences
from albumtool.summary.reasons import stand_ins
from albumtool.summary.sketch import sketch

NO_PREFERENCES = Preferences()
# Later picks go by appeal and preferences alone, as the shortlist would have too few photos left.
GREEDY_PICKS = 500
# About how many standard deviations of appeal an average pick's gain is worth.
_APPEAL_PER_GAIN = 5.0
# What a day and a key moment add under any mixture, in average picks. References hardly tell: most
# albums that have them lasted a day, and few are weddings.
_MOMENT_WORTH, _DAY_WORTH_PER_DAY, _MOST_DAY_WORTH = 0.1, 0.05, 0.35
_FAIR_APPEAL = -1.0  # nobody is shown by a poorer photo than this, just to be shown


@dataclass(frozen=True)
class Choice:
    index: int
    gain: float
    rivals: int  # the near-copies that it beat
    stands_for: tuple[int, ...]  # the unpicked photos of its scene, nearest first


def select(
    signals: Signals,
    mixture: Mixture,
    k: int,
    preferences: Preferences = NO_PREFERENCES,
    copies: NearCopies | None = None,
) -> tuple[Choice, ...]:
    """k photos in the order chosen, or every allowed photo if there are no more than k.

    Kept photos come first, and then the owner's few best. A subject gets half the places.
    Look-alikes of a pick, then poor photos, then near-copies, then junk, only fill places that
    nothing else can. No pick stands for junk, or for an excluded or dismissed photo.
    """
    copies = copies or NearCopies(signals.embeddings, signals.seconds)  # an album has its own
    signals = replace(signals, embeddings=copies.embeddings)
    keep = sorted(set(preferences.keep))
    allowed = np.ones(len(signals), bool)
    allowed[list(preferences.exclude)] = False
    competing = allowed & ~preferences.unpraised_junk(len(signals))
    for index in preferences.dismissed:
        allowed[copies.of(index)] = False
    wanted = allowed & competing
    allowed[keep] = wanted[keep] = True
    k = min(max(k, len(keep)), int(allowed.sum()))
    if k == 0:
        return ()
    if not wanted.any():  # a folder of scans still has a best ten
        wanted = allowed

    picking = _Picking(signals, mixture, k, preferences, wanted, allowed, copies)
    for index in keep:
        picking.take(index)
    for best_marked in preferences.best_marked(wanted, k):
        picking.take_distinct_shots(best_marked)
    if preferences.about is not None:
        picking.take_distinct_shots(wanted & (preferences.about > 0), (k + len(keep) + 1) // 2)
    picking.take_distinct_shots(wanted & ~preferences.poor(signals.appeal, wanted))
    picking.take_distinct_shots(wanted)
    picking.fill_from(wanted)
    picking.fill_from(allowed)
    picking.take_the_rest(allowed)

    picks = list(picking.gains)
    rivals = {index: picking.rivals_of(index, competing) for index in picks[:GREEDY_PICKS]}
    return tuple(
        Choice(index, picking.gains[index], rivals.get(index, 0), others)
        for index, others in zip(picks, stand_ins(copies, picks, wanted), strict=True)
    )


class _Picking:
    """A summary under way. Indices are rows of the album, unless they are called `row`."""

    def __init__(
        self,
        signals: Signals,
        mixture: Mixture,
        k: int,
        preferences: Preferences,
        wanted: Mask,
        allowed: Mask,
        copies: NearCopies,
    ) -> None:
        self.gains: dict[int, float] = {}  # of the picks, in the order chosen
        self._k = k
        self._to_choose = k if k < allowed.sum() else min(k, GREEDY_PICKS)
        self._copies = copies
        self._unpicked = np.ones(len(signals), bool)
        self._distinct = wanted.copy()  # neither picked nor a near-copy of a pick
        self._fresh = np.ones(len(signals), bool)  # not even a look-alike of a pick
        if preferences.shown is not None:
            self._fresh = ~copies.resembling(preferences.shown)
        self._is_marked = False if preferences.praise is None else preferences.praise > 0
        self._standing = preferences.standing(signals.appeal)
        self._people, self._is_fair = preferences.people, signals.appeal >= _FAIR_APPEAL

        members = np.flatnonzero(wanted)
        album = signals.subset(members)
        bonus = preferences.bonus(members)
        self._merit = signals.appeal.astype(np.float64)
        self._merit[members] += _APPEAL_PER_GAIN * bonus
        merits: list[Floats] = [self._merit[members]]
        if "attention" in mixture.rewards:
            merits.append(album.attention)
        needed: list[Indices] = [np.flatnonzero(np.isin(members, preferences.keep))[:GREEDY_PICKS]]
        for each in album.members.values():  # the best photo of each day, person and moment
            needed.append(np.where(each, merits[0][:, None], -np.inf).argmax(axis=0))
        small = sketch(album.embeddings, merits, np.concatenate(needed))
        ground = GroundSet(album, min(k, GREEDY_PICKS), small)
        leaning = modular(bonus[ground.rows] / ground.k)
        days = album.members["days"].shape[1] if "days" in album.members else 0
        day_worth = min(_DAY_WORTH_PER_DAY * days, _MOST_DAY_WORTH)
        covering = [
            presence(kind, "plain", ground).times(worth / ground.k)
            for kind, worth in {"days": day_worth, "moments": _MOMENT_WORTH}.items()
        ]
        self._covering, self._rows = Total(covering), list[int]()
        self._greedy = LazyGreedy(
            Total([*weighted_components(mixture, ground), *covering, leaning])
        )
        self._candidates: Indices = members[ground.rows]
        self._row_of = {index: row for row, index in enumerate(self._candidates.tolist())}

    def take(self, index: int, found_as: int | None = None) -> None:
        """`found_as` is the near-copy that greedy chose; it stands in for one off the shortlist."""
        twin = index if found_as is None else found_as
        row = self._row_of.get(index, self._row_of.get(twin))
        self.gains[index] = 0.0 if row is None else self._add(row)
        self._unpicked[index] = False
        for photo in {index, twin}:
            if self._distinct.any():
                self._distinct[self._copies.of(photo)] = False
        if self._fresh.any():
            self._fresh[self._copies.look_alikes(index)] = False

    def take_distinct_shots(self, photos: Mask, up_to: float = np.inf) -> None:
        while self._is_choosing() and len(self.gains) < up_to:
            if not (distinct := self._distinct & photos).any():
                return
            pool = self._leaving_room_for_people(distinct)
            if (unlike := pool & (self._fresh | self._is_marked)).any():
                pool = unlike
            found = self._best(pool)
            shots = self._copies.of(found)
            best = max([found, *shots[pool[shots]].tolist()], key=lambda shot: self._standing[shot])
            self.take(best, found)

    def fill_from(self, photos: Mask) -> None:
        while self._is_choosing() and (pool := photos & self._unpicked).any():
            self.take(self._best(pool))

    def take_the_rest(self, photos: Mask) -> None:
        """When a large album is wanted whole, there is nothing to weigh."""
        rest = np.flatnonzero(photos & self._unpicked)
        rest = rest[np.argsort(-self._merit[rest], kind="stable")][: self._k - len(self.gains)]
        self.gains |= dict.fromkeys(rest.tolist(), 0.0)

    def rivals_of(self, index: int, competing: Mask) -> int:
        """The near-copies that a pick beats, however it came to be picked. 0 unless it is best."""
        shots = self._copies.of(index)
        others = shots[competing[shots] & (shots != index)]
        beaten = self._unpicked[others] & (self._standing[others] <= self._standing[index])
        return len(others) if beaten.all() else 0

    def _add(self, row: int) -> float:
        """Its gain by the mixture and the user's own wishes."""
        before = self._covering.value(self._rows)
        self._rows.append(row)
        return self._greedy.add(row) - (self._covering.value(self._rows) - before)

    def _is_choosing(self) -> bool:
        return len(self.gains) < self._to_choose

    def _best(self, pool: Mask) -> int:
        shortlisted = pool[self._candidates]
        if shortlisted.any() and len(self.gains) < GREEDY_PICKS:
            return int(self._candidates[self._greedy.best(shortlisted)])
        return int(np.where(pool, self._merit, -np.inf).argmax())

    def _leaving_room_for_people(self, pool: Mask) -> Mask:
        """Only the photos of the first who is missing, once each place left may be needed."""
        missing = [own & pool for own in self._people if self._unpicked[own].all()]
        missing = [fair for own in missing if (fair := own & self._is_fair).any()]
        return missing[0] if len(missing) >= self._k - len(self.gains) else pool
