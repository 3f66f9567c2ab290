from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.vectors import album

from albumtool.errors import UsageError
from albumtool.summary.components import BANK
from albumtool.summary.functions import Total
from albumtool.summary.greedy import lazy_greedy
from albumtool.summary.ground_set import GroundSet
from albumtool.summary.mixture import Mixture, load_mixture, weighted_components
from albumtool.training.summaries.large_margin import (
    Settings,
    learn_mixture,
    onto_simplex,
    training_examples_from,
)
from albumtool.training.summaries.referenced_albums import ReferencedAlbum
from albumtool.training.summaries.training_examples import TrainingExample

# Nothing like the shipped taste: appeal plays no part.
PLANTED = Mixture({"importance/attention": 0.4, "facility_location/scene/0.2/plain": 0.6})
QUICK = Settings(passes=6)


def summary(signals, mixture, k=6):
    return tuple(lazy_greedy(Total(weighted_components(mixture, GroundSet(signals, k))), k))


def planted_example(seed, count=36, k=6, **kinds):
    signals, _ = album(count, seed, scenes=6, **kinds)
    return ReferencedAlbum(str(seed), signals, (summary(signals, PLANTED, k),))


def recovered(mixture, count=36):
    """The share of the planted mixture's picks, in albums that were not learned from."""
    examples = [planted_example(seed, count, dated=False) for seed in range(100, 106)]
    shared = [set(summary(one.signals, mixture)) & set(one.references[0]) for one in examples]
    return np.mean([len(photos) for photos in shared]) / 6


@pytest.fixture(scope="module")
def training_examples():
    return training_examples_from([planted_example(seed, dated=False) for seed in range(8)])


def test_learning_recovers_a_planted_mixtures_summaries(training_examples):
    mixture = learn_mixture(training_examples, QUICK)
    assert sum(mixture.weights.values()) == pytest.approx(1) and len(mixture.weights) <= 12
    assert recovered(load_mixture()) < 0.5
    assert recovered(mixture) >= 0.85
    assert recovered(mixture, count=800) >= 0.7
    assert learn_mixture(training_examples, QUICK) == mixture


@pytest.mark.parametrize("loss", ["v-rouge", "complement", "surrogate"])
def test_the_papers_losses_learn_it_too(training_examples, loss):
    assert (
        recovered(learn_mixture(training_examples, replace(QUICK, loss=loss))) >= 0.7
    )  # chance: 0.17


def test_only_components_that_the_albums_can_inform_are_learned(training_examples):
    mixture = learn_mixture(training_examples, replace(QUICK, passes=1, components=500))
    assert {BANK[name].feature for name in mixture.weights} <= {None, "cosine", "scene", "contrast"}
    worded = planted_example(0, words=True)
    assert len(training_examples_from([worded])[0].names) == len(BANK)
    assert (
        training_examples_from([worded, planted_example(1)])[0].names == training_examples[0].names
    )


def test_a_lesson_holds_the_same_functions_as_a_summary_uses():
    example = planted_example(0, words=True)
    training_example, ground = TrainingExample(example, list(BANK)), GroundSet(example.signals, 6)
    weights = np.random.default_rng(0).dirichlet(np.full(len(BANK), 0.05))
    functions, rows = [component.scaled(ground) for component in BANK.values()], [3, 9, 20]
    assert training_example.values(rows) == pytest.approx(
        [one.value(rows) for one in functions], abs=1e-5
    )
    mixed = Total([one.times(weight) for one, weight in zip(functions, weights, strict=True)])
    assert training_example.mixed(weights).value(rows) == pytest.approx(mixed.value(rows), abs=1e-5)


def test_a_large_album_with_many_picks_is_learned_from_a_sample():
    signals, _ = album(5000, dated=False)
    best = tuple(np.argsort(-signals.attention)[:600].tolist())
    (training_example,) = training_examples_from([ReferencedAlbum("year", signals, (best,))])
    assert training_example.k == 30 and len(training_example.words) < 250
    mixture = learn_mixture([training_example], QUICK)
    assert len(set(summary(signals, mixture, 20)) & set(best)) >= 18


@given(st.integers(0, 10_000), st.integers(1, 20))
def test_the_projection_onto_the_simplex_is_optimal(seed, size):
    random = np.random.default_rng(seed)
    point, metric = random.normal(size=size), random.uniform(0.01, 3, size)
    weights = onto_simplex(point, metric)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    slopes = metric * (weights - point)  # equal where there is weight, and no lower elsewhere
    assert slopes[weights > 0] == pytest.approx(slopes.min())


@pytest.mark.parametrize("wrong", [{"loss": "l2"}, {"passes": 0}, {"components": 0}, {"seed": -1}])
def test_wrong_settings_are_named(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        Settings(**wrong)
