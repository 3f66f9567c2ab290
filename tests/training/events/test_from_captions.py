"""The training that builds the shipped model, on a part of its caption bank."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from albumtool.events.model_file import load_model
from albumtool.events.naming import event_scores
from albumtool.events.peta import PetaConfig
from albumtool.events.predict import attention_scores
from albumtool.training.events.calibration import calibrate
from albumtool.training.events.caption_bank import load_bank
from albumtool.training.events.from_captions import train_on_bank
from albumtool.training.events.peta_torch import Peta

LABELS = ("BeachTrip", "Birthday", "Zoo")


@pytest.fixture(scope="module")
def trained():
    """The model, the bank, and the captions' real embeddings, which the shipped model holds."""
    whole = load_bank()
    vectors = dict(zip(whole.sentences, load_model().weights["scene_keys"], strict=True))
    kinds = (replace(kind, also=(), borrowed=()) for kind in whole.kinds if kind.label in LABELS)
    bank = replace(whole, kinds=tuple(kinds))
    shape = {"width": 32, "mlp_width": 64, "depth": 2, "heads": 2, "direct": False}
    torch.manual_seed(0)
    network = Peta(
        PetaConfig(bank.labels, scenes=len(bank.sentences), occasions=bank.occasions, **shape)
    )
    network.scene_keys.copy_(torch.from_numpy(np.stack([vectors[s] for s in bank.sentences])))
    train_on_bank(network, bank, steps=120, learning_rate=1e-2, seed=0)
    return network.to_model(), bank, vectors


def album_of(kind, vectors):
    return np.stack([vectors[sentence] for sentence in kind.decisive + kind.typical])


def test_it_learns_the_events_with_scores_near_0_and_1(trained):
    model, bank, vectors = trained
    scores = np.array([event_scores(model, album_of(kind, vectors)) for kind in bank.kinds])
    truth = np.array([[kind.label == label for label in bank.labels] for kind in bank.kinds])
    assert (scores.argmax(1) == truth.argmax(1)).all()
    assert scores[truth].mean() > 0.8
    assert scores[~truth].mean() < 0.1


def test_its_attention_follows_appeal(trained):
    model, bank, vectors = trained
    album = album_of(bank.kinds[0], vectors)
    appeal = np.random.default_rng(0).standard_normal(len(album))
    assert np.corrcoef(np.log(attention_scores(model, album, appeal)), appeal)[0, 1] > 0.8


def test_calibration_recovers_the_true_scale_and_shift():
    generator = torch.Generator().manual_seed(0)
    logits = torch.randn(4000, 5, generator=generator)
    truth = torch.bernoulli((3 * logits - 2).sigmoid(), generator=generator)
    head = torch.nn.Linear(1, 1)
    torch.nn.init.ones_(head.weight)
    torch.nn.init.zeros_(head.bias)
    calibrate(head, logits, truth)
    assert (head.weight.item(), head.bias.item()) == pytest.approx((3, -2), abs=0.15)
