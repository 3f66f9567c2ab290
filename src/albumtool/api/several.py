"""Whether a folder holds several events."""

import numpy as np
from numpy.typing import NDArray

from albumtool.events.naming import Times, name_album
from albumtool.events.peta import EventModel
from albumtool.library.other_events import main_and_others


def holds_several(model: EventModel, embeddings: NDArray[np.floating], times: Times) -> bool:
    if (parts := main_and_others(embeddings, times)) is None:
        return False
    # A renovation, or a baby's first year, changes its look as it goes.
    main, others = (name_album(model, embeddings[rows]) for rows in parts)
    return not (main.takes_months and main.occasion == others.occasion)
