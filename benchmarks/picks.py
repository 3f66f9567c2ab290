"""Ranking and picks on the rated albums, with appeal and the mixture fitted on other owners.

    ALBUMTOOL_SHARED=FOLDER python benchmarks/picks.py

Each fit leaves out an eighth of the owners. The owners with odd numbers chose all settings.
"""

import numpy as np
from rated import FOLDS, held_out_signals, labelled_albums, mixture_from, picked_albums

from albumtool.summary.select import select
from albumtool.training.summaries.summary_measures import agreement, spearman

K = 10


def held_out_picks(albums, signals):
    owners, picks = sorted({album.owner for album in albums}), {}
    for fold in range(FOLDS):
        left_out = owners[fold::FOLDS]
        mixture = mixture_from([album for album in albums if album.owner not in left_out])
        for album in (album for album in albums if album.owner in left_out):
            choices = select(signals[album], mixture, K, album.preferences)
            picks[album] = [choice.index for choice in choices]
    return picks


def report_rated(title, albums, methods, signals):
    print(f"\n| {title} | Shared with the reference | Mean rating | Duds | From the last tenth |")
    print("|---|---|---|---|---|")
    for name, picks in methods.items():
        shared = np.mean([len({*picks[a]} & {*a.references[0]}) for a in albums])
        ratings = np.concatenate([album.ratings[picks[album]] for album in albums])
        places = [
            signals[a].attention.argsort().argsort()[picks[a]] / len(a.ratings) for a in albums
        ]
        duds, last = (ratings == 0).sum(), (np.concatenate(places) < 0.1).sum()
        print(f"| {name} | {shared:.2f} | {ratings.mean():.2f} | {duds} | {last} |")


def main():
    rated, picked = labelled_albums(), picked_albums()
    every = rated + picked
    signals = dict(zip(every, held_out_signals(every), strict=True))
    unused = [album for album in rated if int(album.owner) % 2 == 0]
    for albums in (rated, unused, picked):
        for name in ("attention", "appeal"):
            each = [spearman(getattr(signals[album], name), album.ratings) for album in albums]
            print(f"Ranking of {len(albums)} albums by {name}: {np.mean(each):.3f}")
    methods = {
        "The ten of highest appeal": {
            a: np.argsort(-signals[a].appeal)[:K].tolist() for a in every
        },
        "The mixture": held_out_picks(every, signals),
    }
    report_rated(f"{len(rated)} albums", rated, methods, signals)
    report_rated(f"The {len(unused)} that chose no setting", unused, methods, signals)
    for name, picks in methods.items():
        summaries = [(picks[album], album.references, len(album.ratings)) for album in picked]
        print(f"{name}: agreement {agreement(summaries):.3f} on the 20 albums")


if __name__ == "__main__":
    main()
