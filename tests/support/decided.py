"""Made-up albums in which two photos of 32 decide the label."""

import numpy as np

from albumtool.events.predict import attention_scores
from albumtool.training.events.labelled_albums import LabelledAlbum

PHOTOS, DECIDING, LABELS = 32, 2, 4


def decided_albums(count, seed, width=64):
    """The examples, and for each the rows of its two deciding photos.

    A label has one subject (a cake, say). The other 30 photos dwell on a few of 24 scenes that all
    labels share. Each scene is a little like some label's subject, as a reception is like a
    wedding, which misleads a mean over the photos.
    """
    world = np.random.default_rng(0)
    subjects = world.standard_normal((LABELS, width))
    scenes = world.standard_normal((24, width)) + 0.3 * subjects[np.arange(24) % LABELS]
    rng = np.random.default_rng([1, seed])
    examples, deciding = [], []
    for album in range(count):
        photos = scenes[rng.choice(len(scenes), PHOTOS, p=rng.dirichlet(np.full(len(scenes), 0.2)))]
        rows = rng.choice(PHOTOS, DECIDING, replace=False)
        photos[rows] = subjects[album % LABELS]
        photos += rng.standard_normal(photos.shape) + 0.3 * rng.standard_normal(width)
        photos /= np.linalg.norm(photos, axis=1, keepdims=True)
        examples.append(
            LabelledAlbum(photos.astype(np.float16), frozenset([f"event {album % LABELS}"]))
        )
        deciding.append(rows)
    return examples, deciding


def share_found(model, examples, deciding):
    """The share of deciding photos that are among their album's two of highest attention."""
    no_appeal = np.zeros(PHOTOS)
    tops = [
        attention_scores(model, e.embeddings, no_appeal).argsort()[-DECIDING:] for e in examples
    ]
    return np.mean([np.isin(top, rows) for top, rows in zip(tops, deciding, strict=True)])
