"""Teaching the shipped model more events, on synthetic albums from a few sentences each."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from albumtool.errors import AlbumtoolError
from albumtool.events.labels import everyday
from albumtool.events.model_file import load_model
from albumtool.events.peta import EventModel
from albumtool.progress import SILENT, Progress
from albumtool.training.events.bank_extension import Extension, Vectors, extend_bank
from albumtool.training.events.calibration import minimise
from albumtool.training.events.caption_bank import Kind, load_bank
from albumtool.training.events.event_losses import asymmetric_loss, attention_loss
from albumtool.training.events.events_file import NewEvent
from albumtool.training.events.from_captions import ATTENTION_WEIGHT, OCCASION_WEIGHT
from albumtool.training.events.per_photo_baseline import VOTES, caption_votes
from albumtool.training.events.peta_torch import Peta
from albumtool.training.events.recipe import LOSSES
from albumtool.training.events.synthetic_albums import AlbumMaker

STEPS, STEPS_PER_EVENT, ALBUMS_PER_STEP = 200, 20, 16
NEW_SHARE, RIVAL_SHARE = 0.4, 0.3  # of the synthetic albums
VALUE_RATE, HEAD_RATE = 0.08, 0.02  # the first in deviations of the captions' values
RIDGE = 10.0
_BLEND_SHARPNESS = 20.0  # logits per unit of cosine, among the captions that start a new one


def add_events(
    events: Sequence[NewEvent], vectors: Vectors, seed: int = 0, progress: Progress = SILENT
) -> EventModel:
    """`vectors` holds the embeddings of `sentences_to_embed(events)`."""
    model, bank = load_model(), load_bank()
    if (model.config.scenes, model.config.labels) != (len(bank.sentences), bank.labels):
        raise AlbumtoolError("the shipped model does not match its captions; reinstall albumtool")
    vectors = {**vectors, **dict(zip(bank.sentences, model.weights["scene_keys"], strict=True))}
    extension = extend_bank(bank, events, vectors)
    for label, parent in extension.parents.items():
        progress.note(f"{label} will name some albums that were called {everyday(parent)}")
    with torch.random.fork_rng(devices=[]):
        network = Peta.from_model(_grown(model, bank.sentences, extension, vectors))
    _teach(
        network, extension, len(bank.labels), STEPS + STEPS_PER_EVENT * len(events), seed, progress
    )
    return replace(network.to_model(), extras={VOTES: caption_votes(extension.bank)})


def _teach(
    network: Peta, extension: Extension, old_labels: int, steps: int, seed: int, progress: Progress
) -> None:
    """Only the new labels' head rows and the values of the new events' captions move.

    So an album that shows none of those captions keeps its scores and its ranking. The loss is
    cross-entropy, because the head is calibrated and the asymmetric loss would undo that.
    """
    maker = _FocusedMaker(extension, network, seed)
    uses = _uses(extension)
    network.requires_grad_(False)
    moves = torch.zeros(uses.shape[1], network.config.width, requires_grad=True)
    head = network.head.requires_grad_()
    is_new = torch.arange(len(head.bias)) >= old_labels
    head.weight.register_hook(lambda gradient: gradient * is_new[:, None])
    head.bias.register_hook(lambda gradient: gradient * is_new)
    # The new events come up more often here than in life; the head must not learn that.
    surplus = math.log1p(NEW_SHARE * old_labels / len(maker.changed)) * is_new
    rates = [VALUE_RATE * float(network.scene_values.std()), HEAD_RATE]
    groups: list[dict[str, Any]] = [{"params": [moves]}, {"params": [head.weight, head.bias]}]
    optimiser = torch.optim.Adam(groups)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, steps, pct_start=0.1)
    summaries, targets = [], []  # each synthetic album's CLS output, and its labels
    network.norm.register_forward_hook(lambda _, __, output: summaries.append(output.detach()))
    for step in range(steps):
        progress.advance("Training", step, steps)
        batch = maker.batch(ALBUMS_PER_STEP)
        tokens = (batch.shares[..., None, :] @ network.scene_values[batch.scenes])[..., 0, :]
        tokens = tokens + (batch.shares[..., None] * uses[batch.scenes]).sum(-2) @ moves
        logits, attention = network(tokens, batch.appeal)
        labels, occasions = logits.tensor_split([len(surplus)], dim=1)
        loss = asymmetric_loss(labels + surplus, batch.labels, *LOSSES["cross-entropy"])
        # More scenes for an old label must reach its occasions too, whose share caps its score.
        has_one = ~batch.labels[:, is_new].any(1)
        misfit = torch.nn.functional.cross_entropy(occasions, batch.occasions, reduction="none")
        loss = loss + OCCASION_WEIGHT * (misfit * has_one).mean()
        loss = loss + ATTENTION_WEIGHT * attention_loss(attention, batch.importance)
        targets.append(batch.labels)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    network.scene_values.add_(uses @ moves.detach())
    if is_new.any():
        weight, bias = _refitted(torch.cat(summaries), torch.cat(targets)[:, is_new])
        with torch.no_grad():
            head.weight[is_new], head.bias[is_new] = weight, bias - surplus[is_new]
    progress.advance("Training", steps, steps)


def _refitted(summaries: torch.Tensor, targets: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Head rows by ridge logistic regression: those of small steps also fire on unrelated albums.

    An event's own albums count only from the later half, when its captions had nearly settled.
    """
    counts = (targets == 0) | (torch.arange(len(targets)) > len(targets) // 2)[:, None]
    weight = torch.zeros(targets.shape[1], summaries.shape[1], requires_grad=True)
    bias = torch.zeros(targets.shape[1], requires_grad=True)

    def cost() -> torch.Tensor:
        misfit = torch.nn.functional.binary_cross_entropy_with_logits(
            summaries @ weight.T + bias, targets, counts.float(), reduction="sum"
        )
        return (misfit + RIDGE * weight.square().sum()) / len(targets)

    minimise(cost, [weight, bias], steps=200)
    return weight.detach(), bias.detach()


class _FocusedMaker(AlbumMaker):
    """Makes mostly albums of the new events, and of those that they could be taken for."""

    def __init__(self, extension: Extension, network: Peta, seed: int) -> None:
        vectors = network.scene_keys.numpy()
        super().__init__(extension.bank, vectors, network.config.sample_size, seed)
        self.rivals = extension.rivals
        labels = dict.fromkeys(kind.label for kind in extension.changed)
        self.changed = [[k for k in extension.changed if k.label == label] for label in labels]

    def _any_kind(self) -> Kind:
        lot = self.rng.random()
        if lot < NEW_SHARE:
            return self._pick(self._pick(self.changed))
        if lot < NEW_SHARE + RIVAL_SHARE and self.rivals:
            return self._pick(self.rivals)
        return super()._any_kind()


def _uses(extension: Extension) -> torch.Tensor:
    """(captions, 2 * events): those that prove an event move as one; so do its hints."""
    row = {sentence: row for row, sentence in enumerate(extension.bank.sentences)}
    labels = [*dict.fromkeys(kind.label for kind in extension.changed)]
    uses = torch.zeros(len(row), len(labels), 2)
    for kind in extension.changed:
        for role, sentences in enumerate((kind.decisive, kind.typical)):
            uses[[row[sentence] for sentence in sentences], labels.index(kind.label), role] = 1
    return uses.flatten(1)


def _grown(
    model: EventModel, captions: Sequence[str], extension: Extension, vectors: Vectors
) -> EventModel:
    """The model with a row for each new caption and label, starting from their nearest old ones."""
    bank, weights = extension.bank, dict(model.weights)
    values = dict(zip(captions, weights["scene_values"], strict=True))
    for sentence in bank.sentences:
        if sentence not in values:
            values[sentence] = _blend(vectors[sentence], model)
    weights["scene_keys"] = np.stack([vectors[sentence] for sentence in bank.sentences])
    weights["scene_values"] = np.stack([values[sentence] for sentence in bank.sentences])
    for name in ("head.weight", "head.bias"):
        rows = dict(zip(model.config.labels, weights[name], strict=True))
        average = weights[name].mean(0)
        starts = [rows.get(extension.parents.get(label, label), average) for label in bank.labels]
        weights[name] = np.stack(starts)
    return EventModel(
        replace(model.config, labels=bank.labels, scenes=len(bank.sentences)), weights
    )


def _blend(vector: NDArray[np.float32], model: EventModel) -> NDArray[np.float32]:
    keys = model.weights["scene_keys"]
    mean = keys.mean(0)
    cosines = torch.cosine_similarity(torch.tensor(keys - mean), torch.tensor(vector - mean))
    return (_BLEND_SHARPNESS * cosines).softmax(0).numpy() @ model.weights["scene_values"]
