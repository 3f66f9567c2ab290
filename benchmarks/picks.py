"""Ranking and picks on the rated albums, with appeal and the mixture fitted on other owners.

    ALBUMTOOL_SHARED=FOLDER python benchmarks/picks.py [--folds N]

Each fit leaves out one owner, which takes half an hour. With --folds, the mixture leaves out more.
"""

import argparse

import numpy as np
from rated import held_out_signals, labelled_albums, mixture_from, picked_albums

from albumtool.summary.select import select
from albumtool.training.summaries.summary_measures import agreement, spearman

K = 10


def held_out_picks(albums, signals, folds):
    owners, picks = sorted({album.owner for album in albums}), {}
    for fold in range(min(folds, len(owners))):
        left_out = owners[fold::folds]
        mixture = mixture_from([album for album in albums if album.owner not in left_out])
        for album in (album for album in albums if album.owner in left_out):
            choices = select(signals[album], mixture, K, album.preferences)
            picks[album] = [choice.index for choice in choices]
    return picks


def report_rated(title, albums, methods):
    print(f"\n| {title} | Shared with the reference | Mean rating | Duds |\n|---|---|---|---|")
    for name, picks in methods.items():
        shared = np.mean([len({*picks[a]} & {*a.references[0]}) for a in albums])
        ratings = np.concatenate([album.ratings[picks[album]] for album in albums])
        print(f"| {name} | {shared:.2f} | {ratings.mean():.2f} | {(ratings == 0).sum()} |")


def main(folds):
    rated, picked = labelled_albums(), picked_albums()
    every = rated + picked
    signals = dict(zip(every, held_out_signals(every), strict=True))
    for albums in (rated, picked):
        for name in ("attention", "appeal"):
            each = [spearman(getattr(signals[album], name), album.ratings) for album in albums]
            print(f"Ranking of {len(albums)} albums by {name}: {np.mean(each):.3f}")
    methods = {
        "The ten of highest appeal": {
            a: np.argsort(-signals[a].appeal)[:K].tolist() for a in every
        },
        "The mixture": held_out_picks(every, signals, folds),
    }
    report_rated("36 albums", rated, methods)
    unused = [album for album in rated if int(album.owner) % 2 == 0]
    report_rated(f"The {len(unused)} that chose no setting of the mixture", unused, methods)
    for name, picks in methods.items():
        summaries = [(picks[album], album.references, len(album.ratings)) for album in picked]
        print(f"{name}: agreement {agreement(summaries):.3f} on the 20 albums")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folds", type=int, default=1000)
    main(parser.parse_args().folds)
