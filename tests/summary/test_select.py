import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.vectors import album, copies_of, signals_of

from albumtool.signals.days import day_members
from albumtool.signals.near_copies import NearCopies
from albumtool.summary.functions import Total
from albumtool.summary.greedy import lazy_greedy, plain_greedy
from albumtool.summary.ground_set import GroundSet
from albumtool.summary.mixture import load_mixture, weighted_components
from albumtool.summary.preferences import Preferences
from albumtool.summary.select import select
from albumtool.summary.shares import Part, share_out

MIXTURE = load_mixture()


def picks(signals, k, **preferences):
    return [choice.index for choice in select(signals, MIXTURE, k, Preferences(**preferences))]


def with_burst(count=40, cosine=0.98):
    """Rows 0 to 4 are one shot, and far more appealing than the rest."""
    signals, _ = album(count, dated=False)
    signals.embeddings[:5] = copies_of(signals.embeddings[0], 5, cosine)
    signals.appeal[:5] = [4.0, 4.1, 4.4, 4.2, 4.0]
    return signals


def test_without_wishes_it_is_greedy_on_the_mixture():
    signals, _ = album(60)
    function = Total(weighted_components(MIXTURE, GroundSet(signals, 8)))
    choices = select(signals, MIXTURE, 8)
    chosen, gains = [one.index for one in choices], [one.gain for one in choices]
    assert chosen == plain_greedy(function, 8)
    assert gains == sorted(gains, reverse=True)
    assert sum(gains) == pytest.approx(function.value(chosen), abs=1e-4)


def test_the_shipped_mixture_does_not_spend_every_pick_on_the_prettiest_scene():
    signals, scene = album(120, scenes=6)
    signals.appeal[scene == 0] += 1.5
    assert len(set(scene[np.argsort(-signals.appeal)[:8]])) <= 3
    assert len(set(scene[picks(signals, 8)])) >= 4


@pytest.mark.parametrize("count", [40, 2500])
def test_one_shot_of_a_burst_is_picked_and_it_is_the_best(count):
    signals = with_burst(count)
    assert set(picks(signals, 10)) & set(range(5)) == {2}
    sharpness, marks = np.full(count, 0.5), np.zeros(count)
    sharpness[4], marks[1] = 0.8, 0.3
    assert set(picks(signals, 10, sharpness=sharpness)) & set(range(5)) == {4}
    assert set(picks(signals, 10, sharpness=sharpness, praise=marks)) & set(range(5)) == {1}


@pytest.mark.parametrize(
    ("apart", "enough", "too_little"),
    [(1, 0.89, 0.87), (20, 0.94, 0.92), (np.nan, 0.94, 0.92), (600, 0.96, 0.94)],
)
def test_photos_closer_in_time_need_less_likeness_to_be_one_shot(apart, enough, too_little):
    cosines = np.array([1, enough, too_little])
    embeddings = np.stack([cosines, np.sqrt(1 - cosines**2)], axis=1)
    assert NearCopies(embeddings, np.array([0, apart, apart])).of(0).tolist() == [0, 1]


def test_two_nearly_identical_selfies_taken_minutes_apart_give_one_pick():
    signals, _ = album(120)
    signals.embeddings[[5, 9]] = copies_of(signals.embeddings[5], 2, 0.935)
    signals.appeal[[5, 9]] = 9
    assert len(NearCopies(signals.embeddings, signals.seconds).of(5)) == 1
    assert len({5, 9} & set(picks(signals, 40))) == 1
    starred = np.isin(np.arange(120), [5, 9]) * 0.6
    assert {5, 9} <= set(picks(signals, 40, praise=starred))


def test_a_slow_pan_does_not_chain_into_one_shot():
    angles = np.linspace(0, np.pi, 60)
    pan = signals_of(np.stack([np.cos(angles), np.sin(angles)], axis=1), appeal=angles)
    chosen = picks(pan, 4)
    cosines = pan.embeddings[chosen] @ pan.embeddings[chosen].T
    assert np.triu(cosines, 1).max() < 0.925


def test_near_copies_in_a_large_album_are_exactly_those_of_a_full_comparison():
    signals, _ = album(2500, dated=False)
    signals.embeddings[::50] = copies_of(signals.embeddings[0], 50, 0.925)
    copies = NearCopies(signals.embeddings, signals.seconds)
    for index in range(0, 500, 25):
        expected = np.flatnonzero(signals.embeddings @ signals.embeddings[index] >= 0.925)
        assert copies.of(index).tolist() == expected.tolist()
    assert 1 < len(copies.of(0)) < 50


