"""What `train` learns, beside the per-photo baseline, and what it keeps of the shipped model.

ALBUMTOOL_SHARED=FOLDER python benchmarks/training.py [decided] [handful] [backbone] [words]
"""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from appeal import held_out_appeal, ranking
from rated import picked_albums

from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import Options
from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.events.model_file import load_model
from albumtool.events.naming import event_scores
from albumtool.events.predict import attention_scores
from albumtool.progress import SILENT
from albumtool.system.spreadsheet import read_rows
from albumtool.training.datasets.dataset_layouts import read_dataset
from albumtool.training.events.event_measures import measure_events
from albumtool.training.events.from_albums import fit_events
from albumtool.training.events.labelled_albums import LabelledAlbum, truth_of
from albumtool.training.events.per_photo_baseline import Baseline
from albumtool.training.events.recipe import Recipe
from albumtool.training.train import train

TESTS = Path(__file__).parents[1] / "tests"
RESNET = "resnet50.a1_in1k"


def photo_albums(shared, backbone=SIGLIP_NAME):
    """By `<Label>/<album>`."""
    with AlbumLoader(Options(), SILENT) as loader:
        return {
            entry.folder.relative_to(shared / "albums").as_posix(): LabelledAlbum(
                loader.load_for_events(find_files(entry.folder), backbone, True).event_embeddings,
                entry.labels,
            )
            for entry in read_dataset(shared / "albums").entries
        }


def development_albums(shared):
    albums = photo_albums(shared)
    for row in read_rows(shared / "embeddings/labels.csv", {"album": (), "labels": ()}):
        embeddings = np.load(shared / f"embeddings/{row.cells['album']}.npz")["embeddings"]
        albums[row.cells["album"]] = LabelledAlbum(
            embeddings, frozenset(row.cells["labels"].split())
        )
    return albums


def both_measures(model, examples):
    labels, baseline = model.config.labels, Baseline(model)
    peta = [event_scores(model, example.embeddings) for example in examples]
    averaged = [baseline.confidences(example.embeddings).mean(0) for example in examples]
    truth = truth_of(examples, labels)
    return [measure_events(labels, truth, np.stack(scores)) for scores in (peta, averaged)]


def cells(measures):
    return " | ".join(f"{m.accuracy:.0%} | {m.mean_average_precision:.0%}" for m in measures)


def mean_ranking(model, albums, appeal, embeddings=None):
    embeddings = embeddings or [album.embeddings for album in albums]
    scores = [attention_scores(model, *pair) for pair in zip(embeddings, appeal, strict=True)]
    return ranking(albums, scores).mean()


def decided(shared):
    sys.path.append(str(TESTS))
    from support.decided import decided_albums, share_found

    training, validation = decided_albums(400, seed=0)[0], decided_albums(60, seed=1)[0]
    test, deciding = decided_albums(200, seed=2)
    print("| Two of 32 decide | Accuracy | mAP | Baseline | mAP | Deciding photos in the top two |")
    for name, start in {"From scratch": None, "From the shipped model": load_model()}.items():
        model = fit_events(training, validation, start, "made up", Recipe()).model
        found = share_found(model, test, deciding)
        print(f"| {name} | {cells(both_measures(model, test))} | {found:.0%} |", flush=True)


def handful(shared):
    """One album a label to learn from, and the other albums of those labels to name."""
    albums = development_albums(shared)
    counts = Counter(label for album in albums.values() for label in album.labels)
    taught = {}
    for name in sorted(albums, key=lambda name: len(albums[name].labels)):
        label = name.replace("/", "-").split("-")[0]
        if counts[label] > 1:
            taught.setdefault(label, name)
    voted = picked_albums()
    appeal = held_out_appeal(voted)
    fresh = [at for at, album in enumerate(voted) if album.name not in taught.values()]
    voted, appeal = [voted[at] for at in fresh], [appeal[at] for at in fresh]
    shipped = mean_ranking(load_model(), voted, appeal)
    print(f"\n{len(taught)} albums taught. Shipped ranking on {len(voted)} others: {shipped:.2f}")
    print("| Labels | Albums | Accuracy | mAP | Baseline | mAP | Unsure | Ranking |")
    for title, prefix in {"Known to the shipped model": "", "Renamed, so unknown": "my "}.items():
        examples = {
            name: LabelledAlbum(album.embeddings, frozenset(prefix + label for label in own))
            for name, album in albums.items()
            if (own := album.labels & taught.keys())
        }
        training = [examples.pop(name) for name in taught.values()]
        model = fit_events(training, [], load_model(), SIGLIP_NAME, Recipe()).model
        best = [event_scores(model, example.embeddings).max() for example in examples.values()]
        print(
            f"| {title} | {len(examples)} | {cells(both_measures(model, [*examples.values()]))} | "
            f"{sum(score < model.config.threshold for score in best)} | "
            f"{mean_ranking(model, voted, appeal):.2f} |",
            flush=True,
        )


def backbone(shared):
    """Train on three photo albums, rank the other three, and swap."""
    albums = photo_albums(shared, RESNET)
    voted = picked_albums()
    appeal = held_out_appeal(voted)
    own, shipped = [], []
    for fold in (0, 1):
        taught = sorted(albums)[fold::2]
        model = fit_events(
            [albums[name] for name in taught], [], load_model(), RESNET, Recipe()
        ).model
        for album, scores in zip(voted, appeal, strict=True):
            if album.name in albums and album.name not in taught:
                own.append(mean_ranking(model, [album], [scores], [albums[album.name].embeddings]))
                shipped.append(mean_ranking(load_model(), [album], [scores]))
    print(f"\nRanking on {RESNET}: {np.mean(own):.2f}; the shipped model's: {np.mean(shipped):.2f}")


def words(shared):
    albums, voted = development_albums(shared), picked_albums()
    appeal = held_out_appeal(voted)

    def names(model):
        scores = {name: event_scores(model, album.embeddings) for name, album in albums.items()}
        return {name: model.config.labels[own.argmax()] for name, own in scores.items()}

    before = names(load_model())
    print(f"\nThe shipped model's ranking: {mean_ranking(load_model(), voted, appeal):.2f}")
    for file in sorted((TESTS / "training/events/new_events").glob("*.toml")):
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            model = load_model(train(file, Path(folder, "model")).path)
            seconds = time.perf_counter() - started
        print(f"{file.name}: {seconds:.0f} s, ranking {mean_ranking(model, voted, appeal):.2f}")
        for name, label in names(model).items():
            if label != before[name]:
                print(f"  {name}: {before[name]} -> {label}", flush=True)


def main():
    parts = {part.__name__: part for part in (decided, handful, backbone, words)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    for name in parser.parse_args().parts or parts:
        parts[name](Path(os.environ["ALBUMTOOL_SHARED"]))


if __name__ == "__main__":
    main()
