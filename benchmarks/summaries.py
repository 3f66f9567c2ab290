"""Summaries of the development albums, leave-one-album-out, beside the paper's figures.

    ALBUMTOOL_SHARED=FOLDER python benchmarks/summaries.py [--loss NAME]... [--words]

The appeal probe and the mixture are both refitted in each fold. --words is the paper's setting:
only the six photo albums, with visual words in the bank and in the loss.
"""

import argparse
import os
from pathlib import Path

from albumtool.cli.console import Console
from albumtool.training.evaluate_summaries import evaluate_summaries
from albumtool.training.summaries.summary_losses import LOSSES

# Table 1 of Tschiatschek et al. (2014), on their own 14 albums.
PAPER = {
    "learned, v-rouge loss": 1.13,
    "learned, complement loss": 0.89,
    "learned, surrogate loss": 0.20,
    "facility location": 0.75,
    "facility location with penalty": 0.69,
    "MMR": 0.21,
    "graph cut with penalty": -0.27,
    "k-medoids": 0.71,
    "greedy upper bound": 2.17,
}


def report(losses, words, progress):
    shared = Path(os.environ["ALBUMTOOL_SHARED"])
    result = evaluate_summaries(
        [shared / "albums/picks.csv", *([] if words else [shared / "embeddings/picks.csv"])],
        losses=losses,
        words=words,
        refit_appeal=True,
        rejects=shared / "albums/rejects.csv",
        progress=progress,
    )
    print("| Method | V-ROUGE | In the paper | Agreement | Rejects picked |\n|---|---|---|---|---|")
    for one in result.methods:
        paper = f"{PAPER[one.method]:.2f}" if one.method in PAPER else ""
        print(
            f"| {one.method} | {one.v_rouge:.2f} | {paper} | {one.agreement:.2f} | {one.rejected} |"
        )
    print(f"\nRanking: {result.ranking:.3f} by attention, {result.appeal_ranking:.3f} by appeal")
    return result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--loss", action="append", choices=LOSSES)
    parser.add_argument("--words", action="store_true")
    arguments = parser.parse_args()
    report(arguments.loss or list(LOSSES), arguments.words, Console())
