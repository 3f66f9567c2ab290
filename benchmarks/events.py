"""Naming the event on the development albums: PETA beside three ways of letting photos vote.

Set ALBUMTOOL_SHARED to the folder of development albums. For each album, the model is centred and
calibrated on the albums of other owners.
"""

import argparse
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
from named import first_albums, fitted, new_albums, rounded_otherwise, without_seasons
from rated import FOLDS
from sklearn.metrics import average_precision_score

from albumtool.album.mixed_events import holds_several
from albumtool.events.model_file import load_model
from albumtool.events.naming import event_scores, name_album
from albumtool.events.peta import SCENE_SCALE
from albumtool.indexing.cache import Cache
from albumtool.indexing.sentences import embed_sentences
from albumtool.training.events.caption_bank import load_bank

CONFIDENT = 0.8
MIXES = 200


def voting(vectors, classes, count):
    """Each photo shares one vote among the sentences; class -1 is neutral."""
    membership = np.asarray(classes)[:, None] == np.arange(count)

    def scores(embeddings):
        votes = np.exp(SCENE_SCALE * embeddings.astype(np.float32) @ vectors.T)
        totals = (votes / votes.sum(1, keepdims=True)).mean(0) @ membership
        return totals / totals.sum()

    return scores


def baselines(model):
    bank = load_bank()
    count = len(bank.labels)
    names = ["".join(f" {c.lower()}" if c.isupper() else c for c in name) for name in bank.labels]
    with Cache() as cache:
        prompts = embed_sentences([f"a photo of a{name}" for name in names], cache=cache)
    label_of = {s: k.label for k in bank.kinds if k.label for s in k.decisive + k.typical}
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


def held_out_namings(model, new, first):
    model, namings = replace(model, config=without_seasons(model.config)), {}
    owners = sorted({album.owner for album in new + first})
    for left_out in (owners[fold::FOLDS] for fold in range(FOLDS)):
        others = ([a for a in albums if a.owner not in left_out] for albums in (new, first))
        unseen = fitted(model, *others) if model.config.calibration else model
        for album in (album for album in new + first if album.owner in left_out):
            namings[album] = name_album(unseen, album.embeddings, album.times())
    return namings


def report_labels(title, albums, labels, methods):
    truth = np.array([[label in album.labels for label in labels] for album in albums])
    present, labelled = truth.any(0), truth.any(1)
    print(f"\n| {title} | Top-1 of {labelled.sum()} | mAP | Right, wrong at {CONFIDENT} or more |")
    print("|---|---|---|---|")
    for name, method in methods.items():
        scores = np.array([method(album) for album in albums])
        right, sure = truth[np.arange(len(truth)), scores.argmax(1)], scores.max(1) >= CONFIDENT
        precision = 100 * average_precision_score(truth[:, present], scores[:, present])
        confident = f"{(sure & right).sum()}, {(sure & ~right).sum()}"
        print(f"| {name} | {right.sum()} | {precision:.1f} | {confident} |")


def report_several(model, albums):
    alone = [a.name for a in albums if holds_several(model, a.embeddings, a.times())]
    rng, found = np.random.default_rng(0), 0
    for _ in range(MIXES):
        by_label = {albums[at].labels[:1]: albums[at] for at in rng.permutation(len(albums))}
        embeddings, times = [], []
        for month, album in enumerate([*by_label.values()][:6]):
            embeddings += [*album.embeddings]
            dated = replace(album, seconds=np.nan_to_num(album.seconds))
            times += dated.times(datetime(2020, 2 * month + 1, 1))
        rows = rng.permutation(len(times))[:128]
        found += holds_several(model, np.array(embeddings)[rows], [times[row] for row in rows])
    print(f"\nSeveral events: {found} of {MIXES} folders of six albums; of single albums, {alone}")


def report_noise(model, albums):
    rng, moves = np.random.default_rng(1), []
    for album in albums:
        scores = [event_scores(model, rounded_otherwise(album.embeddings, rng)) for _ in range(2)]
        moves.append(np.abs(scores[0] - scores[1]).max())
    print(f"Noise of int8's size moves a score by {np.median(moves):.2f}, at most {max(moves):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    file = parser.parse_args().model
    model, new, first = load_model(file), new_albums(), first_albums()
    labels, namings = model.config.labels, held_out_namings(model, new, first)
    votes = {} if file else baselines(model)
    methods = {name: lambda a, vote=vote: vote(a.embeddings) for name, vote in votes.items()}
    methods["PETA"] = lambda album: namings[album].scores
    report_labels(f"{len(new)} albums", new, labels, methods)
    unused = [album for album in new if int(album.owner) % 2 == 0]
    report_labels(f"The {len(unused)} that chose no setting of the centre", unused, labels, methods)
    report_labels("29 albums", first, labels, methods)
    print()
    for album in new + first:
        naming = namings[album]
        best = f"{labels[naming.scores.argmax()]} {naming.scores.max():.2f}"
        own = (
            f"{album.name} ({album.occasion or 'no name'}; {' '.join(album.labels) or 'no label'})"
        )
        print(f"{own}: {naming.occasion} {naming.occasion_score:.2f}; {best}")
    report_several(model, new)
    report_noise(model, new)


if __name__ == "__main__":
    main()
