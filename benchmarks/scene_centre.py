"""Fitting a model that was trained on sentences to the way real photos meet its captions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from albumtool.arrays import Floats
from albumtool.events.peta import EventModel

# What all photos share is nearer to some captions than to others, which no synthetic album shows.
# Taking all of the mean away would also take what the commonest events look like.
_SHARE_OF_MEAN = 0.5
_SCENE_SCALE = 70.0  # softer than SigLIP's own, so that no one caption decides a photo


def centred_on(model: EventModel, albums: Sequence[Floats]) -> EventModel:
    """`albums` are embeddings, and each counts the same."""
    mean = np.mean([album.mean(axis=0, dtype=np.float32) for album in albums], axis=0)
    return replace(
        model,
        config=replace(model.config, scene_scale=_SCENE_SCALE),
        weights={**model.weights, "scene_centre": _SHARE_OF_MEAN * mean},
    )
