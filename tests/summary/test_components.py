from dataclasses import replace

import numpy as np
import pytest
from support.vectors import album, signals_of

from albumtool.summary import components
from albumtool.summary.components import BANK
from albumtool.summary.greedy import plain_greedy
from albumtool.summary.ground_set import REWARDS, GroundSet, intersections
from albumtool.summary.mixture import load_mixture
from albumtool.summary.select import select

FAMILIES = sorted({name.split("/")[0] for name in BANK})


def family(name):
    return [component for component in BANK.values() if component.name.startswith(name)]


def test_the_bank_has_several_hundred_components_of_every_family():
    assert len(BANK) > 300
    assert FAMILIES == [
        "cluster_diversity",
        "distinctness",
        "facility_location",
        "feature_coverage",
        "importance",
        "presence",
        "sum_coverage",
        "thresholded_sum",
    ]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", FAMILIES)
def test_components_are_normalised_monotone_and_submodular(name, seed):
    signals, _ = album(16, seed, scenes=4, words=True)
    signals.seconds[::5] = signals.positions[::4] = np.nan
    members = np.random.default_rng(seed).random((3, 16, 3)) < 0.3
    signals.members.update(zip(("days", "people", "moments"), members, strict=True))
    ground = GroundSet(signals, 4)
    random = np.random.default_rng(seed)
    for component in family(name):
        function = component.scaled(ground)
        assert function.value([]) == 0, component.name
        assert function.value(plain_greedy(component.build(ground), 4)) == pytest.approx(
            1, abs=0.02
        )
        # Along a growing chain of sets, every other photo's gain is true, positive and falling.
        order = random.permutation(16)
        state, before, others = function.empty(), np.inf, order[8:]
        for size in range(8):
            held = order[:size].tolist()
            gains = function.gains(state, others)
            true_gain = function.value([*held, others[0]]) - function.value(held)
            assert gains[0] == pytest.approx(true_gain, abs=1e-5), component.name
            assert (gains >= 0).all() and (gains <= before + 1e-6).all(), component.name
            state, before = function.added(state, order[size]), gains


def test_components_follow_their_formulas():
    signals, _ = album(12, words=True)
    ground, chosen = GroundSet(signals, 3), [1, 5, 6]
    s = np.exp((signals.embeddings @ signals.embeddings.T - 1) / 0.2)

    def value(name):
        return BANK[name].build(ground).value(chosen)

    assert value("facility_location/scene/0.2/plain") == pytest.approx(s[chosen].max(0).sum(), 1e-4)
    assert value("sum_coverage/scene/0.2/plain") == pytest.approx(s[chosen].sum(), 1e-4)
    thresholded = np.minimum(s[chosen].sum(0), 3 / 12 * s.sum(0)).sum()
    assert value("thresholded_sum/scene/0.2/1/plain") == pytest.approx(thresholded, 1e-4)
    roots = np.sqrt(signals.words["colour"][chosen].sum(0) / (3 / 30)).sum()
    assert value("feature_coverage/colour/sqrt/plain") == pytest.approx(roots, 1e-4)
    sizes = ground.clusters("scene", 1)[chosen].sum(0)
    assert sizes.sum() == 3
    assert value("cluster_diversity/scene/1/sqrt/plain") == pytest.approx(np.sqrt(sizes).sum())


def test_histogram_intersection():
    words = np.array([[0.5, 0.5, 0], [0.2, 0.3, 0.5]])
    assert intersections(words, words) == pytest.approx(np.array([[1, 0.5], [0.5, 1]]))


@pytest.mark.parametrize("name", ["hours/1", "km/1"])
def test_time_and_place_spread_picks_over_photos_that_look_alike(name):
    signals, scene = album(60, scenes=4)
    alike = replace(signals, embeddings=np.repeat(signals.embeddings[:1], 60, axis=0))
    function = BANK[f"facility_location/{name}/plain"].scaled(GroundSet(alike, 5))
    assert set(scene[plain_greedy(function, 5)]) == {0, 1, 2, 3}


def test_the_story_is_covered_by_the_order_taken_whatever_the_pauses():
    seconds = np.cumsum(np.random.default_rng(0).pareto(0.5, 50))
    function = BANK["facility_location/story/1/plain"].scaled(
        GroundSet(signals_of(np.eye(50), None, seconds), 5)
    )
    assert sorted(row // 10 for row in plain_greedy(function, 5)) == [0, 1, 2, 3, 4]


def test_place_is_continuous_across_the_date_line():
    positions = np.array([[-17.0, 179.999], [-17.0, -179.999], [-17.0, 179.0]])
    ground = GroundSet(signals_of(np.eye(3), positions=positions), 1)
    assert ground.similarity("km", 1).matrix[0] == pytest.approx([1, np.exp(-0.2127), 0], abs=1e-3)


@pytest.mark.parametrize("count", [1, 2, 9])
def test_identical_undated_photos_leave_every_component_finite(count):
    words = {kind: np.full((count, 4), 0.25) for kind in components.PIXEL_WORDS}
    ground = GroundSet(signals_of(np.ones((count, 8)), words=words), 3)
    for component in BANK.values():
        value = component.scaled(ground).value([0])
        assert np.isfinite(value), component.name
        assert value == 0 or component.feature not in ("story", "hours", "km")


def share_of_attainable_appeal(count, mixture):
    shares = []
    for seed in range(3):
        signals, _ = album(count, seed, scenes=12)
        picks = [choice.index for choice in select(signals, mixture, 10)]
        shares.append(signals.appeal[picks].sum() / np.sort(signals.appeal)[-10:].sum())
    return np.mean(shares)


def test_appeal_counts_as_much_among_800_photos_as_among_50(monkeypatch):
    even = replace(
        load_mixture(),
        weights={"importance/appeal": 0.4, "facility_location/scene/0.2/plain": 0.6},
    )
    for mixture in (load_mixture(), even):
        small, large = (share_of_attainable_appeal(count, mixture) for count in (50, 800))
        assert small > 0.6 and abs(large - small) < 0.15

    def as_in_the_paper(component, ground):
        function = component.build(ground)
        return function.times(1 / function.value(range(len(function))))

    monkeypatch.setattr(components.Component, "scaled", as_in_the_paper)
    assert share_of_attainable_appeal(800, even) < large - 0.25


def test_the_best_of_a_dull_scene_is_worth_more_than_the_worst_of_a_lovely_one():
    scenes = np.eye(2, dtype=np.float32)[[0] * 6 + [1] * 6]
    appeal = np.array([1.4, 1.2, 1.1, 1.0, 0.9, 0.3, 0.0, -1.0, -1.1, -1.2, -1.3, -1.3])
    ground = GroundSet(replace(signals_of(scenes), appeal=appeal), 3)
    assert ground.reward("high_appeal")[6] < ground.reward("high_appeal")[5]
    assert ground.reward("best_of_scene")[6] > ground.reward("best_of_scene")[5]


@pytest.mark.parametrize(
    ("reward", "trait"), [("together", "together"), ("key_moment", "highlight")]
)
def test_a_moment_raises_its_own_reward_and_no_other(reward, trait):
    signals = replace(signals_of(np.eye(4)), traits={trait: np.array([0.0, 0, 1, 0])})
    ground = GroundSet(signals, 2)
    assert ground.reward(reward).argmax() == 2
    assert all(np.ptp(ground.reward(other)) == 0 for other in REWARDS.keys() - {reward})
