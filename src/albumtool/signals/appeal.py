"""How likely someone is to show a photo, against the others of its album.

People show the best shot of each scene, not ten shots of the best scene. So an album's embeddings
are first partly whitened, which weakens the few directions that say which scene a photo shows. A
linear probe reads what is left. It starts from prompt pairs, and votes move it a little. A
second probe, fitted to votes alone, also reads the backbone's middle layer and the faces.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats, standardised
from albumtool.backbone.vector_file import read_vectors, write_vectors
from albumtool.indexing.face_rows import SCORE
from albumtool.indexing.quality import Quality
from albumtool.signals.faces import Faces
from albumtool.signals.matching import products
from albumtool.system.storage import shipped

APPEAL_FILE = "appeal.safetensors"

# A direction that holds this share of the album's variance is halved. Being a share, it means
# the same for 30 photos and 30,000.
_HALVED_SHARE = 0.5
# (column, fine from, worst at, standard deviations lost at worst). Set, not learned: albums with
# votes were already culled by their owners, and hold next to no technical failures.
_FAULTS = (
    (Quality.SHARPNESS, 0.55, 0.25, 3.0),
    (Quality.HIGHLIGHT, 0.85, 0.1, 3.0),  # a dark concert still has its bright lights
    (Quality.BLOWN, 0.3, 0.8, 1.5),
    (Quality.CONTRAST, 0.08, 0.02, 1.0),
)
_SCORED_TRAITS = {"highlight": 5, "together": 9}  # their places in appeal-prompts.toml
_SEEN_SIZE = 0.035  # of the picture: whether a smaller face is found depends on the resolution
_SCATTER_ROWS = 5000  # evenly spaced; enough to find the few directions that are weakened


@dataclass(frozen=True, eq=False)
class AppealModel:
    traits: Floats  # (traits, d): liked sentences less their opposites
    probe: Floats  # (d,)
    second: Floats | None = None  # (2 d + face measures,), for the embedding, `middle` and faces

    def score(
        self,
        embeddings: Floats,
        quality: Floats | None = None,
        middle: Floats | None = None,
        faces: Faces | None = None,
    ) -> NDArray[np.float32]:
        """Each photo's appeal, with mean 0 and deviation 1 in this album (all 0 if all alike)."""
        if len(embeddings) < 2:
            return np.zeros(len(embeddings), np.float32)
        if middle is None or self.second is None:
            appeal = standardised(_read(self.probe[None], embeddings)[0])
        else:
            of_scene, of_middle, of_faces = np.split(
                self.second, np.array([1, 2]) * len(self.probe)
            )
            first, second = _read(np.stack([self.probe, of_scene]), embeddings)
            second = second + _read(of_middle[None], middle)[0]
            second = second if faces is None else second + face_measures(faces) @ of_faces
            appeal = standardised(standardised(first) + standardised(second))
        if quality is not None:
            appeal = standardised(appeal - technical_faults(quality))
        return appeal.astype(np.float32)

    def trait_scores(self, embeddings: Floats) -> dict[str, Floats]:
        """How far each photo shows a key moment, and people together: two of the traits alone."""
        traits = self.traits[[*_SCORED_TRAITS.values()]]
        return dict(zip(_SCORED_TRAITS, products(traits, embeddings), strict=True))

    def save(self, path: Path) -> None:
        write_vectors(path, {name: each for name, each in vars(self).items() if each is not None})


@cache
def load_appeal(path: Path | None = None) -> AppealModel:
    return AppealModel(**read_vectors(path or shipped(APPEAL_FILE), ("traits", "probe", "second")))


def technical_faults(quality: Floats) -> Floats:
    """The appeal that blur and bad exposure cost each photo; 0 for a sound one."""
    costs = [
        cost * ((quality[:, column] - fine) / (worst - fine)).clip(0, 1)
        for column, fine, worst, cost in _FAULTS
    ]
    return np.nansum(costs, axis=0)


def face_measures(faces: Faces) -> Floats:
    """(photos, 9): how many faces, and how large, turned, clear, central and whole they are."""
    left, top, width, height = map(faces.column, range(4))
    size, score = np.sqrt(width * height).clip(1e-6), faces.column(SCORE)
    is_seen = (size >= _SEEN_SIZE) & (score > 0)
    is_main = faces.is_main & is_seen
    main = faces.per_photo(is_main)
    is_cut = (left < 0.005) | (left + width > 0.995) | (top < 0.005)
    means = (
        np.log(size / 0.08),
        faces.turned,
        10 * (score - 0.88),
        3 * np.abs(left + width / 2 - 0.5),
        is_cut,
    )
    counts = main, faces.per_photo(is_seen) - main, faces.per_photo(is_main & (faces.turned < 0.25))
    return np.column_stack(
        [
            main > 0,
            *map(np.log1p, counts),
            *(faces.per_photo(is_main * m) / main.clip(1) for m in means),
        ]
    )


def _read(probes: Floats, rows: Floats) -> Floats:
    """(probes, photos), on the rows as `whitened` gives them, but for their mean."""
    if len(rows) <= _SCATTER_ROWS:
        rows = rows.astype(np.float32, copy=False)  # once, as it takes longer than a product
    sample = centred(rows[:: math.ceil(len(rows) / _SCATTER_ROWS)].astype(np.float32, copy=False))
    return products(whiten(probes.T, sample).T, rows) / _spread(sample)


def whitened(rows: Floats) -> Floats:
    """With mean 0, in units of the rows' own spread."""
    sample = centred(rows)
    return whiten(sample.T, sample).T / _spread(sample)


def whiten(vectors: Floats, rows: Floats) -> Floats:
    """(I + scatter / (share * its trace))^-1 @ vectors, by whichever system is smaller.

    The `rows` have mean 0.
    """
    count, width = rows.shape
    system = rows @ rows.T if count < width else rows.T @ rows
    level = _HALVED_SHARE * float(system.trace()) + 1e-12
    system[np.diag_indices(len(system))] += level
    if count < width:
        return vectors - rows.T @ np.linalg.solve(system, rows @ vectors)
    return level * np.linalg.solve(system, vectors)


def _spread(rows: Floats) -> float:
    return math.sqrt(np.vdot(rows, rows) / len(rows) + 1e-12)


def centred(embeddings: Floats) -> Floats:
    return embeddings - embeddings.mean(axis=0, dtype=np.float32)
