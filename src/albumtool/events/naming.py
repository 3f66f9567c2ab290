"""From PETA's logits and an album's dates to its labels' scores and its occasion."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats
from albumtool.backbone.numpy_layers import sigmoid, softmax
from albumtool.events.labels import everyday
from albumtool.events.occasions import MONTHS, Occasion, log_odds_by_date
from albumtool.events.peta import EventModel, PetaConfig
from albumtool.events.predict import album_logits

# An occasion is named when its branch has this share. A label that none of the branch has is then
# left with less than the rest, which is under the shipped threshold: the two cannot contradict.
SURE = 0.6
_ALSO = 0.3  # how often an occasion's albums have one of its other labels
_TINY = 1e-6

Times = Sequence[datetime | None]


@dataclass(frozen=True, eq=False)
class Naming:
    scores: Floats  # from 0 to 1, for each of the model's labels
    occasion: str | None
    occasion_score: float
    takes_months: bool = False


def name_album(model: EventModel, embeddings: NDArray[np.floating], times: Times = ()) -> Naming:
    by_date = log_odds_by_date(model.config.occasions, times)
    return naming_from(model.config, album_logits(model, embeddings), by_date)


def event_scores(model: EventModel, embeddings: NDArray[np.floating], times: Times = ()) -> Floats:
    return name_album(model, embeddings, times).scores


def occasion_share(model: EventModel, embeddings: NDArray[np.floating], name: str) -> float:
    """The belief, by the photos alone, in this occasion or one under it."""
    config = model.config
    shares = _shares(config, album_logits(model, embeddings), np.zeros(len(config.occasions)))
    names = [occasion.name for occasion in config.occasions]
    return float(config.branches[names.index(name)] @ shares)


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

    occasion, share = _narrowest(config, shares)
    if occasion is None and scores.max() >= SURE:  # the label's occasions may share no branch
        of_label = shares * (always_has + often_has)[:, scores.argmax()]
        occasion = _narrowest(config, of_label / of_label.sum())[0]
        name = occasion.name if occasion else everyday(config.labels[scores.argmax()])
        others = np.minimum(scores, 1 - SURE)  # which must not contradict it
        return Naming(np.where(scores == scores.max(), scores, others), name, float(scores.max()))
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


def _narrowest(config: PetaConfig, shares: Floats) -> tuple[Occasion | None, float]:
    """Branches with over half lie on one path from the root, and parents are listed first."""
    totals = config.branches @ shares
    sure = np.flatnonzero(totals >= SURE)
    if not len(sure):
        return None, float(totals.max())
    return config.occasions[sure[-1]], float(totals[sure[-1]])
