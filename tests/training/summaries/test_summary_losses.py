from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from albumtool.summary.functions import BEST, Coverage, Total
from albumtool.summary.greedy import plain_greedy
from albumtool.training.summaries.summary_losses import (
    LOSSES,
    Complement,
    submodular_supermodular,
    upper_bounds,
)
from albumtool.training.summaries.summary_measures import v_rouge

REFERENCES = [[0, 1, 2], [0, 1, 3]]
TRIPLES = [list(three) for three in combinations(range(9), 3)]
seeds = st.integers(0, 1000)


def problem(seed):
    random = np.random.default_rng(seed)
    words = random.dirichlet(np.full(20, 0.1), 9)
    return words, Coverage(random.random((9, 5)) ** 3, np.full(5, 0.2), BEST), random


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_lies_in_0_to_1_and_is_low_for_references(name):
    loss = LOSSES[name](problem(0)[0], REFERENCES, 3)
    values = [loss.value(three) for three in TRIPLES]
    assert min(values) >= 0 and max(values) <= 1 + 1e-6
    assert max(map(loss.value, REFERENCES)) < np.quantile(values, 0.2)


@pytest.mark.parametrize("name", LOSSES)
def test_a_rival_is_among_the_worst_violations(name):
    ranks = []
    for seed in range(10):
        words, mixture, random = problem(seed)
        loss = LOSSES[name](words, REFERENCES, 3)
        rival = sorted(loss.rival(mixture, 1, random))
        ordered = sorted(TRIPLES, key=lambda three: mixture.value(three) + loss.value(three))
        ranks.append(ordered.index(rival) / len(ordered))
    assert np.mean(ranks) > (0.7 if name == "complement" else 0.95)


@settings(max_examples=30)
@given(seeds)
def test_the_complement_is_submodular_and_bounds_the_true_loss(seed):
    words, _, random = problem(seed)
    exact, bound = (LOSSES[name](words, REFERENCES, 3) for name in ("v-rouge", "complement"))
    assert all(bound.value(three) >= exact.value(three) - 1e-6 for three in TRIPLES)
    function, order = Complement(v_rouge(words, REFERENCES)), random.permutation(9)
    state, before = function.empty(), 0
    for size in range(8):
        gain = function.gains(state, order[-1:])[0]
        held = order[:size].tolist()
        assert gain == pytest.approx(function.value([*held, order[-1]]) - function.value(held))
        assert gain <= before + 1e-9
        state, before = function.added(state, order[size]), gain


@settings(max_examples=30)
@given(seeds, st.sampled_from(TRIPLES))
def test_both_modular_bounds_lie_above_v_rouge(seed, at):
    rouge = v_rouge(problem(seed)[0], REFERENCES)
    for slopes in upper_bounds(rouge, at):
        for other in TRIPLES:
            bound = rouge.value(at) + slopes[other].sum() - slopes[at].sum()
            assert rouge.value(other) <= bound + 1e-9


def test_the_submodular_supermodular_procedure_improves_on_greedy():
    improvements = []
    for seed in range(300):
        words, mixture, _ = problem(seed)
        rouge = v_rouge(words, REFERENCES)
        difference = Total([mixture, rouge.times(-1)])
        found = submodular_supermodular(mixture, rouge, 3)
        improvements.append(difference.value(found) - difference.value(plain_greedy(difference, 3)))
    assert min(improvements) >= 0 and max(improvements) > 1e-3
