from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.vectors import album

from albumtool.summary.functions import BEST, CONCAVE, Coverage, Total, modular
from albumtool.summary.greedy import lazy_greedy, plain_greedy
from albumtool.summary.ground_set import GroundSet
from albumtool.summary.mixture import load_mixture, weighted_components
from albumtool.training.summaries.non_monotone import Penalty, randomized_greedy

seeds = st.integers(0, 10_000)


def random_mixture(count, seed):
    random = np.random.default_rng(seed)
    return Total(
        [Coverage(random.random((count, 6)) ** 4, random.random(6), g) for g in (BEST, *CONCAVE)]
    )


@given(seeds, st.integers(129, 400), st.integers(1, 12))
def test_lazy_greedy_equals_plain_greedy(seed, count, k):
    function = random_mixture(count, seed)
    assert lazy_greedy(function, k) == plain_greedy(function, k)


def test_lazy_greedy_equals_plain_greedy_on_the_shipped_mixture_with_fewer_looks(monkeypatch):
    function = Total(weighted_components(load_mixture(), GroundSet(album(600)[0], 20)))
    plain, looks, gains = plain_greedy(function, 20), [], Total.gains
    monkeypatch.setattr(Total, "gains", lambda f, s, rows: looks.extend(rows) or gains(f, s, rows))
    assert lazy_greedy(function, 20) == plain
    assert len(looks) < 20 * 600 / 3


@pytest.mark.parametrize("greedy", [lazy_greedy, plain_greedy])
def test_ties_go_to_the_lower_row(greedy):
    assert greedy(modular(np.ones(300)), 4) == [0, 1, 2, 3]


@given(seeds, st.integers(1, 3))
def test_greedy_is_within_its_bound_of_brute_force(seed, k):
    function = random_mixture(8, seed)
    best = max(map(function.value, combinations(range(8), k)))
    assert function.value(lazy_greedy(function, k)) >= (1 - 1 / np.e) * best


@pytest.mark.parametrize("seed", range(5))
def test_randomized_greedy_is_within_its_bound_on_a_function_that_is_not_monotone(seed):
    random = np.random.default_rng(seed)
    similarity = random.random((10, 10)) ** 3
    similarity += similarity.T
    function = Total([modular(random.random(10) ** 4 * 5), Penalty(0.3 * similarity)])
    runs = [randomized_greedy(function, 3, random) for _ in range(40)]
    values = [function.value(three) for three in combinations(range(10), 3)]
    assert all(len(set(run)) == 3 for run in runs) and len(set(map(tuple, runs))) > 1
    assert np.mean([function.value(run) for run in runs]) > max(np.mean(values), max(values) / np.e)


def test_asking_for_more_than_there_is_gives_every_row():
    function = random_mixture(5, 0)
    assert sorted(lazy_greedy(function, 9)) == [0, 1, 2, 3, 4]
    assert sorted(randomized_greedy(function, 9, np.random.default_rng(0))) == [0, 1, 2, 3, 4]
