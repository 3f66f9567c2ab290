"""Appeal, leave-one-album-out, on the development albums; and junk, planted and falsely seen.

ALBUMTOOL_SHARED=FOLDER python benchmarks/appeal.py [--exact] [--junk]
"""

import argparse
import os
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from albumtool.api.album import Album
from albumtool.api.loader import AlbumLoader
from albumtool.api.options import Options
from albumtool.progress import SILENT
from albumtool.signals.junk import find_junk
from albumtool.training.datasets.picks import read_picks
from albumtool.training.datasets.spreadsheet import read_rows
from albumtool.training.summaries.appeal_fit import RatedAlbum, fit_appeal
from albumtool.training.summaries.summary_measures import agreement, spearman

K = 10


@dataclass(frozen=True, eq=False)
class VotedAlbum:
    name: str
    embeddings: np.ndarray
    references: list[list[int]]
    rejects: np.ndarray
    album: Album | None = None  # only where there are photos

    @property
    def quality(self):
        return self.album.quality if self.album else None

    @property
    def votes(self):
        picks = np.bincount(np.concatenate(self.references), minlength=len(self.embeddings))
        return picks - self.rejects


def load_voted_albums(shared: Path, exact: bool = False) -> list[VotedAlbum]:
    """The development albums that have picks: those with photos, then those with embeddings."""
    rows = read_rows(shared / "albums/rejects.csv", {"album": (), "photo": (), "votes": ()})
    against = {(row.cells["album"], row.cells["photo"]): int(row.cells["votes"]) for row in rows}
    voted = []
    with AlbumLoader(Options(exact=exact), SILENT) as loader:
        for picked in read_picks(shared / "albums/picks.csv"):
            album = loader.load(loader.find(picked.folder))
            _, references = picked.match(album.photos)
            rejects = np.array([against.get((picked.name, p.path.name), 0) for p in album.photos])
            voted.append(VotedAlbum(picked.name, album.embeddings, references, rejects, album))
    picks = defaultdict(lambda: defaultdict(list))
    for row in read_rows(shared / "embeddings/picks.csv", {"album": (), "picker": (), "photo": ()}):
        picks[row.cells["album"]][row.cells["picker"]].append(int(row.cells["photo"]))
    for name, references in picks.items():
        embeddings = np.load(shared / f"embeddings/{name}.npz")["embeddings"]
        voted.append(
            VotedAlbum(name, embeddings, [*references.values()], np.zeros(len(embeddings)))
        )
    return voted


def held_out_appeal(albums: list[VotedAlbum]) -> list[np.ndarray]:
    """Each album's appeal under a probe fitted to the other albums."""
    rated = [RatedAlbum(album.embeddings, album.votes) for album in albums]
    return [
        fit_appeal(rated[:at] + rated[at + 1 :]).score(album.embeddings, album.quality)
        for at, album in enumerate(albums)
    ]


def ranking(albums, scores):
    return np.array([spearman(s, album.votes) for album, s in zip(albums, scores, strict=True)])


def top_agreement(albums, scores):
    tops = [np.argsort(-score, kind="stable")[:K].tolist() for score in scores]
    return agreement([(t, a.references, len(a.votes)) for a, t in zip(albums, tops, strict=True)])


def report_appeal(albums):
    prompts = fit_appeal([])
    methods = {
        "Prompts": [album.embeddings @ prompts.probe for album in albums],
        "Prompts, album whitened": [prompts.score(album.embeddings) for album in albums],
        "Appeal, leave-one-album-out": held_out_appeal(albums),
    }
    print(f"| {len(albums)} albums | Ranking | Standard error | Agreement of the top {K} |")
    print("|---|---|---|---|")
    for name, scores in methods.items():
        each = ranking(albums, scores)
        error = each.std(ddof=1) / len(each) ** 0.5
        print(f"| {name} | {each.mean():.2f} | {error:.2f} | {top_agreement(albums, scores):.2f} |")


def report_junk(shared, albums, exact):
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.planted import plant

    with_photos = [voted for voted in albums if voted.album]
    reasons = {voted.name: voted.album.junk for voted in with_photos}
    for file in sorted(shared.glob("embeddings/*.npz")):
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
            album = loader.load(loader.find(junk))
            outcomes.update(zip((junk[p.path] for p in album.photos), album.junk, strict=True))
    for (planted, seen), count in sorted(outcomes.items()):
        print(f"Planted {planted}, seen as {seen or 'sound'}: {count}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exact", action="store_true", help="embed in fp32")
    parser.add_argument("--junk", action="store_true", help="also plant and look for junk")
    arguments = parser.parse_args()
    shared = Path(os.environ["ALBUMTOOL_SHARED"])
    albums = load_voted_albums(shared, arguments.exact)
    report_appeal(albums)
    if arguments.junk:
        report_junk(shared, albums, arguments.exact)


if __name__ == "__main__":
    main()
