"""How well a model names events, beside the paper's baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, Options, PathLike
from albumtool.errors import AlbumtoolError
from albumtool.photos.photo import Omission
from albumtool.progress import SILENT, Progress
from albumtool.training.datasets.dataset_layouts import read_dataset
from albumtool.training.datasets.dataset_loading import each_album, find_albums
from albumtool.training.datasets.entries import ListedAlbum
from albumtool.training.datasets.held_out import Novelty, entries_to_test
from albumtool.training.events.event_measures import EventMeasures, measure_events
from albumtool.training.events.label_spelling import label_key, places_by_key
from albumtool.training.events.per_photo_baseline import Baseline


@dataclass(frozen=True)
class AlbumScores:
    album: Path
    labels: tuple[str, ...]  # its true ones, as the model spells them
    peta: tuple[float, ...]  # for each of the model's labels
    baseline: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class EventEvaluation:
    labels: tuple[str, ...]  # the model's
    peta: EventMeasures
    baseline: EventMeasures
    albums: tuple[AlbumScores, ...]
    seen: int  # how many of them the model was trained on
    skipped: tuple[Omission, ...]


def evaluate_events(
    dataset: PathLike,
    *,
    split: PathLike | None = None,
    unseen: bool = False,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> EventEvaluation:
    """Score `options.model`, or the shipped model, on a data set's albums.

    `split` lists the albums to score, and `unseen` leaves out those that the model trained on.
    PETA's scores are those of `classify`; the baseline sees every photo, as in the paper.
    """
    rows, skipped = [], list[Omission]()
    with AlbumLoader(options, progress) as loader:
        model = loader.model()
        baseline, labels = Baseline(model), model.config.labels
        entries = entries_to_test(read_dataset(dataset, progress), split, progress)
        truths = _true_labels(entries, labels, progress)
        novelty = Novelty(model, unseen)
        found = find_albums(truths, loader)
        for files, (entry, truth) in zip(each_album(found, loader), truths.items(), strict=True):
            album = loader.load_for_events(files, model.config.backbone, whole=True)
            skipped += album.catalog.skipped
            if novelty.admits(album):
                scores = {event.label: event.score for event in album.as_one_event(model).events}
                averaged = baseline.confidences(album.event_embeddings).mean(0).tolist()
                own = tuple(scores[label] for label in labels)
                rows.append(AlbumScores(entry.folder, truth, own, tuple(averaged)))
    novelty.report(progress)
    has = np.array([[label in row.labels for label in labels] for row in rows])
    return EventEvaluation(
        labels=labels,
        peta=measure_events(labels, has, np.array([row.peta for row in rows])),
        baseline=measure_events(labels, has, np.array([row.baseline for row in rows])),
        albums=tuple(rows),
        seen=novelty.seen,
        skipped=tuple(skipped),
    )


def _true_labels(
    entries: Sequence[ListedAlbum], labels: Sequence[str], progress: Progress
) -> dict[ListedAlbum, tuple[str, ...]]:
    """Each album's labels that the model has, for the albums with any."""
    places = places_by_key(labels)
    given = {label for entry in entries for label in entry.labels}
    own = {label: labels[places[key]] for label in given if (key := label_key(label)) in places}
    if not own:
        raise AlbumtoolError(
            f"the model has none of the data set's labels, such as {min(given)}; "
            "give --model one from `albumtool train`"
        )
    truths = {
        entry: tuple(sorted({own[label] for label in known}))
        for entry in entries
        if (known := entry.labels & own.keys())
    }
    if unknown := given - own.keys():
        progress.warn(
            f"the model has no label {', '.join(sorted(unknown))}; "
            f"{len(truths)} of the {len(entries)} albums have a label that it knows, and are scored"
        )
    return truths
