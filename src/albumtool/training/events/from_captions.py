"""Training PETA with no photos at all, on synthetic albums from the caption bank."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from albumtool.progress import SILENT, Progress
from albumtool.training.events.calibration import calibrate
from albumtool.training.events.caption_bank import Bank
from albumtool.training.events.event_losses import asymmetric_loss, attention_loss
from albumtool.training.events.peta_torch import Peta
from albumtool.training.events.synthetic_albums import AlbumMaker, Batch

ALBUMS_PER_STEP = 32
ATTENTION_WEIGHT = 4.0
OCCASION_WEIGHT = 0.5
_MEANING_WIDTH = 96
_CALIBRATION_ALBUMS = 1024


def train_on_bank(
    network: Peta,
    bank: Bank,
    steps: int,
    learning_rate: float,
    seed: int,
    progress: Progress = SILENT,
) -> None:
    """Train in place. The network's `scene_keys` hold the vectors of the bank's sentences.

    A caption's value is not free to move alone: it moves by a linear map of what the caption
    means and how the bank uses it, so that captions which a photo confuses stay alike.
    """
    vectors = network.scene_keys.numpy()
    maker = AlbumMaker(bank, vectors, network.config.sample_size, seed)
    traits = _traits(bank, vectors)
    to_value = nn.Parameter(torch.zeros(traits.shape[1], network.config.width))
    start = network.scene_values.detach().clone()
    shared = [p for p in network.parameters() if p is not network.scene_values]
    optimiser = torch.optim.AdamW([to_value, *shared], learning_rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, steps, pct_start=0.1)
    for step in range(steps):
        progress.advance("Training", step, steps)
        batch = maker.batch(ALBUMS_PER_STEP)
        logits, attention = network(_tokens(batch, start + traits @ to_value), batch.appeal)
        labels, occasions = logits.tensor_split([len(bank.labels)], dim=1)
        loss = asymmetric_loss(labels, batch.labels)
        loss = loss + OCCASION_WEIGHT * nn.functional.cross_entropy(occasions, batch.occasions)
        loss = loss + ATTENTION_WEIGHT * attention_loss(attention, batch.importance)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_([to_value, *shared], 2.0)
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        network.scene_values.copy_(start + traits @ to_value)
    calibrate(network.head, *_predict(network, maker))
    progress.advance("Training", steps, steps)


@torch.no_grad()
def _predict(network: Peta, maker: AlbumMaker) -> tuple[Tensor, Tensor]:
    """The logits of fresh albums, and their labels."""
    batches = [maker.batch(ALBUMS_PER_STEP) for _ in range(_CALIBRATION_ALBUMS // ALBUMS_PER_STEP)]
    logits = [network(_tokens(batch, network.scene_values), batch.appeal)[0] for batch in batches]
    labels = torch.cat([batch.labels for batch in batches])
    return torch.cat(logits)[:, : labels.shape[1]], labels


def _tokens(batch: Batch, values: Tensor) -> Tensor:
    flat = nn.functional.embedding_bag(
        batch.scenes.flatten(0, 1),
        values,
        mode="sum",
        per_sample_weights=batch.shares.flatten(0, 1),
    )
    return flat.unflatten(0, batch.appeal.shape)


def _traits(bank: Bank, vectors: NDArray[np.float32]) -> Tensor:
    """Per caption: its main directions of meaning, and which label and occasion it points to."""
    centred = torch.from_numpy(vectors - vectors.mean(0))
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -_MEANING_WIDTH:]
    meaning = centred @ directions
    row = {sentence: row for row, sentence in enumerate(bank.sentences)}
    labels = len(bank.labels)
    occasions = {each.name: labels + 4 + at for at, each in enumerate(bank.occasions)}
    use = torch.zeros(len(vectors), labels + 4 + len(occasions))
    for kind in bank.kinds:
        for role, (sentences, strength) in enumerate([(kind.decisive, 1.0), (kind.typical, 0.5)]):
            rows = [row[sentence] for sentence in sentences]
            if kind.label:
                use[rows, bank.labels.index(kind.label)] = strength
            use[rows, occasions[kind.occasion]] = strength
            use[rows, labels + role] = 0.5
    for role, groups in enumerate([bank.ordinary, bank.no_event], start=2):
        use[[row[sentence] for group in groups.values() for sentence in group], labels + role] = 0.5
    return torch.cat([0.5 * meaning / meaning.std(), 8 * use], dim=1)
