"""Appeal, leave-one-owner-out, on the development albums; and junk, planted and falsely seen.

ALBUMTOOL_SHARED=FOLDER python benchmarks/appeal.py [--exact] [--junk]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from rated import labelled_albums, picked_albums, probe_without, shared

from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import Options
from albumtool.progress import SILENT
from albumtool.signals.junk import find_junk
from albumtool.training.summaries.appeal_fit import fit_appeal
from albumtool.training.summaries.summary_measures import agreement, spearman

K = 10


def held_out_appeal(albums):
    """Each album's appeal under a probe fitted to the rated albums of all other owners."""
    every = [*albums, *labelled_albums()]
    return [probe_without(every, {a.owner}).score(a.embeddings, a.quality) for a in albums]


def ranking(albums, scores):
    return np.array([spearman(s, album.ratings) for album, s in zip(albums, scores, strict=True)])


def top_agreement(albums, scores):
    tops = [np.argsort(-score, kind="stable")[:K].tolist() for score in scores]
    return agreement([(t, a.references, len(a.ratings)) for a, t in zip(albums, tops, strict=True)])


def report_appeal(albums):
    prompts = fit_appeal([])
    methods = {
        "Prompts": [album.embeddings @ prompts.probe for album in albums],
        "Prompts, album whitened": [prompts.score(album.embeddings) for album in albums],
        "Appeal, leave-one-owner-out": held_out_appeal(albums),
    }
    print(f"| {len(albums)} albums | Ranking | Standard error | Agreement of the top {K} |")
    print("|---|---|---|---|")
    for name, scores in methods.items():
        each = ranking(albums, scores)
        error = each.std(ddof=1) / len(each) ** 0.5
        print(f"| {name} | {each.mean():.2f} | {error:.2f} | {top_agreement(albums, scores):.2f} |")


def report_junk(albums, exact):
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.planted import plant

    with_photos = [voted for voted in albums if voted.album]
    reasons = {voted.name: voted.album.junk for voted in with_photos}
    for file in sorted(shared().glob("embeddings/*.npz")):
        embeddings = np.load(file)["embeddings"]
        reasons[file.stem] = find_junk(embeddings, None, np.zeros(len(embeddings), bool))
    flagged = [f"{name}[{at}]: {r[at]}" for name, r in reasons.items() for at in r.nonzero()[0]]
    print(f"\nFlagged, of {sum(map(len, reasons.values()))} photos as they came: {flagged}")

    outcomes = Counter()
    with (
        AlbumLoader(Options(exact=exact), SILENT) as loader,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for seed, voted in enumerate(with_photos):
            sources = [photo.path for photo in voted.album.photos]
            junk, _ = plant(sources, Path(scratch, str(seed)), seed, bursts=0)
            album = loader.load(find_files(junk))
            outcomes.update(zip((junk[p.path] for p in album.photos), album.junk, strict=True))
    for (planted, seen), count in sorted(outcomes.items()):
        print(f"Planted {planted}, seen as {seen or 'sound'}: {count}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exact", action="store_true", help="embed in fp32")
    parser.add_argument("--junk", action="store_true", help="also plant and look for junk")
    arguments = parser.parse_args()
    albums = picked_albums(arguments.exact)
    report_appeal(albums)
    if arguments.junk:
        report_junk(albums, arguments.exact)


if __name__ == "__main__":
    main()
