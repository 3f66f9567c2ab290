"""Samples of labelled albums, stacked for the network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from albumtool.events.sampling import uniform_samples
from albumtool.training.events.labelled_albums import LabelledAlbum, truth_of
from albumtool.training.events.learner import Learner


@dataclass(frozen=True)
class Samples:
    embeddings: Tensor  # (albums, photos, embedding width)
    fixed: Tensor  # (albums, photos, width), the part of the tokens that does not learn
    relevance: Tensor  # (albums, photos), the log of the attention that each deserves
    truth: Tensor  # (albums, labels)


class Sampler:
    """The albums stay in main memory, and only a batch goes to the device."""

    def __init__(
        self,
        examples: Sequence[LabelledAlbum],
        learner: Learner,
        relevance: Sequence[NDArray[np.float32]] | None = None,
    ) -> None:
        self.config = learner.network.config
        self.device = learner.mean.device
        self.truth = truth_of(examples, self.config.labels).astype(np.float32)
        embeddings = [example.embeddings for example in examples]
        self._columns = (
            embeddings,
            [learner.fixed_tokens(album) for album in embeddings],
            relevance or [np.zeros(len(album), np.float32) for album in embeddings],
        )

    def __len__(self) -> int:
        return len(self.truth)

    def draw(self, albums: NDArray[np.intp], rng: np.random.Generator) -> Samples:
        """A fresh sample of each of these albums."""
        rows = [self._rows(len(self._columns[0][album]), rng) for album in albums]
        parts = [
            np.stack([column[album][chosen] for album, chosen in zip(albums, rows, strict=True)])
            for column in self._columns
        ]
        return Samples(*(torch.from_numpy(p).to(self.device) for p in (*parts, self.truth[albums])))

    def _rows(self, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        size = self.config.sample_size
        if self.config.sampling == "uniform":
            return rng.choice(uniform_samples(count, size))
        return rng.permutation(np.resize(rng.choice(count, min(count, size), replace=False), size))
