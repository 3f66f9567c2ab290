"""Albums with reference summaries, to learn from and to be measured on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from albumtool.arrays import Floats, Indices
from albumtool.signals.album_signals import Signals
from albumtool.signals.geometry import evenly_spaced
from albumtool.summary.ground_set import scene_words


@dataclass(frozen=True, eq=False)
class ReferencedAlbum:
    name: str
    signals: Signals
    references: tuple[tuple[int, ...], ...]  # at least one; each holds distinct rows

    @property
    def k(self) -> int:
        return round(float(np.mean([len(reference) for reference in self.references])))

    @cached_property
    def words(self) -> Floats:
        """V-ROUGE's vocabulary: every kind in the signals, or else words made from embeddings."""
        if self.signals.words:
            return np.hstack(list(self.signals.words.values()), dtype=np.float32)
        return scene_words(self.signals.embeddings)

    def referenced_and_sample(self, others: int) -> Indices:
        """The rows in any reference, and at most `others` more from all over the album."""
        referenced = np.unique(np.concatenate(self.references))
        rest = np.setdiff1d(np.arange(len(self.signals)), referenced)
        return np.union1d(referenced, rest[evenly_spaced(len(rest), others)])

    def subset(self, rows: Indices) -> "ReferencedAlbum":
        """These ascending rows as an album, with what is left of each reference."""
        left = (np.flatnonzero(np.isin(rows, reference)) for reference in self.references)
        references = tuple(tuple(reference.tolist()) for reference in left if len(reference))
        return replace(self, signals=self.signals.subset(rows), references=references)
