"""How likely someone is to show a photo, against the others of its album.

People show the best shot of each scene, not ten shots of the best scene. So an album's embeddings
are first partly whitened, which mutes the few directions that say which scene a photo shows. A
linear probe reads what is left. It starts from prompt pairs, and votes move it a little.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from albumtool.indexing.quality import Quality
from albumtool.signals.vector_file import read_vectors, write_vectors
from albumtool.storage import shipped

APPEAL_FILE = "appeal.safetensors"

Floats = NDArray[np.floating[Any]]

# A direction that holds this share of the album's variance is halved. Being a share, it means
# the same for 30 photos and 30,000.
_HALVED_SHARE = 0.04
# The prior, in standard deviations of the votes: what the prompts are expected to explain, and
# how far votes may move the probe by reweighting traits, or in any direction.
_PROMPT_EFFECT, _TRAIT_FREEDOM, _PROBE_FREEDOM = 0.3, 0.2, 0.4
# (column, fine from, worst at, standard deviations lost at worst). Set, not learned: albums with
# votes were already culled by their owners, and hold next to no technical failures.
_FAULTS = (
    (Quality.SHARPNESS, 0.55, 0.25, 3.0),
    (Quality.HIGHLIGHT, 0.85, 0.1, 3.0),  # a dark concert still has its bright lights
    (Quality.BLOWN, 0.3, 0.8, 1.5),
    (Quality.CONTRAST, 0.08, 0.02, 1.0),
)
_SCATTER_ROWS = 5000  # evenly spaced; enough to find the few directions that are muted
_BLOCK = 4096  # rows widened to float32 at a time


@dataclass(frozen=True, eq=False)
class AppealModel:
    traits: Floats  # (traits, d): liked sentences less their opposites
    probe: Floats  # (d,)

    def score(self, embeddings: Floats, quality: Floats | None = None) -> NDArray[np.float32]:
        """Each photo's appeal, with mean 0 and deviation 1 in this album (all 0 if all alike)."""
        if len(embeddings) < 2:
            return np.zeros(len(embeddings), np.float32)
        direction = _whiten(self.probe, embeddings).astype(np.float32)
        # einsum, unlike BLAS, gives equal rows equal scores wherever they stand.
        blocks = [
            np.einsum("ij,j->i", embeddings[start : start + _BLOCK].astype(np.float32), direction)
            for start in range(0, len(embeddings), _BLOCK)
        ]
        appeal = _standardised(np.concatenate(blocks))
        if quality is not None:
            appeal = _standardised(appeal - technical_faults(quality))
        return appeal.astype(np.float32)

    def save(self, path: Path) -> None:
        write_vectors(path, {"traits": self.traits, "probe": self.probe})


@dataclass(frozen=True, eq=False)
class RatedAlbum:
    """Keep one across folds: it remembers its whitened embeddings."""

    embeddings: Floats
    votes: NDArray[Any]  # for each photo, picks less rejects

    @cached_property
    def whitened(self) -> Floats:
        """With mean 0 and a mean squared length of 1."""
        rows = _whiten(_centred(self.embeddings).T, self.embeddings).T
        return rows / max(float(np.linalg.norm(rows)) / len(rows) ** 0.5, 1e-9)


@cache
def load_appeal(path: Path | None = None) -> AppealModel:
    return AppealModel(**read_vectors(path or shipped(APPEAL_FILE), ("traits", "probe")))


def fit_appeal(albums: Sequence[RatedAlbum], traits: Floats | None = None) -> AppealModel:
    """Ridge regression toward the prompts. Of the shipped model it uses only the prompt vectors."""
    traits = load_appeal().traits if traits is None else traits
    prompts = traits.sum(axis=0)
    albums = [album for album in albums if np.ptp(album.votes) and album.whitened.any()]
    if not albums:
        return AppealModel(traits, prompts / np.linalg.norm(prompts))
    rows = np.concatenate([album.whitened for album in albums]).astype(np.float32)
    votes = np.concatenate([_standardised(_ranks(album.votes)) for album in albums])
    prior = _PROMPT_EFFECT * prompts / (rows @ prompts).std()
    basis = _TRAIT_FREEDOM * traits / np.sqrt((rows @ traits.T).var(axis=0).sum())
    features = np.hstack([rows @ basis.T, _PROBE_FREEDOM * rows])
    gram = features.T @ features + np.eye(features.shape[1])
    moves = np.linalg.solve(gram, features.T @ (votes - rows @ prior))
    probe = prior + moves[: len(traits)] @ basis + _PROBE_FREEDOM * moves[len(traits) :]
    return AppealModel(traits, (probe / np.linalg.norm(probe)).astype(np.float32))


def technical_faults(quality: Floats) -> Floats:
    """The appeal that blur and bad exposure cost each photo; 0 for a sound one."""
    costs = [
        cost * ((quality[:, column] - fine) / (worst - fine)).clip(0, 1)
        for column, fine, worst, cost in _FAULTS
    ]
    return np.nansum(costs, axis=0)


def _whiten(vectors: Floats, embeddings: Floats) -> Floats:
    """(I + scatter / (share * its trace))^-1 @ vectors, by whichever system is smaller."""
    rows = _centred(embeddings[:: math.ceil(len(embeddings) / _SCATTER_ROWS)])
    ridge = _HALVED_SHARE * np.vdot(rows, rows) + 1e-12
    count, width = rows.shape
    if count < width:
        gram = rows @ rows.T + ridge * np.eye(count)
        return vectors - rows.T @ np.linalg.solve(gram, rows @ vectors)
    return np.linalg.solve(rows.T @ rows / ridge + np.eye(width), vectors)


def _centred(embeddings: Floats) -> Floats:
    return embeddings - embeddings.mean(axis=0, dtype=np.float64)


def _ranks(votes: NDArray[Any]) -> Floats:
    _, level, counts = np.unique(votes, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[level]


def _standardised(values: Floats) -> Floats:
    centred = values - values.mean(dtype=np.float64)
    return centred / max(float(centred.std()), 1e-6)
