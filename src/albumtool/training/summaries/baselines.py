"""The paper's baselines (section 7). Each takes a symmetric matrix of similarities from 0 to 1."""

from collections.abc import Callable

import numpy as np

from albumtool.arrays import Floats
from albumtool.summary.functions import BEST, Coverage, SetFunction, Total, modular
from albumtool.summary.greedy import lazy_greedy
from albumtool.training.summaries.non_monotone import Penalty, randomized_greedy

LAMBDAS = tuple(step / 10 for step in range(11))
RANDOMIZED_RUNS = 10
RESTARTS = 20


def facility_location(similarity: Floats, k: int) -> list[int]:
    return lazy_greedy(_facility_location(similarity), k)


def penalised_facility_location(similarity: Floats, k: int, penalty: float, seed: int) -> list[int]:
    """sum_i max_{j in S} s_ij - penalty * sum_{i < j in S} s_ij"""
    function = Total([_facility_location(similarity), Penalty(penalty * similarity)])
    return _best_of_runs(function, k, seed)


def graph_cut(similarity: Floats) -> SetFunction:
    """f(S) = sum_{i not in S} sum_{j in S} s_ij: submodular, and not monotone."""
    degrees = similarity.sum(axis=1) - similarity.diagonal()
    return Total([modular(degrees), Penalty(2 * similarity)])


def penalised_graph_cut(similarity: Floats, k: int, penalty: float, seed: int) -> list[int]:
    return _best_of_runs(Total([graph_cut(similarity), Penalty(penalty * similarity)]), k, seed)


def marginal_relevance(similarity: Floats, k: int, relevance: float, seed: int) -> list[int]:
    """MMR: next comes the largest relevance * mean_i s_ij - (1 - relevance) * max_{i in S} s_ij."""
    typical = similarity.mean(axis=0)
    chosen = [int(typical.argmax())]
    while len(chosen) < min(k, len(similarity)):
        scores = relevance * typical - (1 - relevance) * similarity[chosen].max(axis=0)
        scores[chosen] = -np.inf
        chosen.append(int(scores.argmax()))
    return chosen


def k_medoids(similarity: Floats, k: int, seed: int) -> list[int]:
    """The medoids of the best of 20 clusterings from random starts."""
    random = np.random.default_rng(seed)
    starts = (random.choice(len(similarity), k, replace=False).tolist() for _ in range(RESTARTS))
    found = (_settled(similarity, start) for start in starts)
    return max(found, key=_facility_location(similarity).value)


def _settled(similarity: Floats, medoids: list[int]) -> list[int]:
    for _ in range(100):
        owners = similarity[medoids].argmax(axis=0)
        owners[medoids] = range(len(medoids))  # two identical photos must not empty a cluster
        clusters = (np.flatnonzero(owners == cluster) for cluster in range(len(medoids)))
        moved = [int(one[similarity[np.ix_(one, one)].sum(axis=0).argmax()]) for one in clusters]
        if moved == medoids:
            break
        medoids = moved
    return medoids


def _facility_location(similarity: Floats) -> Coverage:
    return Coverage(similarity, np.ones(len(similarity), similarity.dtype), BEST)


def _best_of_runs(function: SetFunction, k: int, seed: int) -> list[int]:
    random = np.random.default_rng(seed)
    runs = (randomized_greedy(function, k, random) for _ in range(RANDOMIZED_RUNS))
    return max(runs, key=function.value)


# (similarity, k, lambda, seed) -> summary; lambda is tuned on the training albums.
TUNED: dict[str, Callable[[Floats, int, float, int], list[int]]] = {
    "facility location with penalty": penalised_facility_location,
    "MMR": marginal_relevance,
    "graph cut with penalty": penalised_graph_cut,
}
