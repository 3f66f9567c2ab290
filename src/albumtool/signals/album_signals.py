"""What a summary is chosen from: one row per photo."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from albumtool.arrays import Floats, Indices


@dataclass(frozen=True, kw_only=True, eq=False)
class Signals:
    """Rows come in an order that content decides, so a tie goes to the lower index."""

    embeddings: Floats  # (n, d) of unit length, float16 or float32
    appeal: Floats  # (n,) standardised in the album
    attention: Floats  # (n,) with mean 1
    seconds: Floats  # (n,) on one clock; NaN if undated
    positions: Floats  # (n, 2) latitude and longitude in degrees; NaN if unknown
    words: Mapping[str, Floats] = field(default_factory=dict)  # kind -> (n, W), rows sum to 1
    moments: Mapping[str, Floats] = field(default_factory=dict)  # `AppealModel.moments`

    def __len__(self) -> int:
        return len(self.embeddings)

    def subset(self, rows: Indices) -> "Signals":
        """These rows as an album of their own, with float32 embeddings."""
        return Signals(
            embeddings=self.embeddings[rows].astype(np.float32, copy=False),
            appeal=standardised(self.appeal[rows]),
            attention=self.attention[rows],
            seconds=self.seconds[rows],
            positions=self.positions[rows],
            words={kind: counts[rows] for kind, counts in self.words.items()},
            moments={name: scores[rows] for name, scores in self.moments.items()},
        )


def standardised(values: Floats) -> Floats:
    return (values - values.mean()) / max(float(values.std()), 1e-6)
