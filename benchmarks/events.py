"""Naming the event on the 29 development albums: PETA beside three ways of letting photos vote.

Set ALBUMTOOL_SHARED to the folder of development albums.
"""

import argparse
import csv
import os
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from albumtool import Options
from albumtool.api.loader import AlbumLoader
from albumtool.cli.console import Console
from albumtool.events.peta import SCENE_SCALE
from albumtool.events.predict import event_scores
from albumtool.indexing.sentences import embed_sentences
from albumtool.training.events.caption_bank import load_bank


def development_albums(loader):
    """name -> (embeddings, labels). Names are used for scoring only."""
    shared = Path(os.environ["ALBUMTOOL_SHARED"])
    albums = {}
    for folder in sorted((shared / "albums").glob("*/*/")):
        embeddings = loader.load(loader.find(folder)).embeddings
        albums[f"{folder.parent.name}/{folder.name}"] = embeddings, [folder.parent.name]
    with (shared / "embeddings" / "labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            embeddings = np.load(shared / "embeddings" / f"{row['album']}.npz")["embeddings"]
            albums[row["album"]] = embeddings, row["labels"].split()
    return albums


def voting(vectors, classes, count):
    """Each photo shares one vote among the sentences; class -1 is neutral."""
    membership = np.asarray(classes)[:, None] == np.arange(count)

    def scores(embeddings):
        votes = np.exp(SCENE_SCALE * embeddings.astype(np.float32) @ vectors.T)
        totals = (votes / votes.sum(1, keepdims=True)).mean(0) @ membership
        return totals / totals.sum()

    return scores


def baselines(model, loader):
    bank = load_bank()
    count = len(bank.labels)
    names = ["".join(f" {c.lower()}" if c.isupper() else c for c in name) for name in bank.labels]
    prompts = embed_sentences([f"a photo of a{name}" for name in names], cache=loader.cache)
    label_of = {s: kind.label for kind in bank.kinds for s in kind.decisive + kind.typical}
    classes = np.array(
        [bank.labels.index(label_of[s]) if s in label_of else -1 for s in bank.sentences]
    )
    rng = np.random.default_rng(0)
    few = np.concatenate(
        [
            rng.choice(np.flatnonzero(classes == label), 32 if label < 0 else 12, replace=False)
            for label in range(-1, count)
        ]
    )
    vectors = model.weights["scene_keys"]
    return {
        "One prompt a class, photos vote": voting(prompts, range(count), count),
        "12 captions a class and 32 neutral, photos vote": voting(
            vectors[few], classes[few], count
        ),
        "The whole caption bank, photos vote": voting(vectors, classes, count),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    with AlbumLoader(Options(model=parser.parse_args().model), Console()) as loader:
        model = loader.model()
        albums = development_albums(loader)
        methods = baselines(model, loader) | {"PETA": lambda photos: event_scores(model, photos)}
    labels = model.config.labels
    truth = np.array([[label in own for label in labels] for _, own in albums.values()])
    present = truth.any(0)
    print(f"{'Method':50} Top-1  mAP")
    for name, method in methods.items():
        scores = np.array([method(embeddings) for embeddings, _ in albums.values()])
        right = truth[np.arange(len(truth)), scores.argmax(1)]
        mean_precision = 100 * average_precision_score(truth[:, present], scores[:, present])
        print(f"{name:50} {right.sum():2}/{len(right)}  {mean_precision:.1f}")
    for album, row, is_right in zip(albums, scores, right, strict=True):
        if not is_right or row.max() < model.config.threshold:
            verdict = "unsure" if row.max() < model.config.threshold else "wrong"
            print(f"{verdict}: {album}, best {labels[row.argmax()]} {row.max():.2f}")


if __name__ == "__main__":
    main()
