"""PETA's baseline (Table 1): each photo is classified alone, and an album gets the mean.

It learns from what PETA learns from, and is kept in the same file. For a model from photos it is
a linear classifier. For one from sentences, a photo votes for the events of its nearest captions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.numpy_layers import sigmoid
from albumtool.errors import AlbumtoolError
from albumtool.events.peta import EventModel, scene_shares
from albumtool.training.events.caption_bank import Bank, load_bank
from albumtool.training.events.labelled_albums import LabelledAlbum, mean_and_deviation, truth_of

LINEAR, VOTES = "baseline.linear", "baseline.votes"
_STEPS, _ALBUMS_PER_STEP, _PHOTOS_PER_ALBUM = 600, 64, 8
_LEAST_STEPS = 100
_PHOTOS_AT_ONCE = 1024


def fit_baseline(
    examples: Sequence[LabelledAlbum], labels: Sequence[str], seed: int
) -> NDArray[np.float32]:
    """Logistic regression from a photo to its album's labels: (labels, width + 1), bias last."""
    import torch

    rng = np.random.default_rng(seed)
    mean, deviation = mean_and_deviation(examples)
    truth = torch.from_numpy(truth_of(examples, labels)).float()
    sizes = np.array([len(example.embeddings) for example in examples])
    weight = torch.zeros(len(labels), len(mean), requires_grad=True)
    bias = truth.mean(0).logit(1e-3).requires_grad_()
    groups: list[dict[str, Any]] = [{"params": [weight]}, {"params": [bias], "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, 0.2 / len(mean) ** 0.5, weight_decay=0.5)
    steps = min(_STEPS, _LEAST_STEPS + int(sizes.sum()) // 10)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(steps):
        albums = rng.integers(len(examples), size=_ALBUMS_PER_STEP)
        rows = rng.integers(sizes[albums, None], size=(_ALBUMS_PER_STEP, _PHOTOS_PER_ALBUM))
        drawn = [examples[album].embeddings[own] for album, own in zip(albums, rows, strict=True)]
        photos = torch.from_numpy(np.concatenate(drawn)).float()
        logits = (photos - torch.from_numpy(mean)) / deviation @ weight.T + bias
        wanted = truth[albums.repeat(_PHOTOS_PER_ALBUM)]
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, wanted).backward()
        optimiser.step()
        schedule.step()
    slope = weight.detach().numpy() / deviation
    return np.c_[slope, bias.detach().numpy() - slope @ mean].astype(np.float32)


def caption_votes(bank: Bank) -> NDArray[np.float16]:
    """(captions, labels): 1 where a caption shows the event, and half where it suggests it."""
    row = {sentence: row for row, sentence in enumerate(bank.sentences)}
    votes = np.zeros((len(row), len(bank.labels)), np.float16)
    for kind in (kind for kind in bank.kinds if kind.label):
        column = votes[:, bank.labels.index(kind.label)]
        for sentences, vote in ((kind.typical, 0.5), (kind.decisive, 1.0)):
            rows = [row[sentence] for sentence in sentences]
            column[rows] = np.maximum(column[rows], vote)
    return votes


class Baseline:
    """The baseline that belongs to a model."""

    def __init__(self, model: EventModel) -> None:
        config = model.config
        self._model = model
        if LINEAR in model.extras:
            table, shape = model.extras[LINEAR], (len(config.labels), config.embedding_width + 1)
        else:
            table = model.extras[VOTES] if VOTES in model.extras else caption_votes(load_bank())
            shape = (config.scenes, len(config.labels))
        if table.shape != shape or not table.size or not np.isfinite(table).all():
            raise AlbumtoolError("the model's baseline is missing or damaged; train it again")
        self._table = table.astype(np.float32)

    def confidences(self, embeddings: NDArray[np.floating]) -> NDArray[np.float32]:
        """(photos, labels), from 0 to 1."""
        starts = range(0, len(embeddings), _PHOTOS_AT_ONCE)
        blocks = (embeddings[start : start + _PHOTOS_AT_ONCE] for start in starts)
        return np.concatenate([self._classify(block.astype(np.float32)) for block in blocks])

    def _classify(self, photos: NDArray[np.float32]) -> NDArray[np.float32]:
        if LINEAR in self._model.extras:
            return linear_confidences(self._table, photos)
        return scene_shares(self._model, photos) @ self._table


def linear_confidences(
    linear: NDArray[np.float32], embeddings: NDArray[np.floating]
) -> NDArray[np.float32]:
    logits = embeddings @ linear[:, :-1].T + linear[:, -1]
    return sigmoid(logits)
