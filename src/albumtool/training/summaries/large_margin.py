"""Large-margin learning of a mixture's weights, by AdaGrad on the simplex.

Equation numbers are those of Tschiatschek et al. (2014).
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from albumtool.arrays import Floats, Mask
from albumtool.errors import UsageError
from albumtool.progress import SILENT, Progress
from albumtool.summary.components import BANK, PIXEL_WORDS
from albumtool.summary.mixture import Mixture
from albumtool.training.summaries.referenced_albums import ReferencedAlbum
from albumtool.training.summaries.summary_losses import LOSSES, Loss
from albumtool.training.summaries.summary_measures import good_references, random_summaries
from albumtool.training.summaries.training_examples import TrainingExample

_LEAST_WEIGHT = 0.01  # of the heaviest
_LEAST_GAP = 0.55
_WIDEST_MARGIN = 5.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    loss: str = "overlap"  # a key of LOSSES
    passes: int = 20
    components: int = 12  # the most that the mixture keeps; each costs time in every summary
    regularisation: float = 0.01
    rate: float = 0.05
    seed: int = 0

    def __post_init__(self) -> None:
        if self.loss not in LOSSES:
            raise UsageError(f"there is no loss {self.loss!r}; choose from {', '.join(LOSSES)}")
        for name, least in (("passes", 1), ("components", 1), ("seed", 0)):
            if getattr(self, name) < least:
                raise UsageError(f"--{name} must be {least} or more, not {getattr(self, name)}")


def without_poor_references(example: ReferencedAlbum, seed: int = 0) -> ReferencedAlbum:
    kept = good_references(example.words, example.references, seed)
    return replace(example, references=tuple(example.references[one] for one in kept))


def training_examples_from(
    examples: Sequence[ReferencedAlbum], progress: Progress = SILENT, bank: Collection[str] = BANK
) -> list[TrainingExample]:
    """Over the whole bank, less the components that need words that some album lacks."""
    lacking = {kind for kind in PIXEL_WORDS for one in examples if kind not in one.signals.words}
    names = [name for name in bank if BANK[name].feature not in lacking]
    training_examples: list[TrainingExample] = []
    for example in examples:
        progress.advance("Building components", len(training_examples), len(examples))
        training_examples.append(TrainingExample(example, names))
    progress.advance("Building components", len(examples), len(examples))
    return training_examples


def learn_mixture(
    training_examples: Sequence[TrainingExample], settings: Settings, progress: Progress = SILENT
) -> Mixture:
    """Equation 4: minimise the mean over references S of max_A [F(A) + margin * loss(A)] - F(S),
    plus regularisation / 2 * |w|^2. Then keep the heaviest components, and learn those again."""
    losses = [LOSSES[settings.loss](one.words, one.references, one.k) for one in training_examples]
    offered = np.any([training_example.present for training_example in training_examples], axis=0)
    weights = _descend(
        training_examples, losses, offered, settings, progress, "Weighing components"
    )
    heaviest = np.argsort(-weights, kind="stable")[: settings.components]
    kept = np.isin(np.arange(len(weights)), heaviest) & (weights > 0)
    if kept.sum() < np.count_nonzero(weights):
        weights = _descend(
            training_examples, losses, kept, settings, progress, "Weighing the heaviest"
        )
    weights[weights < _LEAST_WEIGHT * weights.max()] = 0
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    return Mixture(
        {training_examples[0].names[i]: float(weights[i] / weights.sum()) for i in order},
        {
            "albums": len(training_examples),
            "references": sum(
                len(training_example.references) for training_example in training_examples
            ),
            "bank": int(offered.sum()),
            **asdict(settings),
        },
    )


def _descend(
    training_examples: Sequence[TrainingExample],
    losses: Sequence[Loss],
    offered: Mask,
    settings: Settings,
    progress: Progress,
    task: str,
) -> Floats:
    """The mean of the later half of AdaGrad's iterates. An album's references share one rival,
    so they share a step."""
    random, margin = np.random.default_rng(settings.seed), _margin(training_examples, losses)
    weights = offered / offered.sum()
    squares, total = np.full(len(weights), 1e-8), np.zeros(len(weights))
    progress.advance(task, 0, settings.passes)
    for done in range(settings.passes):
        for which in random.permutation(len(training_examples)):
            gradient = _gradient(training_examples[which], losses[which], weights, margin, random)
            gradient += settings.regularisation * weights
            squares += gradient**2
            metric = np.sqrt(squares[offered])
            target = weights[offered] - settings.rate * gradient[offered] / metric
            weights[offered] = onto_simplex(target, metric)
            if done >= settings.passes // 2:
                total += weights
        progress.advance(task, done + 1, settings.passes)
    return total / total.sum()


def _margin(training_examples: Sequence[TrainingExample], losses: Sequence[Loss]) -> float:
    """Equation 3's margin of 1, widened for a loss that barely tells references from chance.

    With a narrow margin the cheapest mixture is one that scores every summary alike.
    """
    gaps = [
        np.mean(
            [
                *map(
                    loss.value,
                    random_summaries(len(training_example.words), training_example.k, 0, 10),
                )
            ]
        )
        - np.mean([*map(loss.value, training_example.references)])
        for training_example, loss in zip(training_examples, losses, strict=True)
    ]
    return float(np.clip(_LEAST_GAP / max(np.mean(gaps), 1e-9), 1, _WIDEST_MARGIN))


def _gradient(
    training_example: TrainingExample,
    loss: Loss,
    weights: Floats,
    margin: float,
    random: np.random.Generator,
) -> Floats:
    """Equation 5: f_i(rival) - f_i(reference), less its weighted mean, which the simplex ignores.

    A component that the album lacks (time, in an undated one) gets 0, and so stays put.
    """
    usable = weights * training_example.present
    if not usable.any():
        return np.zeros(len(weights))
    usable /= usable.sum()
    rival = loss.rival(training_example.mixed(usable), margin, random)
    excess = training_example.values(rival) - training_example.reference_values
    return np.where(training_example.present, excess - usable @ excess, 0)


def onto_simplex(point: Floats, metric: Floats) -> Floats:
    """The w >= 0 with sum 1 that minimises sum_i metric_i (w_i - point_i)^2."""
    order = np.argsort(-point * metric, kind="stable")
    shifts = (np.cumsum(point[order]) - 1) / np.cumsum(1 / metric[order])
    last = np.flatnonzero((point * metric)[order] > shifts)[-1]
    return (point - shifts[last] / metric).clip(0)
