"""People in the development albums, and grouping's time and memory on made-up faces.

    ALBUMTOOL_SHARED=FOLDER python benchmarks/faces.py [people] [scale]

face-labels.json has the middles of ten people's faces. It is model-labelled, from contact sheets.
"""

import json
import os
import resource
import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np
from libraries import faces_of_photos

from albumtool.album.options import DEFAULTS
from albumtool.api.people import open_people
from albumtool.indexing.face_rows import PIXELS
from albumtool.persons.grouping import group_faces
from albumtool.persons.tags import face_at
from albumtool.progress import SILENT
from albumtool.signals.faces import Faces


def people():
    labels = json.loads(Path(__file__).with_name("face-labels.json").read_text())
    counts = np.zeros(6)
    for folder, persons in labels.items():
        found = open_people(
            Path(os.environ["ALBUMTOOL_SHARED"], "albums", folder), DEFAULTS, SILENT
        )
        faces, rows = found.roster.faces, {p.path.name: r for r, p in enumerate(found.album.photos)}
        truth, groups = np.full(len(faces), -1), faces.persons
        for number, spots in enumerate(persons):
            for name, x, y in spots:
                if (face := face_at(faces.rows[faces.within(rows[name])], x, y)) is not None:
                    truth[faces.starts[rows[name]] + face] = number
        large = faces.column(PIXELS) >= 32
        pairs = np.triu(large & large[:, None] & (np.maximum(truth, truth[:, None]) >= 0), 1)
        joined = pairs & (groups == groups[:, None]) & (groups >= 0)
        same = pairs & (truth == truth[:, None])
        counts[:3] += (joined & same).sum(), joined.sum(), same.sum()
        for number, spots in enumerate(persons):
            named = groups == np.bincount(groups[(truth == number) & (groups >= 0)]).argmax()
            counts[3:] += (named & (truth == number)).sum(), named.sum(), len(spots)
    right, joined, same, hits, given, wanted = counts
    print(f"Pairs: precision {right / joined:.3f}, recall {right / same:.3f}")
    print(
        f"With one group named: {hits / wanted:.0%} found, {given - hits:.0f} of {given:.0f} wrong"
    )


def scale():
    random, times = np.random.default_rng(0), []
    for photos in (20_000, 200_000):
        faces = Faces.of([*islice(faces_of_photos(random), photos)])
        scenes = (random.standard_normal((1000, 768)) / 768**0.5).astype(np.float16)
        looks = scenes[np.arange(photos) // 8 % 1000]
        seconds = np.cumsum(random.exponential(20, photos) + 5e5 * (random.random(photos) < 0.01))
        started = time.perf_counter()
        group_faces(faces, looks, seconds, np.ones(photos, bool))
        times.append(time.perf_counter() - started)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(
            f"{len(faces):,} faces: {times[-1]:.1f} s, {times[-1] / times[0]:.1f}x, {peak:.2f} GB"
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("people", "scale"):
        {"people": people, "scale": scale}[part]()
