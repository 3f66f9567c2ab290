"""Training PETA on labelled albums, over a frozen backbone's embeddings."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from albumtool.errors import AlbumtoolError
from albumtool.events.peta import EventModel
from albumtool.events.predict import attention_scores
from albumtool.progress import SILENT, Progress
from albumtool.training.events.batches import Sampler, Samples
from albumtool.training.events.calibration import calibrate
from albumtool.training.events.event_losses import asymmetric_loss, attention_loss
from albumtool.training.events.labelled_albums import LabelledAlbum, truth_of
from albumtool.training.events.learner import Learner
from albumtool.training.events.per_photo_baseline import LINEAR, fit_baseline, linear_confidences
from albumtool.training.events.recipe import LOSSES, Recipe
from albumtool.training.events.synthetic_albums import APPEAL_IMPORTANCE

THRESHOLD = 0.35  # on calibrated scores; below a half, as new albums score lower than known ones
ALBUMS_PER_STEP = 16
LEAST_STEPS = 6  # in an epoch: a few albums are sampled several times each
EPOCHS, EPOCHS_UNWATCHED = 60, 20  # with validation albums, and without
WARM_UP_STEPS = 12
ATTENTION_WEIGHT = 4.0
WITHOUT_APPEAL = 0.4  # the share of samples, since events are named without it
EVIDENCE_IMPORTANCE = 0.6  # the log attention gained by a photo that proves the label alone
LEAST_CHECKS = 64  # samples behind a validation loss


@dataclass(frozen=True)
class Fit:
    model: EventModel
    epochs: int  # that were run
    best_epoch: int  # whose weights were kept


def fit_events(
    training: Sequence[LabelledAlbum],
    validation: Sequence[LabelledAlbum],
    start: EventModel | None,
    backbone: str,
    recipe: Recipe,
    device: str = "cpu",
    progress: Progress = SILENT,
) -> Fit:
    """A model of the training albums' labels. With no `start` it is the paper's."""
    try:
        return _fit(training, validation, start, backbone, recipe, device, progress)
    except RuntimeError as error:
        if "out of memory" not in str(error) and "allocate memory" not in str(error):
            raise
        raise AlbumtoolError(
            f"{device} is out of memory; free some, or give another --device or less --sample-size"
        ) from error


def _fit(
    training: Sequence[LabelledAlbum],
    validation: Sequence[LabelledAlbum],
    start: EventModel | None,
    backbone: str,
    recipe: Recipe,
    device: str,
    progress: Progress,
) -> Fit:
    labels = sorted({label for example in training for label in example.labels})
    linear = fit_baseline(training, labels, recipe.seed)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(recipe.seed)
        learner = Learner(start, backbone, labels, training, recipe).to(device)
    relevance = (
        [_relevance(e, labels, linear, learner.base_model) for e in training] if start else None
    )
    sampler = Sampler(training, learner, relevance)
    checker = Sampler(validation, learner) if validation else None
    if start:
        _imprint(learner, sampler)
    epochs, best_epoch = _descend(learner, sampler, checker, recipe, start is not None, progress)
    calibrate(learner.network.head, *_predict(learner, checker or sampler))
    model = replace(learner.to_model(THRESHOLD), extras={LINEAR: linear})
    if not all(np.isfinite(weight).all() for weight in model.weights.values()):
        raise _diverged()
    return Fit(model, epochs, best_epoch)


def _descend(
    learner: Learner,
    sampler: Sampler,
    checker: Sampler | None,
    recipe: Recipe,
    holds_attention: bool,
    progress: Progress,
) -> tuple[int, int]:
    """Leave the best epoch's weights in `learner`. Returns the last epoch and the best."""
    rng = np.random.default_rng(recipe.seed)
    epochs = recipe.epochs or (EPOCHS if checker else EPOCHS_UNWATCHED)
    steps = max(LEAST_STEPS, math.ceil(len(sampler) / ALBUMS_PER_STEP))
    optimiser = _optimiser(learner, recipe, holds_attention)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP_STEPS, 1) * (1 - step / (epochs * steps))
    )
    least, best_epoch, best_weights = math.inf, 0, {}
    for epoch in range(1, epochs + 1):
        order = np.resize(rng.permutation(len(sampler)), (steps, ALBUMS_PER_STEP))
        for step, albums in enumerate(order, (epoch - 1) * steps):
            progress.advance("Training", step, epochs * steps)
            loss = _loss(learner, sampler.draw(albums, rng), recipe, holds_attention, rng)
            if not loss.isfinite():
                raise _diverged()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(learner.parameters(), 2.0)
            optimiser.step()
            schedule.step()
        if checker is None:
            best_epoch = epoch
            continue
        logits, truth = _predict(learner, checker)
        checked = float(asymmetric_loss(logits, truth, *LOSSES[recipe.loss]))
        if checked < least - 1e-3:
            least, best_epoch = checked, epoch
            best_weights = {k: w.to("cpu", copy=True) for k, w in learner.state_dict().items()}
        elif epoch - best_epoch >= recipe.patience:
            break
    if best_weights:
        learner.load_state_dict(best_weights)
    progress.advance("Training", epochs * steps, epochs * steps)
    return epoch, best_epoch


