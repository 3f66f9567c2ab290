"""Whether a folder holds several events."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.events.naming import Times, name_album
from albumtool.events.peta import EventModel
from albumtool.library.other_events import main_and_others, unlike_folders
from albumtool.signals.junk import shows_a_scene


def holds_several(
    model: EventModel, embeddings: NDArray[np.floating], times: Times, folders: Sequence[Path] = ()
) -> bool:
    if model.config.backbone == SIGLIP_NAME:  # a trip's tickets and bookings are no second event
        scenes = shows_a_scene(embeddings)
        embeddings = embeddings[scenes]
        times, folders = [*compress(times, scenes)], [*compress(folders, scenes)]
    if (parts := main_and_others(embeddings, times)) is None:
        # The parts of one event can look unlike each other too, but they share its label.
        unlike = unlike_folders(embeddings, times, folders)
        labels = {int(name_album(model, embeddings[rows]).scores.argmax()) for rows in unlike}
        return 2 * len(labels) > max(len(unlike), 2)
    # A renovation, or a baby's first year, changes its look as it goes.
    main, others = (name_album(model, embeddings[rows]) for rows in parts)
    return not (main.takes_months and main.occasion == others.occasion)
