"""Teaching the shipped model more events, by its own recipe, from a few sentences each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from albumtool.errors import AlbumtoolError
from albumtool.events.baseline import VOTES, caption_votes
from albumtool.events.borrowing import Extension, Vectors, extend_bank
from albumtool.events.captions import load_bank
from albumtool.events.events_file import NewEvent
from albumtool.events.from_sentences import train_on_bank
from albumtool.events.labels import everyday
from albumtool.events.model import EventModel, load_model
from albumtool.events.network import Peta
from albumtool.progress import SILENT, Progress

STEPS, STEPS_PER_EVENT = 260, 20
LEARNING_RATE = 6e-4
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
    steps = STEPS + STEPS_PER_EVENT * len(events)
    train_on_bank(network, extension.bank, steps, LEARNING_RATE, seed, progress)
    return replace(network.to_model(), extras={VOTES: caption_votes(extension.bank)})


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
