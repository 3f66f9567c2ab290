"""From an album's embeddings to PETA's logits and its photos' importance."""

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Indices
from albumtool.backbone.numpy_layers import Array
from albumtool.events.peta import EventModel, PetaConfig, forward, tokens_of
from albumtool.events.sampling import covering_samples, uniform_samples
from albumtool.system.workers import map_arithmetic

SEED = 0
LEAST_PASSES = 4  # each photo is weighed against this many sets of others, at least
LEAST_SAMPLES = 16
_SAMPLES_AT_ONCE, _MANY_BATCHES = 32, 16


def album_logits(model: EventModel, embeddings: NDArray[np.floating]) -> Array:
    """The logits of both heads, averaged over seeded samples."""
    samples = samples_of(model.config, len(embeddings))
    # Appeal is zeroed: a sharp photo is no better evidence of the event than a blurred one.
    no_appeal = np.zeros(len(embeddings), np.float32)
    return _run(model, tokens_of(model, embeddings), no_appeal, samples)[0].mean(0)


def attention_scores(
    model: EventModel, embeddings: NDArray[np.floating], appeal: NDArray[np.floating]
) -> Array:
    """Each photo's importance (section 4), averaged over its samples. The album's mean is 1."""
    samples = samples_of(model.config, len(embeddings))
    _, attention = _run(model, tokens_of(model, embeddings), appeal.astype(np.float32), samples)
    scores = np.bincount(samples.ravel(), attention.ravel()) / np.bincount(samples.ravel())
    return (scores / scores.mean()).astype(np.float32)


def samples_of(config: PetaConfig, count: int) -> Indices:
    """A row of photo numbers for each sample. Together they show every photo."""
    if config.sampling == "uniform":
        return uniform_samples(count, config.sample_size)
    passes = max(LEAST_PASSES, LEAST_SAMPLES // -(-count // config.sample_size))
    return covering_samples(count, config.sample_size, passes, np.random.default_rng(SEED))


def _run(model: EventModel, tokens: Array, appeal: Array, samples: Indices) -> tuple[Array, Array]:
    batches = np.split(samples, range(_SAMPLES_AT_ONCE, len(samples), _SAMPLES_AT_ONCE))
    each = map_arithmetic if len(batches) >= _MANY_BATCHES else map
    results = each(lambda batch: forward(model, tokens[batch], appeal[batch]), batches)
    logits, attention = zip(*results, strict=True)
    return np.concatenate(logits), np.concatenate(attention)
