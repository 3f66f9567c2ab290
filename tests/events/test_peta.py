import json
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch
from hypothesis import given
from hypothesis import strategies as st

from albumtool.errors import AlbumtoolError
from albumtool.events.model_file import FORMAT, SHIPPED_FILE, load_model, save_model
from albumtool.events.occasions import Occasion
from albumtool.events.peta import PetaConfig, forward, tokens_of
from albumtool.events.predict import attention_scores
from albumtool.events.sampling import covering_samples, spread, uniform_samples
from albumtool.photos.photo import Photo
from albumtool.system.storage import shipped
from albumtool.training.events.caption_bank import load_bank
from albumtool.training.events.event_losses import asymmetric_loss
from albumtool.training.events.peta_torch import Peta


def small_network(**changes):
    torch.manual_seed(0)
    network = Peta(PetaConfig(("a", "b"), embedding_width=16, width=32, mlp_width=48, **changes))
    for weight in network.state_dict().values():
        weight.copy_(weight + 0.1 * torch.randn_like(weight))
    return Peta.from_model(network.to_model())


def photos_every(seconds, count):
    start = datetime(2024, 5, 1)
    return [
        Photo(Path(), sha256(str(n).encode()).hexdigest(), 1, 1, start + timedelta(0, n * seconds))
        for n in range(count)
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"scenes": 9},
        {"scenes": 9, "scene_scale": 20.0, "direct": False, "positions": False},
        {"occasions": (Occasion("Trip"), Occasion("Hike", "Trip", ("a",)))},
    ],
)
def test_numpy_and_torch_agree_through_the_file(changes, tmp_path):
    network = small_network(**changes)
    save_model(network.to_model(), tmp_path / "model")
    model = load_model(tmp_path / "model")
    embeddings = torch.nn.functional.normalize(torch.randn(64, 16))
    appeal = torch.randn(2, 32)
    with torch.no_grad():
        expected = network(network.tokens(embeddings).view(2, 32, -1), appeal)
    found = forward(model, tokens_of(model, embeddings.numpy()).reshape(2, 32, -1), appeal.numpy())
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs.numpy(), atol=1e-4)


@given(st.integers(1, 200), st.integers(1, 40), st.integers(1, 4))
def test_samples_show_every_photo_in_every_pass(count, size, passes):
    samples = covering_samples(count, size, passes, np.random.default_rng(0))
    assert samples.shape == (passes * -(-count // size), size)
    for one_pass in np.split(samples, passes):
        assert set(one_pass.ravel()) == set(range(count))
    assert all(len(set(row)) == min(count, size) for row in samples)
    uniform = uniform_samples(count, size)
    assert set(uniform.ravel()) == set(range(count))
    assert (np.diff(uniform) >= 0).all()


def test_the_label_sample_is_spread_and_ignores_order_and_other_photos():
    photos = photos_every(100, 5000)
    chosen = spread(photos)
    assert len(chosen) == 128
    assert np.histogram(chosen, 5, (0, 5000))[0].min() > 15
    rest = [photo for n, photo in enumerate(photos) if n in chosen or n % 3][::-1]
    assert [rest[n] for n in spread(rest)] == [photos[n] for n in chosen]


def test_a_burst_does_not_fill_the_label_sample():
    photos = photos_every(0.01, 1000) + photos_every(100, 1200)[1000:]
    assert sum(index < 1000 for index in spread(photos)) <= 1


def test_asymmetric_loss_by_hand():
    logits, targets = torch.tensor([[0.0, 0.0, -4.0]]), torch.tensor([[1.0, 0.0, 0.0]])
    assert asymmetric_loss(logits, targets) == pytest.approx(np.log(2) - 0.45**4 * np.log(0.55))
    plain = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
    assert asymmetric_loss(logits, targets, 0, 0, 0) == pytest.approx(plain.item())


def test_the_shipped_model_is_small_and_matches_the_bank():
    config, bank = load_model().config, load_bank()
    assert shipped(SHIPPED_FILE).stat().st_size <= 10_000_000
    assert (config.depth, config.heads, config.sample_size, len(config.labels)) == (6, 8, 32, 23)
    assert (config.labels, config.scenes) == (bank.labels, len(bank.sentences))


@pytest.mark.parametrize("count", [5, 33, 700])
def test_attention_follows_appeal_across_a_whole_album(count):
    model = load_model()
    alike = np.tile(model.weights["scene_keys"][0], (count, 1))
    appeal = np.linspace(-1.7, 1.7, count)
    scores = attention_scores(model, alike, appeal)
    assert scores.mean() == pytest.approx(1, abs=1e-5)
    assert np.corrcoef(np.log(scores), appeal)[0, 1] > 0.97


@pytest.mark.parametrize(
    ("about", "cause"),
    [
        (None, "not an event model"),
        ({"version": 99}, "newer albumtool"),
        ({"version": 1, "config": {"labels": ["a"]}}, "do not match"),
        ({"version": 1, "config": {"labels": ["a"], "heads": 0}}, "impossible"),
        ({"version": 3, "config": {"labels": ["a"], "scene_scale": -1}}, "impossible"),
        ({"version": 1, "config": {"labels": ["a"], "depth": 10**9}}, "do not match"),
        ([], "damaged"),
    ],
)
def test_a_bad_model_file_gets_its_cause(about, cause, tmp_path):
    metadata = None if about is None else {FORMAT: json.dumps(about)}
    safetensors.numpy.save_file({"cls": np.zeros(3)}, tmp_path / "model", metadata)
    with pytest.raises(AlbumtoolError, match=cause):
        load_model(tmp_path / "model")
