"""From PETA's logits and an album's dates to its labels' scores and its occasion."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats
from albumtool.backbone.numpy_layers import Array, sigmoid, softmax
from albumtool.events.labels import everyday
from albumtool.events.occasions import MONTHS, Occasion, log_odds_by_date, with_branches
from albumtool.events.peta import EventModel, PetaConfig, tokens_of
from albumtool.events.predict import album_logits, sample_logits

# An occasion is named when its branch has this share. A label that none of the branch has is then
# left with less than the rest, which is under the shipped threshold: the two cannot contradict.
SURE = 0.6
_ALSO = 0.3  # how often an occasion's albums have one of its other labels
_TINY = 1e-6
_PARTS = 4

Times = Sequence[datetime | None]
Names = tuple[str | None, str | None]  # a label and an occasion


@dataclass(frozen=True, eq=False)
class Naming:
    scores: Floats  # from 0 to 1, for each of the model's labels
    occasion: str | None
    occasion_score: float
    takes_months: bool = False


def name_album(model: EventModel, embeddings: NDArray[np.floating], times: Times = ()) -> Naming:
    by_date = log_odds_by_date(model.config.occasions, times)
    return naming_from(model.config, album_logits(model, embeddings), by_date)


def labels_and_occasions(
    model: EventModel, albums: Sequence[tuple[NDArray[np.floating], Times]]
) -> list[Names]:
    """From each album's embeddings and times. Without scores, and so sooner."""
    if not albums:
        return []
    embeddings, times = zip(*albums, strict=True)
    # Much of a small album's time would go into reading the captions from memory.
    tokens = tokens_of(model, np.concatenate(embeddings))
    each = np.split(tokens, np.cumsum([*map(len, embeddings)])[:-1])
    return [_settled_names(model, *album) for album in zip(each, times, strict=True)]


def _settled_names(model: EventModel, tokens: Array, times: Times) -> Names:
    """It stops once more samples are unlikely to change them."""
    config = model.config
    by_date = log_odds_by_date(config.occasions, times)

    def names(logits: Floats) -> Names:
        naming = naming_from(config, logits, by_date)
        best = int(naming.scores.argmax())
        is_sure = naming.scores[best] >= config.threshold
        return config.labels[best] if is_sure else None, naming.occasion

    rows: list[Floats] = []
    for batch in sample_logits(model, tokens, doubling=True):
        rows.extend(batch)
        mean = np.mean(rows, axis=0)
        said = names(mean)
        parts = np.array_split(np.array(rows), min(len(rows), _PARTS))
        # The mean of all the samples seldom lies further off than halfway to a part's.
        if all(names((mean + part.mean(axis=0)) / 2) == said for part in parts):
            break
    return said


def event_scores(model: EventModel, embeddings: NDArray[np.floating], times: Times = ()) -> Floats:
    return name_album(model, embeddings, times).scores


def occasion_share(model: EventModel, embeddings: NDArray[np.floating], name: str) -> float:
    """The belief, by the photos alone, in this occasion or one under it."""
    config = model.config
    shares = _shares(config, album_logits(model, embeddings), np.zeros(len(config.occasions)))
    names = [occasion.name for occasion in config.occasions]
    return float(with_branches(config.occasions, shares)[names.index(name)])


def naming_from(config: PetaConfig, logits: Floats, by_date: Floats) -> Naming:
    own = logits[: len(config.labels)].astype(np.float64)
    if config.calibration is None:
        return _by_label(config, sigmoid(own))

    _, label_weight, occasion_weight, shift = config.calibration
    shares = _shares(config, logits, by_date)
    always_has, often_has = config.labels_of_occasions
    always, often = shares @ always_has, shares @ often_has
    expected = np.clip(always + _ALSO * often, _TINY, 1 - _TINY)
    scores = sigmoid(
        label_weight * own + occasion_weight * np.log(expected / (1 - expected)) + shift
    )
    scores = np.minimum(scores, always + often)

    # An event that the user added is in no occasion, and takes its albums from the other labels.
    is_added = always_has.sum(axis=0) == 0
    added = sigmoid(own) * is_added
    scores = np.where(is_added, added, scores * (1 - added.max()))
    if is_added[scores.argmax()] and scores.max() >= config.threshold:
        return _by_label(config, scores)

    occasion, share = _narrowest(config.occasions, shares)
    if occasion is None:
        return Naming(scores, None, share)
    return Naming(scores, occasion.name, share, occasion.lasts == MONTHS)


def _shares(config: PetaConfig, logits: Floats, by_date: Floats) -> Floats:
    temperature = config.calibration.temperature if config.calibration else 1.0
    of_occasions = logits[len(config.labels) :].astype(np.float64) / temperature
    return softmax(of_occasions + np.append(by_date, 0.0))[:-1]  # the last is for no occasion


def _by_label(config: PetaConfig, scores: Floats) -> Naming:
    best = int(scores.argmax())
    name = everyday(config.labels[best]) if scores[best] >= config.threshold else None
    return Naming(scores, name, float(scores[best]))


def _narrowest(occasions: Sequence[Occasion], shares: Floats) -> tuple[Occasion | None, float]:
    """Branches with over half lie on one path from the root, and parents are listed first."""
    totals = with_branches(occasions, shares)
    sure = np.flatnonzero(totals >= SURE)
    if not len(sure):
        return None, float(totals.max())
    return occasions[sure[-1]], float(totals[sure[-1]])
