from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from support.decided import decided_albums, share_found
from support.vectors import unit

from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.events.model_file import load_model
from albumtool.events.naming import event_scores
from albumtool.events.peta import forward, tokens_of
from albumtool.events.predict import album_logits, attention_scores
from albumtool.training.events.batches import Sampler
from albumtool.training.events.event_measures import measure_events
from albumtool.training.events.from_albums import fit_events
from albumtool.training.events.labelled_albums import LabelledAlbum, truth_of
from albumtool.training.events.learner import Learner
from albumtool.training.events.per_photo_baseline import Baseline, fit_baseline, linear_confidences
from albumtool.training.events.recipe import Recipe
from albumtool.training.summaries.summary_measures import spearman

QUICK = Recipe(epochs=2, sample_size=8)


def plain_albums(labels="aabb", width=16, photos=12, seed=0):
    """Every photo shows its label."""
    centres = np.random.default_rng(0).normal(size=(128, width))
    rng = np.random.default_rng([1, seed])
    return [
        LabelledAlbum(
            unit(centres[ord(label[0])] + rng.normal(size=(photos, width))), frozenset([label])
        )
        for label in labels
    ]


def same_weights(first, second):
    return all(np.array_equal(w, second.weights.get(name)) for name, w in first.weights.items())


def test_peta_beats_averaging_where_two_photos_decide_and_attention_finds_them():
    training, validation = decided_albums(400, seed=0)[0], decided_albums(40, seed=1)[0]
    test, deciding = decided_albums(60, seed=2)

    model = fit_events(training, validation, None, "made up", Recipe(epochs=10)).model

    labels, baseline = model.config.labels, Baseline(model)
    peta, averaged = (
        measure_events(labels, truth_of(test, labels), np.stack(scores))
        for scores in (
            [event_scores(model, album.embeddings) for album in test],
            [baseline.confidences(album.embeddings).mean(0) for album in test],
        )
    )
    assert peta.accuracy > 0.9
    assert peta.mean_average_precision > averaged.mean_average_precision + 0.2
    assert share_found(model, test, deciding) > 0.6  # chance is 0.06


def test_the_baseline_is_as_good_as_scikit_learns_logistic_regression():
    training, test = plain_albums("abc" * 10, photos=40), plain_albums("abc" * 10, seed=1)

    def photos_of(albums):
        labels = truth_of(albums, "abc").argmax(1).repeat(len(albums[0].embeddings))
        return np.concatenate([album.embeddings for album in albums]), labels

    photos, labels = photos_of(test)
    ours = linear_confidences(fit_baseline(training, "abc", 0), photos).argmax(1) == labels
    theirs = LogisticRegression(C=100).fit(*photos_of(training)).score(photos, labels)
    assert ours.mean() > theirs - 0.02


def test_the_seed_and_each_ablation_decide_the_weights():
    def fitted(**changes):
        return fit_events(plain_albums(), [], None, "made up", replace(QUICK, **changes)).model

    first = fitted()
    assert same_weights(first, fitted())
    others = [fitted(seed=1), fitted(loss="focal"), fitted(loss="cross-entropy")]
    others += [fitted(sampling="uniform"), fitted(positions=False), fitted(sample_size=4)]
    assert not any(same_weights(first, other) for other in others)
    assert others[3].config.sampling == "uniform"
    assert "positions" not in others[4].weights
    assert others[5].weights["positions"].shape == (4, 16)


def test_from_scratch_is_as_wide_as_the_embedding_and_ignores_appeal():
    model = fit_events(plain_albums(width=24), [], None, "made up", QUICK).model
    assert (model.config.width, model.config.depth, model.config.heads) == (24, 6, 8)
    assert not model.weights["appeal"].any()


def test_training_stops_once_validation_gets_worse_and_keeps_the_best_epoch():
    contrary = [
        LabelledAlbum(album.embeddings, frozenset("ab") - album.labels)
        for album in plain_albums(seed=1)
    ]
    recipe = replace(QUICK, epochs=30, patience=2)
    short = fit_events(plain_albums(), contrary, None, "made up", recipe)
    longer = fit_events(plain_albums(), contrary, None, "made up", replace(recipe, patience=4))
    assert (short.epochs, longer.epochs) == (short.best_epoch + 2, short.best_epoch + 4)
    assert same_weights(short.model, longer.model)


def test_samples_are_fresh_and_repeat_a_photo_only_in_a_short_album():
    albums = [*plain_albums("a", photos=40), *plain_albums("b", photos=3)]
    sampler = Sampler(albums, Learner(None, "made up", "ab", albums, QUICK))
    drawn = sampler.draw(np.array([0, 0, 1]), np.random.default_rng(0)).embeddings
    first, second, short = ({*sample[:, 0].tolist()} for sample in drawn)
    assert (len(first), len(second), len(short)) == (8, 8, 3)
    assert first != second


def test_a_warm_start_begins_as_the_shipped_model_under_other_spellings():
    shipped = load_model()
    albums = plain_albums(["city trip", "beach_trip"], width=768, photos=32)
    learner = Learner(shipped, SIGLIP_NAME, ["city trip", "beach_trip"], albums, Recipe())
    rows = [shipped.config.labels.index(label) for label in ("UrbanTrip", "BeachTrip")]
    photos = albums[0].embeddings
    logits = album_logits(learner.to_model(0.5), photos)
    assert logits == pytest.approx(album_logits(shipped, photos)[rows], abs=1e-4)


def test_the_saved_model_computes_what_was_trained_even_from_a_trained_start():
    albums, start = plain_albums(width=768, photos=32), load_model()
    photos, appeal = albums[0].embeddings, np.zeros((1, 32), np.float32)
    for _ in range(2):
        learner = Learner(start, SIGLIP_NAME, "ab", albums, Recipe())
        torch.nn.init.normal_(learner.network.direct.weight, std=0.02)
        inputs = (photos[None], learner.fixed_tokens(photos)[None], appeal)
        expected = learner(*map(torch.from_numpy, inputs))[0].detach().numpy()
        start = learner.to_model(0.5)
        logits, _ = forward(start, tokens_of(start, photos)[None], appeal)
        assert logits == pytest.approx(expected, abs=0.02)


def test_attention_still_follows_appeal_on_another_backbone():
    model = fit_events(plain_albums(), [], load_model(), "made up", Recipe(epochs=8)).model
    (album,) = plain_albums("c", photos=50, seed=1)
    appeal = np.random.default_rng(0).normal(size=50)
    assert spearman(attention_scores(model, album.embeddings, appeal), appeal) > 0.85


def test_divergence_is_named():
    with pytest.raises(AlbumtoolError, match="diverged"):
        fit_events(plain_albums(), [], None, "made up", replace(QUICK, learning_rate=1e9))


@pytest.mark.parametrize(
    "setting",
    [
        {"sample_size": 0},
        {"sample_size": 10**6},
        {"loss": "hinge"},
        {"sampling": "first"},
        {"epochs": 0},
        {"seed": -1},
        {"validation_share": 1},
        {"learning_rate": float("nan")},
    ],
)
def test_an_impossible_setting_is_refused_by_its_flag(setting):
    with pytest.raises(UsageError, match="--" + next(iter(setting)).replace("_", "-")):
        Recipe(**setting)
