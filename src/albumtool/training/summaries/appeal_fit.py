"""Fitting the appeal probe to the votes that photos got."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats, standardised
from albumtool.signals.appeal import AppealModel, centred, face_measures, load_appeal, whitened
from albumtool.signals.faces import Faces

# The prior, in standard deviations of the votes: what the prompts are expected to explain, and
# how far votes may move the probe by reweighting traits, or in any direction.
_PROMPT_EFFECT, _TRAIT_FREEDOM, _PROBE_FREEDOM = 0.3, 0.2, 0.4
_RIDGE, _FACE_SCALE = 10, 0.3


@dataclass(frozen=True, eq=False)
class RatedAlbum:
    """Keep one across folds: it remembers its whitened embeddings."""

    embeddings: Floats
    votes: NDArray[Any]  # for each photo, picks less rejects
    middle: Floats | None = None
    faces: Faces | None = None

    @cached_property
    def whitened(self) -> Floats:
        """With mean 0 and a mean squared length of 1."""
        rows = whitened(self.embeddings)
        return rows / max(float(np.linalg.norm(rows)) / len(rows) ** 0.5, 1e-9)

    @cached_property
    def seen(self) -> Floats:
        """What the second probe reads."""
        assert self.middle is not None
        faces = face_measures(self.faces or Faces.none(len(self.votes)))
        parts = whitened(self.embeddings), whitened(self.middle), _FACE_SCALE * centred(faces)
        return np.hstack(parts, dtype=np.float32)


def fit_appeal(albums: Sequence[RatedAlbum], traits: Floats | None = None) -> AppealModel:
    """Ridge regression toward the prompts. Of the shipped model it uses only the prompt vectors."""
    traits = load_appeal().traits if traits is None else traits
    prompts = traits.sum(axis=0)
    albums = [album for album in albums if np.ptp(album.votes) and album.whitened.any()]
    if not albums:
        return AppealModel(traits, prompts / np.linalg.norm(prompts))
    rows = np.concatenate([album.whitened for album in albums]).astype(np.float32)
    votes = np.concatenate([standardised(_ranks(album.votes)) for album in albums])
    prior = _PROMPT_EFFECT * prompts / (rows @ prompts).std()
    basis = _TRAIT_FREEDOM * traits / np.sqrt((rows @ traits.T).var(axis=0).sum())
    features = np.hstack([rows @ basis.T, _PROBE_FREEDOM * rows])
    gram = features.T @ features + np.eye(features.shape[1])
    moves = np.linalg.solve(gram, features.T @ (votes - rows @ prior))
    probe = prior + moves[: len(traits)] @ basis + _PROBE_FREEDOM * moves[len(traits) :]
    return AppealModel(traits, (probe / np.linalg.norm(probe)).astype(np.float32), _second(albums))


def _second(albums: Sequence[RatedAlbum]) -> Floats | None:
    if not (albums := [album for album in albums if album.middle is not None]):
        return None
    rows = np.concatenate([album.seen for album in albums])
    votes = np.concatenate([standardised(_ranks(album.votes)) for album in albums])
    weights = np.linalg.solve(rows.T @ rows + _RIDGE * np.eye(rows.shape[1]), votes @ rows)
    weights[2 * albums[0].embeddings.shape[1] :] *= _FACE_SCALE
    return weights.astype(np.float32)


def _ranks(votes: NDArray[Any]) -> Floats:
    _, level, counts = np.unique(votes, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[level]
