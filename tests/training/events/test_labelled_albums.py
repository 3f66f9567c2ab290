import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from albumtool.training.events.labelled_albums import hold_back


def albums_a_label(*counts):
    return np.repeat(np.eye(len(counts), dtype=bool), counts, axis=0)


def test_a_fifth_of_each_label_is_held_back_by_the_seed():
    truth = albums_a_label(50, 20, 5)
    held = hold_back(truth, 0.2, seed=0)
    assert truth[held].sum(0).tolist() == [10, 4, 1]
    assert held == hold_back(truth, 0.2, seed=0) != hold_back(truth, 0.2, seed=1)


@pytest.mark.parametrize("counts", [(1, 1, 1), (2, 2), (9, 1), (9, 9, 1, 1, 1)])
def test_none_is_held_back_if_most_labels_cannot_spare_one(counts):
    assert hold_back(albums_a_label(*counts), 0.2, seed=0) == []


def test_three_albums_a_label_are_enough_unless_the_share_is_zero():
    assert len(hold_back(albums_a_label(3, 3), 0.2, seed=0)) == 2
    assert hold_back(albums_a_label(3, 3), 0, seed=0) == []


@given(st.integers(0, 10**6), st.integers(2, 60), st.floats(0, 0.99))
def test_every_label_keeps_albums_to_learn_from(seed, albums, share):
    truth = np.random.default_rng(seed).random((albums, 6)) < [0.03, 0.1, 0.1, 0.3, 0.5, 0.9]
    kept = np.delete(truth, hold_back(truth, share, seed), axis=0)
    assert (kept.sum(0) >= np.minimum(truth.sum(0), 2)).all()
