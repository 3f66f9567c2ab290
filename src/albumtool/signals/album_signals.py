"""What a summary is chosen from: one row per photo."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from albumtool.arrays import Floats, Indices, Mask, standardised


@dataclass(frozen=True, kw_only=True, eq=False)
class Signals:
    """Rows come in an order that content decides, so a tie goes to the lower index."""

    embeddings: Floats  # (n, d) of unit length, float16 or float32
    appeal: Floats  # (n,) standardised in the album
    attention: Floats  # (n,) with mean 1
    seconds: Floats  # (n,) on one clock; NaN if undated
    positions: Floats  # (n, 2) latitude and longitude in degrees; NaN if unknown
    words: Mapping[str, Floats] = field(default_factory=dict)  # kind -> (n, W), rows sum to 1
    traits: Mapping[str, Floats] = field(default_factory=dict)  # `AppealModel.trait_scores`
    # What a summary may cover: "days", "people" and "moments", each (n, how many there are).
    members: Mapping[str, Mask] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.embeddings)

    def subset(self, rows: Indices) -> "Signals":
        """These rows as an album of their own, with float32 embeddings."""
        part: dict[str, Any] = {
            name: {key: column[rows] for key, column in held.items()}
            if isinstance(held, Mapping)
            else held[rows]
            for name, held in vars(self).items()
        }
        some = Signals(**part)
        embeddings = some.embeddings.astype(np.float32, copy=False)
        return replace(some, embeddings=embeddings, appeal=standardised(some.appeal))
