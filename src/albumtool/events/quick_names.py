"""The labels and occasions of many albums at once. Without scores, and so sooner."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats, Indices
from albumtool.events.naming import Times, naming_from
from albumtool.events.occasions import log_odds_by_date
from albumtool.events.peta import EventModel, PetaConfig, tokens_of
from albumtool.events.predict import sample_logits, samples_of

_FIRST_SAMPLES = 3
_PARTS = 4

Names = tuple[str | None, str | None]  # a label and an occasion


def labels_and_occasions(
    model: EventModel, albums: Sequence[tuple[NDArray[np.floating], Times]]
) -> list[Names]:
    """From each album's embeddings and times. They pass through the model together, since much of
    a small album's time would go into reading the weights from memory."""
    if not albums:
        return []
    tokens = tokens_of(model, np.concatenate([embeddings for embeddings, _ in albums]))
    polls, first = [], 0
    for embeddings, times in albums:
        polls.append(_Poll(model.config, first, len(embeddings), times))
        first += len(embeddings)
    while unsettled := [poll for poll in polls if len(poll.next_samples)]:
        samples = [poll.next_samples for poll in unsettled]
        logits = sample_logits(model, tokens, np.concatenate(samples))
        each = np.split(logits, np.cumsum([*map(len, samples)])[:-1])
        for poll, own in zip(unsettled, each, strict=True):
            poll.count(own)
    return [poll.names for poll in polls]


class _Poll:
    """One album's samples. First come a few that show every photo equally often. Their number
    then doubles, until more are unlikely to change the names."""

    def __init__(self, config: PetaConfig, first: int, photos: int, times: Times) -> None:
        self._config = config
        self._by_date = log_odds_by_date(config.occasions, times)
        self._samples = first + samples_of(config, photos)
        self._logits: list[Floats] = []
        per_pass = -(-photos // config.sample_size)
        self.next_samples: Indices = self._samples[: per_pass * -(-_FIRST_SAMPLES // per_pass)]
        self.names: Names = None, None

    def count(self, logits: Floats) -> None:
        """`logits` are those of `next_samples`."""
        self._logits.extend(logits)
        rows = np.array(self._logits)
        mean = rows.mean(axis=0)
        self.names = self._names_from(mean)
        # The mean of all the samples seldom lies further off than halfway to a part's.
        parts = np.array_split(rows, min(len(rows), _PARTS))
        halfway = (self._names_from((mean + part.mean(axis=0)) / 2) for part in parts)
        is_settled = len(rows) == len(self._samples) or all(n == self.names for n in halfway)
        self.next_samples = self._samples[len(rows) : 0 if is_settled else 2 * len(rows)]

    def _names_from(self, logits: Floats) -> Names:
        naming = naming_from(self._config, logits, self._by_date)
        best = int(naming.scores.argmax())
        is_sure = naming.scores[best] >= self._config.threshold
        return self._config.labels[best] if is_sure else None, naming.occasion
