"""How well attention orders photos, beside per-photo confidence and chance."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from albumtool.album.album import Album
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, Options, PathLike
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.events.peta import EventModel
from albumtool.events.predict import attention_scores
from albumtool.photos.photo import Omission
from albumtool.progress import SILENT, Progress
from albumtool.training.datasets.cufed import IMPORTANCE, is_cufed, photo_id, read_importance
from albumtool.training.datasets.dataset_layouts import read_dataset
from albumtool.training.datasets.dataset_loading import each_album, find_albums
from albumtool.training.datasets.held_out import Novelty, entries_to_test
from albumtool.training.datasets.references import Refitter, read_references
from albumtool.training.events.per_photo_baseline import Baseline
from albumtool.training.summaries.summary_measures import spearman

SHUFFLES = 100

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Correlations:
    """Spearman's, with the importance that the data set gives each photo."""

    attention: float
    confidence: float  # the baseline's, in the label that it gives the album
    chance: float  # the mean of seeded shuffles


@dataclass(frozen=True, kw_only=True)
class RankingEvaluation:
    mean: Correlations
    albums: tuple[tuple[str, Correlations], ...]
    skipped: tuple[Omission, ...]


@dataclass(frozen=True)
class _Rated:
    name: str
    album: Album | None  # None if only its embeddings are at hand
    embeddings: Floats
    attention: Floats
    importance: Floats  # NaN for a photo that nobody rated


def evaluate_ranking(
    dataset: PathLike,
    *,
    split: PathLike | None = None,
    unseen: bool = False,
    rejects: PathLike | None = None,
    refit_appeal: bool = False,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> RankingEvaluation:
    """Score the order of `rank` on ML-CUFED's folder, or on picks as `learn` reads them.

    With picks, a photo's importance is its picks less its `rejects`. The other arguments are the
    command's options of the same names.
    """
    rows, skipped = [], list[Omission]()
    with AlbumLoader(options, progress) as loader:
        model = loader.model()
        baseline, novelty = Baseline(model), Novelty(model, unseen)
        if is_cufed(Path(dataset)):
            if rejects is not None or refit_appeal:
                raise UsageError(f"--rejects and --refit-appeal are for picks, not {IMPORTANCE}")
            albums = _from_importance(Path(dataset), split, model, loader)
        elif split is not None:
            raise UsageError(f"--split is for a data set with {IMPORTANCE}, not for picks")
        else:
            albums = _from_picks(dataset, rejects, refit_appeal, model, loader)
        for one in albums:
            skipped += one.album.catalog.skipped if one.album else ()
            if len(np.unique(one.importance[~np.isnan(one.importance)])) < 2:
                progress.warn(f"{one.name} is not scored: no two of its photos are rated apart")
            elif one.album is None or novelty.admits(one.album):
                rows.append((one.name, _correlations(one, baseline)))
    if not rows:
        raise AlbumtoolError(f"no album of {os.fspath(dataset)} is left to score")
    if novelty.seen:
        novelty.report(progress)
    mean = np.mean([(row.attention, row.confidence, row.chance) for _, row in rows], axis=0)
    return RankingEvaluation(
        mean=Correlations(*mean.tolist()), albums=tuple(rows), skipped=tuple(skipped)
    )


def _correlations(one: _Rated, baseline: Baseline) -> Correlations:
    confidences = baseline.confidences(one.embeddings)
    confidence = confidences[:, confidences.mean(0).argmax()]
    rated = ~np.isnan(one.importance)
    importance, rng = one.importance[rated], np.random.default_rng(0)
    return Correlations(
        spearman(one.attention[rated], importance),
        spearman(confidence[rated], importance),
        float(np.mean([spearman(rng.random(rated.sum()), importance) for _ in range(SHUFFLES)])),
    )


def _from_importance(
    root: Path, split: PathLike | None, model: EventModel, loader: AlbumLoader
) -> Iterator[_Rated]:
    importance = read_importance(root)
    entries = entries_to_test(read_dataset(root, loader.progress), split, loader.progress)
    found, backbone = find_albums(entries, loader), model.config.backbone
    for files, entry in zip(each_album(found, loader), entries, strict=True):
        if model.weights["appeal"].any():
            album = loader.load(files, backbone, with_resaves=True)
            attention = album.attention(model)
        else:  # the paper's model does not read appeal, so the default backbone need not run
            album = loader.load_for_events(files, backbone, whole=True)
            attention = attention_scores(model, album.event_embeddings, np.zeros(len(album.photos)))
        scores = importance.get(entry.folder, {})
        rated = np.array([scores.get(photo_id(p.path.name), np.nan) for p in album.photos])
        yield _Rated(entry.folder.name, album, album.event_embeddings, attention, rated)


def _from_picks(
    picks: PathLike, rejects: PathLike | None, refit: bool, model: EventModel, loader: AlbumLoader
) -> Iterator[_Rated]:
    if os.path.isfile(beside := Path(picks, "picks.csv")):
        picks = beside
    albums = read_references(picks, rejects, loader)
    examples = [one.example for one in albums]
    if refit:
        examples = Refitter(albums, model).refitted(examples)
    for one, example in zip(albums, examples, strict=True):
        votes = np.bincount(np.concatenate(example.references), minlength=len(one.rejects))
        embeddings = one.album.event_embeddings if one.album else example.signals.embeddings
        importance = (votes - one.rejects).astype(float)
        yield _Rated(example.name, one.album, embeddings, example.signals.attention, importance)
