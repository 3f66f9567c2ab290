import numpy as np
import pytest
from support.vectors import album

from albumtool.summary.ground_set import intersections
from albumtool.summary.preferences import Preferences
from albumtool.training.summaries import baselines
from albumtool.training.summaries.large_margin import Settings
from albumtool.training.summaries.leave_one_out import AlbumScorer, leave_one_out
from albumtool.training.summaries.referenced_albums import ReferencedAlbum
from albumtool.training.summaries.summary_measures import random_summaries

QUICK = [Settings(passes=4)]


def example(seed, taste=1, words=False):
    """Two references, which take the most appealing photos, or with taste -1 the least."""
    signals, _ = album(24, seed, scenes=4, words=words, dated=False)
    order = np.argsort(-taste * signals.appeal).tolist()
    return ReferencedAlbum(str(seed), signals, (tuple(order[:4]), (*order[:3], order[4])))


def scorer(one, rejects=None):
    return AlbumScorer(
        one, np.zeros(24, int) if rejects is None else rejects, Preferences(), seed=0
    )


def scores(examples, scorers=None):
    result = leave_one_out(scorers or [*map(scorer, examples)], lambda _: examples, QUICK, {})
    return result, {method.method: method for method in result.methods}


@pytest.fixture(scope="module")
def scenes():
    signals, scene = album(40, scenes=4, words=True)
    return intersections(*[signals.words["deep"]] * 2), scene


def test_the_covering_baselines_take_one_photo_of_each_scene(scenes):
    similarity, scene = scenes
    for summary in (
        baselines.facility_location(similarity, 4),
        baselines.k_medoids(similarity, 4, seed=0),
        baselines.marginal_relevance(similarity, 4, 0.3, seed=0),
        baselines.penalised_facility_location(similarity, 4, 0.5, seed=0),
    ):
        assert sorted(scene[summary]) == [0, 1, 2, 3]
    typical = np.argsort(-similarity.mean(0))[:4].tolist()
    assert baselines.marginal_relevance(similarity, 4, 1.0, seed=0) == typical


def test_graph_cut_is_the_weight_of_the_edges_that_leave_the_summary(scenes):
    similarity, _ = scenes
    cut = baselines.graph_cut(similarity)
    assert cut.value([0, 1, 2]) == pytest.approx(similarity[:3, 3:].sum(), 1e-5)
    assert cut.value(range(40)) == pytest.approx(0, abs=1e-2)


def test_k_medoids_gives_k_photos_even_if_all_are_alike():
    assert len(set(baselines.k_medoids(np.ones((6, 6)), 4, seed=0))) == 4


def test_v_rouge_is_scaled_from_random_to_the_references():
    one = example(0, words=True)
    scored = scorer(one).v_rouge
    assert np.mean([*map(scored, one.references)]) == pytest.approx(1)
    assert np.mean([*map(scored, random_summaries(24, 4, seed=7))]) == pytest.approx(0, abs=0.05)


def test_a_shared_taste_is_learned_and_beats_the_papers_baselines():
    examples = [example(seed, words=seed < 3) for seed in range(4)]
    rejects = np.where(examples[0].signals.appeal >= np.sort(examples[0].signals.appeal)[-2], 3, 2)
    result, by_name = scores(examples, [scorer(examples[0], rejects), *map(scorer, examples[1:])])
    learned = by_name["learned, overlap loss"]
    for name in ("facility location", "k-medoids", *baselines.TUNED):
        assert learned.v_rouge > by_name[name].v_rouge + 0.2
        assert learned.agreement > by_name[name].agreement + 0.4
    assert by_name["greedy upper bound"].v_rouge > 0.95
    assert [*learned.v_rouge_by_album] == ["0", "1", "2"]
    assert by_name["highest appeal"].rejected == 2
    assert result.appeal_ranking > 0.6 > abs(result.ranking)


def test_an_album_is_never_scored_by_a_mixture_that_learned_from_it():
    examples = [example(0), example(1)]
    before = scores(examples)[1]["learned, overlap loss"].agreement
    # Album 1 now teaches nothing about appeal, so album 0 must lose what it taught itself.
    examples[1] = example(1, taste=-1)
    after = scores(examples)[1]["learned, overlap loss"].agreement
    assert before > 0.8 and after < 0.2
