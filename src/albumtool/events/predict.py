"""From an album's embeddings to PETA's logits and its photos' importance."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.numpy_layers import Array
from albumtool.events.peta import EventModel, forward, tokens_of
from albumtool.events.sampling import covering_samples, uniform_samples

SEED = 0
LEAST_PASSES = 4  # each photo is weighed against this many sets of others, at least
LEAST_SAMPLES = 16
_FIRST_SAMPLES = 3
_SAMPLES_AT_ONCE = 32


def album_logits(model: EventModel, embeddings: NDArray[np.floating]) -> Array:
    """The logits of both heads, averaged over seeded samples."""
    return np.concatenate([*sample_logits(model, tokens_of(model, embeddings))]).mean(0)


def sample_logits(model: EventModel, tokens: Array, doubling: bool = False) -> Iterator[Array]:
    """Batches with a row for each sample. If `doubling`, the first is a few that show every photo
    equally often, and each further one as many as all before it."""
    # Appeal is zeroed: a sharp photo is no better evidence of the event than a blurred one.
    no_appeal = np.zeros(len(tokens), np.float32)
    return (logits for _, logits, _ in _run(model, tokens, no_appeal, doubling))


def attention_scores(
    model: EventModel, embeddings: NDArray[np.floating], appeal: NDArray[np.floating]
) -> Array:
    """Each photo's importance (section 4), averaged over its samples. The album's mean is 1."""
    total, appearances = np.zeros((2, len(embeddings)))
    tokens = tokens_of(model, embeddings)
    for samples, _, attention in _run(model, tokens, appeal.astype(np.float32)):
        np.add.at(total, samples, attention)
        np.add.at(appearances, samples, 1)
    scores = total / appearances
    return (scores / scores.mean()).astype(np.float32)


def _run(
    model: EventModel, tokens: Array, appeal: Array, doubling: bool = False
) -> Iterator[tuple[NDArray[np.intp], Array, Array]]:
    config, count = model.config, len(tokens)
    per_pass = -(-count // config.sample_size)
    if config.sampling == "uniform":
        samples = uniform_samples(count, config.sample_size)
    else:
        passes = max(LEAST_PASSES, LEAST_SAMPLES // per_pass)
        samples = covering_samples(count, config.sample_size, passes, np.random.default_rng(SEED))
    ends = [*range(_SAMPLES_AT_ONCE, len(samples), _SAMPLES_AT_ONCE)]
    if doubling:
        first = per_pass * -(-_FIRST_SAMPLES // per_pass)
        ends = [first << doublings for doublings in range(len(samples).bit_length())]
    for batch in filter(len, np.split(samples, ends)):
        yield batch, *forward(model, tokens[batch], appeal[batch])
