from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, Options, PathLike
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.photos.photo import Omission
from albumtool.progress import SILENT, Progress
from albumtool.signals.visual_words import WORD_KINDS, check_words_available
from albumtool.summary.mixture import load_mixture
from albumtool.training.datasets.references import (
    LoadedReferences,
    Refitter,
    read_references,
    skipped_in,
)
from albumtool.training.summaries.large_margin import Settings, without_poor_references
from albumtool.training.summaries.leave_one_out import AlbumScorer, MethodScore, leave_one_out
from albumtool.training.summaries.referenced_albums import ReferencedAlbum
from albumtool.training.summaries.summary_losses import LOSSES

# The baselines compare every pair of photos.
MOST_UNPICKED = 1000
MOST_PICKED = 2000


@dataclass(frozen=True)
class SummaryEvaluation:
    albums: tuple[str, ...]
    methods: tuple[MethodScore, ...]
    ranking: float  # Spearman's correlation of attention with picks less rejects
    appeal_ranking: float
    skipped: tuple[Omission, ...]


def evaluate_summaries(
    picks: PathLike | Iterable[PathLike],
    *,
    losses: Sequence[str] = tuple(LOSSES),
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    mixture: PathLike | None = None,
    words: bool = False,
    quick: bool = False,
    refit_appeal: bool = False,
    rejects: PathLike | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> SummaryEvaluation:
    """Score mixtures learned leave-one-album-out, one for each loss, beside the baselines.

    The arguments are those of `learn`, and the command's options of the same names.
    """
    runs = [replace(settings, loss=loss) for loss in dict.fromkeys(losses)]
    # Refitting is for albums that the shipped mixture has seen, where its score would mislead.
    given = {} if refit_appeal else {"shipped mixture": load_mixture()}
    if mixture is not None:
        given["given mixture"] = load_mixture(Path(mixture))
    needs_words = words or any(one.word_kinds for one in given.values())
    if quick and needs_words:
        raise UsageError("--quick makes no visual words, which --words or this mixture needs")
    if not quick:
        check_words_available(WORD_KINDS)
    with AlbumLoader(options, progress) as loader:
        albums = [_within_limit(one, progress) for one in read_references(picks, rejects, loader)]
        if len(albums) < 2:
            raise AlbumtoolError("leaving one album out takes picks from two albums or more")
        if needs_words and any(one.album is None for one in albums):
            raise UsageError("--words, or this mixture, needs photos, not stored embeddings")
        worded = [one.example if quick else one.with_pixel_words(loader) for one in albums]
        refitter = Refitter(albums, loader.model()) if refit_appeal else None
    scorers = [
        AlbumScorer(example, one.rejects, one.preferences, settings.seed)
        for example, one in zip(worded, albums, strict=True)
    ]
    to_learn_from = worded if words else [one.example for one in albums]
    examples = [without_poor_references(example, settings.seed) for example in to_learn_from]

    def examples_for(held_out: int) -> Sequence[ReferencedAlbum]:
        return refitter.refitted(examples, held_out) if refitter else examples

    scores = leave_one_out(scorers, examples_for, runs, given, progress)
    names = tuple(scorer.name for scorer in scorers)
    return SummaryEvaluation(
        names, scores.methods, scores.ranking, scores.appeal_ranking, skipped_in(albums)
    )


def _within_limit(album: LoadedReferences, progress: Progress) -> LoadedReferences:
    example = album.example
    if (picked := len(example.referenced_and_sample(0))) > MOST_PICKED:
        raise AlbumtoolError(
            f"{example.name} has {picked} picked photos, past the limit of {MOST_PICKED}; split it"
        )
    rows = example.referenced_and_sample(MOST_UNPICKED)
    if len(rows) == len(example.signals):
        return album
    progress.warn(f"{example.name} is measured on its picks and {MOST_UNPICKED} other photos")
    return album.subset(rows)