def test_near_copies_and_then_junk_fill_only_what_nothing_else_can():
    signals = with_burst(10)
    signals.appeal[9] = 9
    junk = np.arange(10) >= 8
    assert set(picks(signals, 4, junk=junk)) == {2, 5, 6, 7}
    assert set(picks(signals, 8, junk=junk)) == set(range(8))
    assert picks(signals, 9, junk=junk)[-1] == 9
    assert len(picks(signals, 3, junk=np.ones(10, bool))) == 3


def test_junk_does_not_pull_picks_toward_itself():
    signals, _ = album(60)
    junk = np.arange(60) >= 30
    assert picks(signals, 5, junk=junk) == picks(signals.subset(np.arange(30)), 5)


@pytest.mark.parametrize("count", [60, 2500])
def test_a_lone_poor_photo_has_no_right_to_stand_for_its_day(count):
    signals, _ = album(count)
    days = np.full(count, 739_000)
    days[:2], signals.appeal[:2] = [738_999, 739_001], [-2.5, -0.5]
    for k in (3, 20):
        signals.members["days"] = day_members(days, k)
        assert 0 not in picks(signals, k)
    signals.members["days"] = day_members(days, 3)
    assert 1 not in picks(signals, 3)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("count", "length"), [(140, 7), (2500, 7), (600, 30)])
def test_a_long_trip_is_shown_from_start_to_end(count, length, seed):
    signals, _ = album(count, seed, scenes=20)
    days = np.arange(count) * length // count
    signals.appeal[days < length / 5] -= 0.7  # it began in the rain
    signals.members["days"] = day_members(days, 10)
    fifths = np.array(picks(signals, 10)) * 5 // count
    assert {0, 4} <= set(fifths) and len(set(fifths)) >= 4


def test_poor_photos_wait_and_main_people_get_a_fair_photo():
    signals, _ = album(60)
    order = np.argsort(signals.appeal)
    assert not set(picks(signals, 40)) & set(order[:15])
    people = [np.isin(range(60), rows) for rows in (order[25:28], order[:3], order[30:32])]
    chosen = picks(signals, 3, people=people)
    assert [own[chosen].any() for own in people] == [True, False, True]


def test_a_subject_gets_places_however_plain_its_photos():
    signals, _ = album(60)
    about = np.isin(range(60), np.argsort(signals.appeal)[:2]) * 0.07
    assert about[picks(signals, 4, about=about)].astype(bool).sum() == 2


def test_a_family_morning_counts_for_more_than_twelve_shots_of_one_square():
    square, family = Part(12, 2024, True, interest=0.15), Part(6, 2024, True, interest=2)
    assert share_out([square, family], 1) == [1]
    assert share_out([square, family], 4).count(1) == 3


def test_look_alikes_of_another_parts_picks_wait_until_nothing_else_is_left():
    signals, burst = with_burst(), set(range(5))
    assert burst & set(
        picks(signals, 5, shown=NearCopies(signals.embeddings[:0], signals.seconds[:0]))
    )
    shown = NearCopies(copies_of(signals.embeddings[0], 1, 0.99), signals.seconds[:1])
    assert not burst & set(picks(signals, 5, shown=shown))
    assert len(burst & set(picks(signals, 36, shown=shown))) == 1


def test_keep_beats_every_other_rule():
    signals = with_burst()
    chosen = picks(signals, 5, keep=[0, 1, 9], exclude=[9], dismissed=[3], junk=np.arange(40) < 2)
    assert chosen[:3] == [0, 1, 9] and not {2, 3, 4} & set(chosen)


def test_refilling_keeps_the_rest_and_shuns_copies_of_the_deleted():
    signals = with_burst(200)
    first = picks(signals, 40)
    deleted = [2, first[10], first[20]]
    staying = [index for index in first if index not in deleted]
    second = picks(signals, 40, keep=staying, dismissed=deleted)
    assert len(staying) == 37 and len(second) == 40 and set(staying) < set(second)
    assert not {*deleted, *range(5)} & set(second)


def test_marks_raise_a_photo():
    signals, _ = album(60)
    middling = int(np.argsort(signals.appeal)[30])
    assert middling not in picks(signals, 8)
    assert middling in picks(signals, 8, praise=(np.arange(60) == middling) * 1.0)


