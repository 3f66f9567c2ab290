"""The bank of monotone submodular components. Mixture files refer to them by name.

Section numbers are those of Tschiatschek et al. (2014). The reward r_j is not in the paper.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from albumtool.summary.functions import BEST, Coverage, modular
from albumtool.summary.greedy import lazy_greedy
from albumtool.summary.ground_set import REWARDS, SCENE_WORDS, GroundSet

PIXEL_WORDS = ("colour", "superpixel", "deep")


@dataclass(frozen=True)
class Component:
    name: str
    feature: str | None  # what it compares photos by
    reward: str  # a key of REWARDS
    build: Callable[[GroundSet], Coverage]

    def scaled(self, ground: GroundSet) -> Coverage:
        """Scaled so that its own greedy summary scores 1; all 0 if the album lacks its feature.

        Section 3 scales to f(V) = 1. A per-photo term then fades as the album grows while
        coverage does not, and weights learned on small albums fail on large ones.
        """
        function = self.build(ground)
        best = function.value(lazy_greedy(function, ground.k)) if function.amounts.any() else 0
        return function.times(1 / best if best > 1e-12 else 0)


def importance(reward: str, ground: GroundSet) -> Coverage:
    """f(S) = sum_{j in S} r_j"""
    return modular(ground.reward(reward))


def facility_location(feature: str, width: float, reward: str, ground: GroundSet) -> Coverage:
    """Section 4.1: f(S) = sum_i max_{j in S} r_j s_ij"""
    similarity = ground.similarity(feature, width)
    return Coverage(similarity.matrix * ground.reward(reward)[:, None], similarity.counts, BEST)


def sum_coverage(feature: str, width: float, reward: str, ground: GroundSet) -> Coverage:
    """Section 4.1: f(S) = sum_i sum_{j in S} r_j s_ij"""
    similarity = ground.similarity(feature, width)
    return modular(similarity.matrix @ similarity.counts * ground.reward(reward))


def thresholded_sum(
    feature: str, width: float, share: float, reward: str, ground: GroundSet
) -> Coverage:
    """Section 4.1: f(S) = sum_i min(sigma_i(S), alpha sigma_i(V)).

    sigma_i(S) = sum_{j in S} r_j s_ij. alpha = share * k / n, so that k photos reach the threshold
    as readily in any size of album.
    """
    similarity = ground.similarity(feature, width)
    amounts = similarity.matrix * ground.reward(reward)[:, None]
    thresholds = amounts.mean(axis=0) * np.float32(share * ground.k)
    amounts /= thresholds.clip(1e-20)
    return Coverage(amounts, thresholds * similarity.counts, "capped")


def feature_coverage(kind: str, concave: str, reward: str, ground: GroundSet) -> Coverage:
    """Section 4.1: f(S) = sum_w g(sum_{j in S} r_j b_jw).

    A word is counted in units of what k average photos hold of it.
    """
    amounts = ground.words(kind) * ground.reward(reward)[:, None]
    unit = max(float(amounts.mean()) * ground.k, 1e-20)
    return Coverage(amounts / np.float32(unit), np.ones(amounts.shape[1], np.float32), concave)


def cluster_diversity(
    feature: str, per_pick: float, pooling: str, reward: str, ground: GroundSet
) -> Coverage:
    """Section 4.2: f(S) = sum_c g(S & P_c), over per_pick * k clusters.

    g is the best reward in the cluster, or the root of the sum of its rewards.
    """
    amounts = ground.clusters(feature, per_pick) * ground.reward(reward)[:, None]
    return Coverage(amounts, np.ones(amounts.shape[1], np.float32), pooling)


def distinctness(feature: str, least: float, reward: str, ground: GroundSet) -> Coverage:
    """Not in the paper: f(S) = sum_i max_{j in S} r_j p_ji, where each p_j sums to 1.

    p_j spreads over the photos whose cosine to j is above `least`. So a photo gains r_j, less its
    overlap with the picks: a cost of likeness that, unlike facility location, gives a scene
    nothing for having been photographed often.
    """
    amounts = ground.neighbourhoods(least) * ground.reward(reward)[:, None]
    return Coverage(amounts, np.ones(amounts.shape[1], np.float32), BEST)


def presence(kind: str, reward: str, ground: GroundSet) -> Coverage:
    """Not in the paper: f(S) = sum_c w_c max_{j in S & P_c} r_j, over days, people or moments.

    w_c is 1, but less for a day that has too few photos to earn half a pick.
    """
    members = ground.signals.members.get(kind, np.zeros((len(ground.signals), 0), bool))
    members = members if members.size else np.zeros((len(members), 1), bool)
    earned = 2 * ground.k * members.mean(axis=0) if kind == "days" else np.ones(members.shape[1])
    amounts = members[ground.rows] * ground.reward(reward)[:, None]
    return Coverage(amounts, earned.clip(0, 1).astype(np.float32), BEST)


_LOOKS = [
    *(("scene", width) for width in (0.05, 0.1, 0.2, 0.4)),
    *(("contrast", width) for width in (0.5, 1)),
    *product(PIXEL_WORDS, (0.25, 1)),
]
_TIMES_AND_PLACES = [
    *(("story", width) for width in (0.5, 1, 2)),
    *(("hours", width) for width in (0.1, 1, 12)),
    *(("km", width) for width in (0.1, 1, 20)),
]


def _component(family: Callable[..., Coverage], *settings: str | float) -> Component:
    name = "/".join(str(part) for part in (family.__name__, *settings))
    feature = str(settings[0]) if len(settings) > 1 else None
    return Component(name, feature, str(settings[-1]), partial(family, *settings))


def _bank() -> Iterator[Component]:
    for reward in REWARDS:
        if reward != "plain":
            yield _component(importance, reward)
        for least in (0.5, 0.6, 0.7, 0.8, 0.9):
            yield _component(distinctness, "cosine", least, reward)
        for kind in ("days", "people", "moments"):
            yield _component(presence, kind, reward)
        for look in [("cosine", 1), *_LOOKS, *_TIMES_AND_PLACES]:
            yield _component(facility_location, *look, reward)
        for look in _LOOKS:
            yield _component(sum_coverage, *look, reward)
        for look, share in product(_LOOKS, (0.5, 1, 2)):
            yield _component(thresholded_sum, *look, share, reward)
        for kind, concave in product((SCENE_WORDS, *PIXEL_WORDS), ("sqrt", "log", "capped")):
            yield _component(feature_coverage, kind, concave, reward)
        features = ("scene", "story", "hours", "km", *PIXEL_WORDS)
        for feature, per_pick, pooling in product(features, (0.5, 1, 2), (BEST, "sqrt")):
            yield _component(cluster_diversity, feature, per_pick, pooling, reward)


BANK = {component.name: component for component in _bank()}
