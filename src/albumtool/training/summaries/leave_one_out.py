"""Leave-one-album-out scores of learned mixtures, beside the paper's baselines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from albumtool.arrays import Floats, Indices
from albumtool.progress import SILENT, Progress
from albumtool.summary.greedy import lazy_greedy
from albumtool.summary.ground_set import intersections
from albumtool.summary.mixture import Mixture
from albumtool.summary.preferences import Preferences
from albumtool.summary.select import select
from albumtool.training.summaries import baselines, summary_measures
from albumtool.training.summaries.large_margin import (
    Settings,
    learn_mixture,
    training_examples_from,
)
from albumtool.training.summaries.referenced_albums import ReferencedAlbum
from albumtool.training.summaries.training_examples import TrainingExample

REJECTED_BY = 3  # a photo with this many reject votes should be in no summary


class AlbumScorer:
    """Scores summaries of one album. V-ROUGE and the baselines use the example's words."""

    def __init__(
        self, example: ReferencedAlbum, rejects: Indices, preferences: Preferences, seed: int
    ) -> None:
        self.name = example.name
        self.k = example.k
        self.preferences = preferences
        self.references = example.references
        self.rejects = rejects
        self.has_pixel_words = bool(example.signals.words)
        words = example.words
        kept = summary_measures.good_references(words, self.references, seed)
        good = [self.references[one] for one in kept]
        self._rouge = summary_measures.v_rouge(words, good)
        chance = summary_measures.random_summaries(len(words), self.k, seed)
        self._random = float(np.mean([self._rouge.value(summary) for summary in chance]))
        self._human = float(np.mean([self._rouge.value(summary) for summary in good]))

        similarity = intersections(words, words) / max(len(example.signals.words), 1)
        self.untuned = {
            "facility location": baselines.facility_location(similarity, self.k),
            "k-medoids": baselines.k_medoids(similarity, self.k, seed),
        }
        self.by_lambda = {
            name: [method(similarity, self.k, weight, seed) for weight in baselines.LAMBDAS]
            for name, method in baselines.TUNED.items()
        }
        self.upper_bound = lazy_greedy(self._rouge, self.k)

    def v_rouge(self, summary: Sequence[int]) -> float:
        """Section 7's scale: 0 for the average random summary, 1 for the average reference."""
        span = self._human - self._random
        return (self._rouge.value(summary) - self._random) / span if span > 1e-6 else 0.0

    @property
    def votes(self) -> Floats:
        picks = np.bincount(np.concatenate(self.references), minlength=len(self.rejects))
        return (picks - self.rejects).astype(float)


@dataclass(frozen=True)
class MethodScore:
    method: str
    kind: str  # "mixture", "baseline" or "bound"
    v_rouge: float  # over the albums with pixel words, or over all if none has them
    agreement: float
    rejected: int  # picks that three or more references reject
    v_rouge_by_album: Mapping[str, float]


@dataclass(frozen=True)
class Scores:
    methods: tuple[MethodScore, ...]
    ranking: float  # of attention, which `rank` prints
    appeal_ranking: float


def leave_one_out(
    scorers: Sequence[AlbumScorer],
    examples_for: Callable[[int], Sequence[ReferencedAlbum]],
    settings: Sequence[Settings],
    given: Mapping[str, Mixture],
    progress: Progress = SILENT,
) -> Scores:
    """`examples_for(i)` gives every album, pruned, with signals that owe nothing to album i's
    references. A mixture is learned on the others for each of `settings`."""
    summaries: dict[tuple[str, str], list[Sequence[int]]] = {}
    rankings = []
    examples: Sequence[ReferencedAlbum] = ()
    training_examples: list[TrainingExample] = []
    for held_out, scorer in enumerate(scorers):
        progress.advance("Leaving one album out", held_out, len(scorers))
        if (fresh := examples_for(held_out)) is not examples:
            examples, training_examples = fresh, training_examples_from(fresh)
        signals = examples[held_out].signals
        training = training_examples[:held_out] + training_examples[held_out + 1 :]
        learned = {f"learned, {one.loss} loss": learn_mixture(training, one) for one in settings}
        found: dict[tuple[str, str], Sequence[int]] = {}
        for name, mixture in (learned | dict(given)).items():
            choices = select(signals, mixture, scorer.k, scorer.preferences)
            found[name, "mixture"] = [choice.index for choice in choices]
        most_appealing = np.argsort(-signals.appeal, kind="stable")[: scorer.k].tolist()
        plain = scorer.untuned | _tuned(scorer, scorers) | {"highest appeal": most_appealing}
        found |= {(name, "baseline"): summary for name, summary in plain.items()}
        found["greedy upper bound", "bound"] = scorer.upper_bound
        for method, summary in found.items():
            summaries.setdefault(method, []).append(summary)
        rankings.append(
            [
                summary_measures.spearman(one, scorer.votes)
                for one in (signals.attention, signals.appeal)
            ]
        )
    progress.advance("Leaving one album out", len(scorers), len(scorers))
    methods = tuple(_score(*method, scorers, each) for method, each in summaries.items())
    return Scores(methods, *np.mean(rankings, axis=0).tolist())


def _tuned(scorer: AlbumScorer, scorers: Sequence[AlbumScorer]) -> dict[str, list[int]]:
    """Each baseline at the lambda of best V-ROUGE on the other albums with the same vocabulary."""
    others = [other for other in scorers if other is not scorer]
    others = [
        other for other in others if other.has_pixel_words == scorer.has_pixel_words
    ] or others
    tuned = {}
    for name, summaries in scorer.by_lambda.items():
        scores = [[other.v_rouge(summary) for summary in other.by_lambda[name]] for other in others]
        tuned[name] = summaries[int(np.mean(scores, axis=0).argmax())]
    return tuned


def _score(
    method: str, kind: str, scorers: Sequence[AlbumScorer], summaries: Sequence[Sequence[int]]
) -> MethodScore:
    pairs = list(zip(scorers, summaries, strict=True))
    measured = [pair for pair in pairs if pair[0].has_pixel_words] or pairs
    by_album = {scorer.name: scorer.v_rouge(summary) for scorer, summary in measured}
    return MethodScore(
        method,
        kind,
        v_rouge=float(np.mean(list(by_album.values()))),
        agreement=summary_measures.agreement(
            [(summary, scorer.references, len(scorer.rejects)) for scorer, summary in pairs]
        ),
        rejected=sum(int((j.rejects[list(summary)] >= REJECTED_BY).sum()) for j, summary in pairs),
        v_rouge_by_album=by_album,
    )
