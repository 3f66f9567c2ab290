"""Why each pick won, and which photos it was chosen over."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from albumtool.arrays import Floats, Mask
from albumtool.signals.album_signals import Signals
from albumtool.signals.geometry import nearest
from albumtool.summary.mixture import Mixture
from albumtool.summary.preferences import Preferences

_TOP = 0.8  # the quantile above which a photo counts as one of the album's best
_SIMILAR = 0.8  # the cosine above which people would call two photos similar
_FITS = 0.65


class Why(Enum):
    KEPT = auto()
    LAST_LEFT = auto()
    MARKED = auto()
    FITS_SUBJECT = auto()
    APPEAL = auto()
    ATTENTION = auto()
    ONLY_OF_ITS_DAY = auto()
    BEST_NEAR_COPY = auto()
    REPRESENTS = auto()
    ADDS_MOST = auto()


class Reason(NamedTuple):
    why: Why
    photos: int = 0  # how many it beat or represents, for the reasons that count any


def stand_ins(embeddings: Floats, picks: Sequence[int], shown: Mask) -> list[tuple[int, ...]]:
    """For each pick, the other photos of `shown` that are nearest to it, nearest first."""
    others = np.setdiff1d(np.flatnonzero(shown), picks)
    centres = embeddings[list(picks)]
    groups: list[list[tuple[float, int]]] = [[] for _ in picks]
    for block in np.array_split(others, len(others) // 2048 + 1):
        photos = embeddings[block]
        owners = nearest(photos, centres)
        cosines = np.einsum("ij,ij->i", photos, centres[owners])
        for owner, cosine, index in zip(owners, cosines.tolist(), block.tolist(), strict=True):
            groups[owner].append((-cosine, index))
    return [tuple(index for _, index in sorted(group)) for group in groups]


class Explainer:
    """Gives only reasons that the mixture or a preference really weighed."""

    def __init__(
        self,
        signals: Signals,
        mixture: Mixture,
        preferences: Preferences,
        wanted: Mask,
        picks: Sequence[int],
        rivals: Mapping[int, int],
    ) -> None:
        self._embeddings = signals.embeddings
        self._kept = set(preferences.keep)
        self._rivals = rivals
        self._facts: list[tuple[Mask, Why]] = []
        if preferences.marks is not None:
            self._facts.append((preferences.marks > 0, Why.MARKED))
        match = np.zeros(len(signals))
        match[wanted] = preferences.subject_match(np.flatnonzero(wanted), len(picks))
        self._facts.append((match > _FITS, Why.FITS_SUBJECT))
        pretty = np.zeros(len(signals), bool)
        if mixture.rewards - {"plain", "attention"}:
            pretty = signals.appeal > np.quantile(signals.appeal[wanted], _TOP)
            self._facts.append((pretty, Why.APPEAL))
        if "attention" in mixture.rewards:
            top = signals.attention > np.quantile(signals.attention[wanted], _TOP)
            # Attention follows appeal, so of a pretty photo this would say nothing new.
            self._facts.append((top & ~pretty, Why.ATTENTION))
        if (
            preferences.days is not None
            and len(np.unique(preferences.days[preferences.days >= 0])) > 1
        ):
            counts = Counter(preferences.days[list(picks)].tolist())
            lone = [day for day, count in counts.items() if count == 1 and day >= 0]
            self._facts.append((np.isin(preferences.days, lone), Why.ONLY_OF_ITS_DAY))

    def reasons(self, index: int, stands_for: Sequence[int]) -> tuple[Reason, ...]:
        if index in self._kept:
            return (Reason(Why.KEPT),)
        if index not in self._rivals:
            return (Reason(Why.LAST_LEFT),)
        reasons = [Reason(why) for holds, why in self._facts if holds[index]]
        if self._rivals[index]:
            reasons.append(Reason(Why.BEST_NEAR_COPY, self._rivals[index] + 1))
        cosines = self._embeddings[list(stands_for)] @ self._embeddings[index]
        similar = int((cosines >= _SIMILAR).sum())
        if similar > max(1, self._rivals[index]):
            reasons.append(Reason(Why.REPRESENTS, similar))
        return tuple(reasons) or (Reason(Why.ADDS_MOST),)
