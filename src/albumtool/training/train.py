"""A PETA model from labelled albums, or from sentences about new events."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import safetensors

from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, Options, PathLike
from albumtool.backbone.backbones import SIGLIP_NAME, backbone_named
from albumtool.backbone.devices import choose_device
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.events.model_file import FORMAT, SHIPPED_FILE, save_model
from albumtool.events.naming import event_scores
from albumtool.events.peta import EventModel
from albumtool.photos.photo import Omission
from albumtool.progress import SILENT, Progress
from albumtool.system.paths import real_path
from albumtool.system.storage import shipped
from albumtool.training.datasets.dataset_layouts import read_dataset
from albumtool.training.datasets.dataset_loading import SEEN, Loaded, load_sides
from albumtool.training.datasets.entries import Dataset, ListedAlbum, Side
from albumtool.training.datasets.split_lists import read_parts
from albumtool.training.events.bank_extension import sentences_to_embed
from albumtool.training.events.event_measures import EventMeasures, measure_events
from albumtool.training.events.events_file import read_new_events
from albumtool.training.events.labelled_albums import LabelledAlbum, hold_back, truth_of
from albumtool.training.events.recipe import DEFAULT_RECIPE, Recipe, flag_of


@dataclass(frozen=True, kw_only=True)
class Trained:
    path: Path
    labels: tuple[str, ...]
    backbone: str
    training_albums: tuple[Path, ...] = ()  # none for a model from words
    validation_albums: tuple[Path, ...] = ()
    epochs: int = 0
    best_epoch: int = 0  # the one that was kept
    validation: EventMeasures | None = None  # flattered, as these albums chose the epoch
    skipped: tuple[Omission, ...] = ()


def train(
    dataset: PathLike,
    out: PathLike,
    *,
    split: PathLike | None = None,
    validation: PathLike | None = None,
    recipe: Recipe = DEFAULT_RECIPE,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> Trained:
    """Train an event model for `Options.model`, and write it to `out`.

    `dataset` is `<Label>/<album>/<photos>`, a CSV of albums and labels, ML-CUFED's folder, or a
    TOML file of new events. `split` lists the albums to train on, and `validation` those that
    decide when to stop. Training starts from `options.model`, or else the shipped model.
    """
    _check_target(out)
    with AlbumLoader(options, progress) as loader:
        if Path(dataset).suffix.lower() == ".toml":
            _refuse_for_words(recipe, loader, split or validation)
            return _from_words(Path(dataset), Path(out), recipe, loader)
        start, backbone = _start_and_backbone(recipe, loader)
        device = choose_device(options.device)
        sides = _sides(read_dataset(dataset, progress), split, validation, progress)
        albums, skipped = load_sides(sides, backbone, loader)
    labels = sorted({label for album in albums for label in album.example.labels})
    training, held = _split(albums, labels, recipe, progress)
    if start and start.config.backbone == backbone:
        event_scores(start, training[0].example.embeddings)  # refuses a model of another width

    from albumtool.training.events.from_albums import fit_events

    fit = fit_events(
        _examples(training), _examples(held), start, backbone, recipe, device, progress
    )
    seen = [album.digests for album in training]
    seen += [start.extras[SEEN]] if start and SEEN in start.extras else []
    extras = {**fit.model.extras, SEEN: np.unique(np.concatenate(seen))}
    _save(replace(fit.model, extras=extras), Path(out))
    return Trained(
        path=Path(out),
        labels=fit.model.config.labels,
        backbone=backbone,
        training_albums=tuple(sorted(album.folder for album in training)),
        validation_albums=tuple(sorted(album.folder for album in held)),
        epochs=fit.epochs,
        best_epoch=fit.best_epoch,
        validation=_measure(fit.model, _examples(held)) if held else None,
        skipped=skipped,
    )


def _from_words(file: Path, out: Path, recipe: Recipe, loader: AlbumLoader) -> Trained:
    events = read_new_events(file)

    from albumtool.indexing.sentences import embed_sentences
    from albumtool.training.events.new_events import add_events

    sentences = sentences_to_embed(events)
    vectors = embed_sentences(sentences, loader.weights, loader.progress, loader.cache)
    known = dict(zip(sentences, vectors, strict=True))
    model = add_events(events, known, recipe.seed, loader.progress)
    _save(model, out)
    return Trained(path=out, labels=model.config.labels, backbone=model.config.backbone)


def _refuse_for_words(recipe: Recipe, loader: AlbumLoader, lists: PathLike | None) -> None:
    if recipe.backbone not in (None, SIGLIP_NAME):
        raise UsageError(f"events from words need {SIGLIP_NAME}; {recipe.backbone} reads no text")
    if loader.options.model is not None:
        raise UsageError(
            "events from words are added to the shipped model, not to --model; "
            "put all of the new events in one file"
        )
    changed = [
        flag_of(field.name)
        for field in fields(recipe)
        if field.name not in ("seed", "backbone") and getattr(recipe, field.name) != field.default
    ]
    if changed or lists is not None:
        flag = changed[0] if changed else "a split list"
        raise UsageError(f"{flag} is for training on albums, not on a file of events")


def _start_and_backbone(recipe: Recipe, loader: AlbumLoader) -> tuple[EventModel | None, str]:
    named = loader.options.model
    if recipe.from_scratch and named is not None:
        raise UsageError("--from-scratch starts from no model; leave out --model")
    start = None if recipe.from_scratch else loader.model()
    own = start.config.backbone if start else SIGLIP_NAME
    backbone = own if recipe.backbone is None else backbone_named(recipe.backbone).name
    if named is not None and backbone != own:
        raise UsageError(
            f"the model {os.fspath(named)} is for the backbone {own}, not {backbone}; "
            "leave out --model or --backbone"
        )
    return start, backbone


def _sides(
    dataset: Dataset, split: PathLike | None, validation: PathLike | None, progress: Progress
) -> dict[Side, Sequence[ListedAlbum]]:
    parts = read_parts(dataset, {"training": split, "validation": validation})
    for side, part in parts.items():
        progress.note(f"{part.source} lists the {side} albums: {len(part.entries)}")
    listed = {entry for part in parts.values() for entry in part.entries}
    rest = tuple(entry for entry in dataset.entries if entry not in listed)
    training = parts["training"].entries if "training" in parts else rest
    taught = {label for entry in training for label in entry.labels}
    if untaught := {label for entry in listed for label in entry.labels} - taught:
        raise AlbumtoolError(
            f"the label {min(untaught)} has no album to train on; "
            "move one of its albums to the training side"
        )
    if unlisted := dataset.labels - taught:
        progress.warn(f"no listed album is {', '.join(sorted(unlisted))}; the model will lack that")
    _require_contrast([entry.labels for entry in training])
    held = parts["validation"].entries if "validation" in parts else ()
    return {"training": training, "validation": held}


def _require_contrast(labels: Sequence[frozenset[str]]) -> None:
    if len(set(labels)) < 2:
        raise AlbumtoolError(
            f"every album to train on is {' and '.join(sorted(labels[0]))}, so there is nothing "
            "to tell apart; add albums of other events, or describe this one in a TOML file"
        )


def _split(
    albums: Sequence[Loaded], labels: Sequence[str], recipe: Recipe, progress: Progress
) -> tuple[list[Loaded], list[Loaded]]:
    held = [album for album in albums if album.side == "validation"]
    if not held:
        rows = hold_back(truth_of(_examples(albums), labels), recipe.validation_share, recipe.seed)
        held = [albums[row] for row in rows]
    if not held and recipe.validation_share:
        progress.warn(
            "too few albums to hold any back for validation, which takes three a label; "
            "training on all of them, with no early stopping and no measure of accuracy"
        )
    apart = set(held)
    training = [album for album in albums if album not in apart]
    _require_contrast([album.example.labels for album in training])  # copies are merged by now
    return training, held


def _examples(albums: Sequence[Loaded]) -> list[LabelledAlbum]:
    return [album.example for album in albums]


def _measure(model: EventModel, examples: Sequence[LabelledAlbum]) -> EventMeasures:
    scores = np.stack([event_scores(model, example.embeddings) for example in examples])
    return measure_events(model.config.labels, truth_of(examples, model.config.labels), scores)


def _save(model: EventModel, out: Path) -> None:
    _check_target(out)  # again, as training may have taken hours
    save_model(model, out)


def _check_target(out: PathLike) -> None:
    file = Path(out)
    if os.path.isdir(file) or os.fspath(out).endswith(("/", os.sep)):
        raise UsageError("--out must name a file, such as events.safetensors")
    if os.path.islink(file):
        raise UsageError(f"{file} is a link; give --out the file's own path")
    if real_path(file) == real_path(shipped(SHIPPED_FILE)):
        raise UsageError(f"{file} is the shipped model; give --out another name")
    if os.path.exists(file) and not _is_model(file):
        raise UsageError(
            f"{file} exists and is not an albumtool model; give --out another name, or delete it"
        )
    try:
        with tempfile.TemporaryFile(dir=file.parent):
            file.exists()  # raises for a name that is too long
    except OSError as error:
        raise AlbumtoolError(f"cannot write the model {file}: {error.strerror}") from error


def _is_model(file: Path) -> bool:
    if not file.is_file():
        return False
    try:
        with safetensors.safe_open(file, "np") as stored:
            return FORMAT in (stored.metadata() or {})
    except (OSError, safetensors.SafetensorError):
        return False