@pytest.mark.parametrize("count", [120, 2500])
def test_a_subject_leans_the_summary_clearly(count):
    signals, scene = album(count, scenes=8)
    about = np.random.default_rng(0).uniform(0.075, 0.1, count) * (scene < 2)
    plain, leaning = picks(signals, 10), picks(signals, 10, about=about)
    assert (scene[plain] < 2).sum() <= 4 and (scene[leaning] < 2).sum() >= 7


@settings(max_examples=40)
@given(st.data(), st.integers(1, 25), st.integers(1, 30))
def test_any_wishes_give_k_allowed_photos_that_stand_only_for_their_scenes(data, count, k):
    rows = st.sets(st.integers(0, count - 1))
    keep, exclude, junk = data.draw(rows), data.draw(rows), data.draw(rows)
    day = st.sampled_from([*range(-1, 5), 30])  # undated, a trip, and a stray
    days = np.array(data.draw(st.lists(day, min_size=count, max_size=count)))
    preferences = Preferences(keep=[*keep], exclude=[*exclude], junk=np.isin(range(count), [*junk]))
    signals, scene = album(count, k)
    signals.members["days"] = day_members(days, k)
    choices = select(signals, MIXTURE, k, preferences)
    chosen = {choice.index for choice in choices}
    allowed = set(range(count)) - exclude | keep
    assert keep <= chosen <= allowed
    assert len(chosen) == len(choices) == min(max(k, len(keep)), len(allowed))
    assert all(np.isfinite(choice.gain) for choice in choices)
    if sound := allowed - junk | keep:
        behind = [index for choice in choices for index in choice.stands_for]
        assert len(behind) == len(set(behind)) and set(behind) <= sound - chosen
        assert all(scene[i] == scene[choice.index] for choice in choices for i in choice.stands_for)


def test_a_pick_counts_its_rivals_and_stands_for_its_nearest_photos():
    signals = with_burst()
    choices = {one.index: one for one in select(signals, MIXTURE, 5, Preferences(keep=[30]))}
    assert (choices[30].rivals, choices[2].rivals) == (0, 4)
    assert set(choices[2].stands_for[:4]) == {0, 1, 3, 4}


@pytest.mark.parametrize("scenes", [60, 100_000], ids=["clustered", "unclustered"])
def test_a_large_album_keeps_the_exact_value(scenes):
    signals, _ = album(2400, scenes=scenes)
    exact = Total(weighted_components(MIXTURE, GroundSet(signals, 20)))
    assert exact.value(picks(signals, 20)) >= 0.99 * exact.value(lazy_greedy(exact, 20))


def test_a_large_album_needs_no_matrix_of_all_pairs():
    signals, _ = album(25_000, scenes=200)
    tracemalloc.start()
    assert len(set(picks(signals, 10))) == 10
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25_000**2  # a byte a pair


def test_picks_past_the_greedy_limit_follow_appeal_and_the_rules(monkeypatch):
    monkeypatch.setattr("albumtool.summary.select.GREEDY_PICKS", 5)
    signals = with_burst()
    chosen = picks(signals, 20)
    assert len(set(chosen)) == 20 and set(chosen) & set(range(5)) == {2}
    assert (np.diff(signals.appeal[chosen[5:]]) < 0).all()
    assert sorted(picks(signals, 99, exclude=[7])) == [index for index in range(40) if index != 7]


@given(
    st.lists(
        st.tuples(st.integers(0, 900), st.integers(0, 3), st.booleans()), min_size=1, max_size=12
    ),
    st.integers(1, 60),
)
def test_shares_fill_k_and_show_every_event_before_any_twice(parts, k):
    parts = [Part(*each) for each in parts]
    given = (
        np.bincount(share_out(parts, k), minlength=len(parts))
        if any(p.size for p in parts)
        else np.zeros(len(parts))
    )
    assert given.sum() == min(k, sum(part.size for part in parts))
    assert all(count <= part.size for count, part in zip(given, parts, strict=True))
    events = [
        count for count, part in zip(given, parts, strict=True) if part.is_event and part.size
    ]
    assert min(events, default=1) >= 1 or given.max() <= 1


def test_a_share_grows_slowly_with_the_events_size():
    trip, baptism = np.bincount(share_out([Part(360, 2020, True), Part(40, 2020, True)], 12))
    assert (trip, baptism) == (9, 3)
