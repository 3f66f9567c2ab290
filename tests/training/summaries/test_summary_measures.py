import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from support.vectors import album

from albumtool.training.summaries import summary_measures
from albumtool.training.summaries.referenced_albums import ReferencedAlbum


@given(st.integers(0, 1000), st.sets(st.integers(0, 11)))
def test_v_rouge_is_the_papers_equation(seed, summary):
    words = np.random.default_rng(seed).poisson(0.7, (12, 9)) + np.eye(12, 9)
    references = [[0, 1, 2], [2, 5, 8, 9]]
    counts = [words[reference].sum(0) for reference in references]
    matched = sum(np.minimum(words[[*summary]].sum(0), count).sum() for count in counts)
    rouge = summary_measures.v_rouge(words, references)
    assert rouge.value([*summary]) == pytest.approx(matched / np.sum(counts))
    assert rouge.value(range(12)) == pytest.approx(1)


@pytest.mark.parametrize("pixel_words", [True, False])
def test_a_planted_poor_reference_is_pruned_and_the_good_ones_stay(pixel_words):
    signals, scene = album(80, words=pixel_words)
    random = np.random.default_rng(0)
    good = [[random.choice(np.flatnonzero(scene == one)) for one in range(8)] for _ in range(4)]
    one_scene = np.flatnonzero(scene == np.bincount(scene).argmax())[:8].tolist()
    words = ReferencedAlbum("trip", signals, ()).words
    assert summary_measures.good_references(words, good) == [0, 1, 2, 3]
    assert summary_measures.good_references(words, [*good[:2], one_scene, *good[2:]]) == [
        0,
        1,
        3,
        4,
    ]
    assert summary_measures.good_references(words, [one_scene]) == [0]
    assert summary_measures.good_references(words, [*good, good[0][:3]]) == [0, 1, 2, 3, 4]


def test_agreement_averages_counts_before_scaling():
    first = ([0, 1, 2, 9], [[0, 1, 2, 3], [0, 1, 4, 5]], 16)  # 2.5 shared, 1 by chance, 2 among
    second = ([0, 1], [[0, 2], [0, 2]], 8)  # 1, 0.5 and 2
    assert summary_measures.agreement([first]) == pytest.approx(1.5)
    assert summary_measures.agreement([first, second]) == pytest.approx((3.5 - 1.5) / (4 - 1.5))
    assert summary_measures.agreement([([1, 2], [[1, 2]], 10)]) == pytest.approx(1)


@given(st.integers(0, 1000))
def test_spearman_matches_scipy_with_ties(seed):
    first, second = np.random.default_rng(seed).integers(0, 5, (2, 30)).astype(float)
    assert summary_measures.spearman(first, second) == pytest.approx(
        spearmanr(first, second).statistic
    )
