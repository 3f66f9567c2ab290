import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from albumtool.training.events.event_measures import Confusion, measure_events


@given(st.integers(0, 10**6), st.integers(2, 40), st.sampled_from([2, 5, 10**6]))
def test_map_equals_scikit_learns_with_ties_and_absent_labels(seed, albums, levels):
    rng = np.random.default_rng(seed)
    truth = rng.random((albums, 5)) < [0, 0.1, 0.3, 0.6, 0.9]
    truth[0, 2] = True
    scores = rng.integers(levels, size=truth.shape) / levels
    present = np.flatnonzero(truth.any(0))
    expected = [sklearn.average_precision_score(truth[:, c], scores[:, c]) for c in present]

    measures = measure_events("abcde", truth, scores)

    assert [row.label for row in measures.classes] == ["abcde"[c] for c in present]
    assert [row.average_precision for row in measures.classes] == pytest.approx(expected)
    assert measures.mean_average_precision == pytest.approx(np.mean(expected))


@given(st.integers(0, 10**6))
def test_accuracies_and_confusions_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    true = np.r_[0:4, rng.integers(4, size=30)]
    truth = np.eye(4, dtype=bool)[true]
    scores = rng.random(truth.shape) + 0.3 * truth
    best = scores.argmax(1)

    measures = measure_events("0123", truth, scores)

    assert measures.accuracy == pytest.approx(sklearn.accuracy_score(true, best))
    balanced = sklearn.balanced_accuracy_score(true, best)
    assert measures.mean_class_accuracy == pytest.approx(balanced)
    matrix = np.diag([round(row.accuracy * row.albums) for row in measures.classes])
    for confusion in measures.confusions:
        matrix[int(confusion.label), int(confusion.taken_for)] = confusion.albums
    assert (matrix == sklearn.confusion_matrix(true, best)).all()


def test_an_album_with_two_labels_is_right_with_either():
    truth = np.array([[1, 1, 0], [1, 1, 0]], bool)
    measures = measure_events("abc", truth, np.array([[0.1, 0.9, 0.2], [0.1, 0.2, 0.9]]))
    assert measures.accuracy == 0.5
    assert measures.confusions == (Confusion("a", "c", 1), Confusion("b", "c", 1))
