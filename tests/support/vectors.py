"""Albums that exist only as arrays, with known scenes."""

import numpy as np

from albumtool.arrays import standardised
from albumtool.signals.album_signals import Signals


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def signals_of(embeddings, appeal=None, seconds=None, **others):
    count = len(embeddings)
    fields = {"attention": np.ones(count), "positions": np.full((count, 2), np.nan), **others}
    return Signals(
        embeddings=unit(embeddings),
        appeal=np.zeros(count) if appeal is None else np.asarray(appeal, float),
        seconds=np.full(count, np.nan) if seconds is None else np.asarray(seconds, float),
        **fields,
    )


def album(count, seed=0, scenes=8, dimensions=96, words=False, dated=True):
    """The signals, and each photo's scene. Cosines are about 0.85 in a scene and 0.5 across."""
    random = np.random.default_rng(seed)
    scene = np.sort(random.choice(scenes, count, p=random.dirichlet(np.full(scenes, 5.0))))
    common, centres, noise = (
        unit(random.normal(size=(rows, dimensions))) for rows in (1, scenes, count)
    )
    attention = np.exp(0.5 * random.normal(size=count))
    others = {"attention": attention / attention.mean()}
    if dated:
        places = random.uniform(-0.05, 0.05, (scenes, 2)) + np.array([48.0, 11.0])
        others["seconds"] = scene * 7200 + np.arange(count) * 20.0
        others["positions"] = places[scene] + random.normal(0, 1e-4, (count, 2))
    if words:
        others["words"] = {}
        for kind in ("colour", "superpixel", "deep"):
            topics = random.dirichlet(np.full(30, 0.1), scenes)
            counts = np.stack([random.multinomial(40, topics[one]) for one in scene])
            others["words"][kind] = (counts / 40).astype(np.float32)
    embeddings = 0.5**0.5 * common + 0.35**0.5 * centres[scene] + 0.15**0.5 * noise
    return signals_of(embeddings, standardised(random.normal(size=count)), **others), scene


def copies_of(embedding, count, cosine, seed=0):
    """Vectors at about this cosine to one another."""
    noise = unit(np.random.default_rng(seed).normal(size=(count, len(embedding))))
    return unit(cosine**0.5 * embedding + (1 - cosine) ** 0.5 * noise)


def embed_images(embedder, images):
    return np.array([*embedder.embed(map(embedder.backbone.prepare, images))], np.float32)