def _optimiser(learner: Learner, recipe: Recipe, is_warm: bool) -> torch.optim.Optimizer:
    network = learner.network
    rate = recipe.learning_rate or (3e-4 if is_warm else min(1e-3, 0.1 / network.config.width))
    # Free to move, the direct map would memorise a handful of albums by their rooms and faces.
    direct_rate = rate * (0.1 if learner.base_model else 1)
    direct = [network.direct.weight, network.direct.bias]
    rest = [p for name, p in network.named_parameters() if not name.startswith("direct.")]
    groups = [{"params": rest, "lr": rate}, {"params": direct, "lr": direct_rate}]
    return torch.optim.AdamW(groups, weight_decay=0.05, fused=True)


def _loss(
    learner: Learner,
    samples: Samples,
    recipe: Recipe,
    holds_attention: bool,
    rng: np.random.Generator,
) -> Tensor:
    # Appeal is random here, so attention learns to follow it and cannot memorise it.
    albums, photos = samples.relevance.shape
    drawn = rng.standard_normal((albums, photos)) * (rng.random((albums, 1)) > WITHOUT_APPEAL)
    appeal = samples.relevance.new_tensor(drawn * holds_attention)
    logits, attention = learner(samples.embeddings, samples.fixed, appeal)
    loss = asymmetric_loss(logits, samples.truth, *LOSSES[recipe.loss])
    if holds_attention:
        importance = samples.relevance + APPEAL_IMPORTANCE * appeal
        loss = loss + ATTENTION_WEIGHT * attention_loss(attention, importance)
    return loss


def _relevance(
    example: LabelledAlbum,
    labels: Sequence[str],
    linear: NDArray[np.float32],
    base_model: EventModel | None,
) -> NDArray[np.float32]:
    """The starting model's log attention, and more for photos that show the label by themselves."""
    own = truth_of([example], labels)[0]
    relevance = EVIDENCE_IMPORTANCE * linear_confidences(linear[own], example.embeddings).max(1)
    if base_model:
        no_appeal = np.zeros(len(relevance), np.float32)
        relevance += np.log(attention_scores(base_model, example.embeddings, no_appeal) + 1e-6)
    return relevance


@torch.no_grad()
def _predict(learner: Learner, sampler: Sampler) -> tuple[Tensor, Tensor]:
    """Each album's logits, averaged over samples that are the same at every call, and its truth."""
    logits = [
        learner(samples.embeddings, samples.fixed, torch.zeros_like(samples.relevance))[0]
        for samples in _fixed_samples(sampler)
    ]
    by_album = torch.cat(logits).cpu().unflatten(0, (-1, len(sampler))).mean(0)
    return by_album, torch.from_numpy(sampler.truth)


def _fixed_samples(sampler: Sampler) -> Iterator[Samples]:
    rng = np.random.default_rng(0)
    albums = np.tile(np.arange(len(sampler)), math.ceil(LEAST_CHECKS / len(sampler)))
    for first in range(0, len(albums), ALBUMS_PER_STEP):
        yield sampler.draw(albums[first : first + ALBUMS_PER_STEP], rng)


def _imprint(learner: Learner, sampler: Sampler) -> None:
    if learner.new_labels:
        head, learner.network.head = learner.network.head, nn.Identity()  # type: ignore[assignment]
        summaries, truth = _predict(learner, sampler)
        learner.network.head = head
        learner.imprint(summaries.to(sampler.device), truth.to(sampler.device))


def _diverged() -> AlbumtoolError:
    return AlbumtoolError("training diverged; give a smaller --learning-rate")
