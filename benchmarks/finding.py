"""`find`, `duplicates` and `junk` on the six photo albums, and a summary of twenty rated ones.

ALBUMTOOL_SHARED=FOLDER python benchmarks/finding.py [find] [duplicates] [frames] [junk] [spread]
"""

import sys
import tempfile
import tomllib
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PIL import Image
from rated import labelled_albums, shared
from workloads import ALBUMTOOL, measure

import albumtool
from albumtool.album.album import Album
from albumtool.album.loader import AlbumLoader
from albumtool.album.picking import Request
from albumtool.album.summary_of import summary_of
from albumtool.photos.catalog import content_order
from albumtool.photos.metadata.dates import EPOCH
from albumtool.photos.photo import Catalog, Photo
from albumtool.progress import SILENT
from albumtool.signals.faces import Faces
from albumtool.summary.mixture import load_mixture

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.planted import meme, menu
from support.resaves import other_frames, resave

RESAVES, OTHER_FRAMES, MEMES = 200, 10, 30


def photos():
    return sorted(shared().glob("albums/*/*/*.jpg"), key=str)


def opened(path):
    return Image.open(path).convert("RGB")


def find():
    queries, paths = tomllib.loads(Path(__file__).with_name("queries.toml").read_text()), photos()

    def first(text):
        matches = albumtool.find(text, shared() / "albums").matches
        return paths.index(matches[0].path) if matches else None

    for half, each in queries.items():
        missed = {
            text: n for text, right in each["visible"].items() if (n := first(text)) not in right
        }
        found = [text for text in each["absent"] if first(text) is not None]
        print(f"{half}: of {len(each['visible'])} visible things, first match wrong: {missed}")
        print(f"{half}: of {len(each['absent'])} absent things, something is found for {found}")


def duplicates():
    """The limits were set on seed 0."""
    rng, paths, originals = np.random.default_rng(1), photos(), {}
    with tempfile.TemporaryDirectory() as folder:
        for number, at in enumerate(rng.permutation(len(paths))[: RESAVES + OTHER_FRAMES]):
            if number < RESAVES:
                suffix, data = resave(opened(paths[at]), rng)
                (copy := Path(folder, f"{number}{suffix}")).write_bytes(data)
                originals[copy] = paths[at]
            else:
                for name, frame in other_frames(opened(paths[at]), rng).items():
                    frame.save(Path(folder, f"{number}-{name}.jpg"), quality=90)
        others = len([*Path(folder).iterdir()]) - RESAVES
        groups = albumtool.duplicates([shared() / "albums", folder]).groups
    pairs = [(extra, group.keep) for group in groups for extra in group.extras]
    also = [(path, group.keep) for group in groups for path in group.also]
    right = sum(originals.get(extra) == keep for extra, keep in pairs)
    joined = [
        (a.name, b.name) for a, b in pairs + also if originals.get(a, a) != originals.get(b, b)
    ]
    print(f"{right} of {RESAVES} re-saves are extras of their original; {len(also)} stay too")
    print(f"Different photos joined, with {others} other frames and edits planted: {joined}")


def frames():
    """A first `duplicates` of nearly identical undated frames: a webcam's, with a bird passing."""
    for size in ((64, 48), (640, 480)):
        rng, seconds = np.random.default_rng(0), []
        scene = np.asarray(opened(photos()[0]).resize(size))
        for count in (200, 2000):
            with tempfile.TemporaryDirectory() as folder:
                for number in range(count):
                    frame = scene + rng.normal(0, 2, scene.shape)
                    x, y = (rng.integers(side) for side in size)
                    frame[y : y + size[0] // 64, x : x + size[0] // 64] = 0
                    Image.fromarray(frame.clip(0, 255).astype("B")).save(f"{folder}/{number}.jpg")
                seconds.append(measure(ALBUMTOOL, "duplicates", folder, "--no-cache", "--quiet")[0])
        few, many = seconds
        print(f"{size}: 200 in {few:.1f} s, 2,000 in {many:.1f} s: {many / few:.1f}x")


def junk():
    rng, paths = np.random.default_rng(0), photos()
    print(f"Junk among {len(paths)} photos: {albumtool.junk(shared() / 'albums').junk}")
    with tempfile.TemporaryDirectory() as folder:
        for at in rng.permutation(len(paths))[:MEMES]:
            meme(rng, opened(paths[at])).save(Path(folder, f"meme-{at}.jpg"))
        for number in range(3):
            menu(rng).save(Path(folder, f"menu-{number}.jpg"))
        found = Counter((each.path.name[:4], each.reason) for each in albumtool.junk(folder).junk)
    print(f"Of {MEMES} memes and 3 menus: {dict(found)}")


def library(albums, months_apart, in_folders):
    """Albums as one. With None months apart they are undated."""
    every = []
    for number, album in enumerate(albums):
        start = datetime(2020, 1, 1, 10) + timedelta(30.5 * (months_apart or 0) * number // 1)
        for row, second in enumerate(album.seconds):
            is_dated = months_apart is not None and not np.isnan(second)
            taken = start + timedelta(seconds=float(second)) if is_dated else None
            path = Path("/library", album.name if in_folders else "", f"{album.name}-{row}.jpg")
            moment = taken and (taken - EPOCH).total_seconds()
            every.append(Photo(path, f"{row * 7919 % 1009:04}{album.name}", 4, 3, taken, moment))
    order = content_order(every)
    ordered = tuple(every[row] for row in order)
    columns = {
        name: np.concatenate([getattr(album, name) for album in albums])[order]
        for name in ("embeddings", "quality", "middle")
    }
    faces = Faces.of(
        [rows for a in albums for rows in np.split(a.faces.rows, a.faces.starts[1:-1])]
    )
    return Album("library", Catalog(ordered), ordered, columns, Path("/library"), faces[order])


def spread():
    layouts = {
        "in folders, months apart": (2, True),
        "in folders, all from one date": (0, True),
        "in folders, undated": (None, True),
        "in one folder, months apart": (2, False),
    }
    rated, rng = labelled_albums(), np.random.default_rng(0)
    draws = [
        rated[:20],
        *([rated[at] for at in rng.permutation(len(rated))[:20]] for _ in range(4)),
    ]
    with AlbumLoader(albumtool.Options(), SILENT) as loader:
        for name, layout in layouts.items():
            results = []
            for albums in draws:
                whole = library(albums, *layout)
                summary = summary_of(whole, loader.model(), Request(40, load_mixture()), loader)
                counts = Counter(pick.photo.digest[4:] for pick in summary.picks)
                results.append((len(counts), max(counts.values())))
            print(f"20 albums {name}, k = 40 (albums shown, most picks of one): {results}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (find, duplicates, frames, junk, spread)}
    for part in sys.argv[1:] or parts:
        parts[part]()
