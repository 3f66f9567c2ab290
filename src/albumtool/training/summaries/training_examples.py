"""An example made ready for learning: every component built once, side by side."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from albumtool.arrays import Floats
from albumtool.signals.geometry import evenly_spaced
from albumtool.summary.components import BANK
from albumtool.summary.functions import Coverage, Total
from albumtool.summary.ground_set import GroundSet
from albumtool.summary.sketch import Sketch
from albumtool.training.summaries.referenced_albums import ReferencedAlbum

# Hundreds of components are held at once, so a large album is learned from a sample of it.
# Their scaling makes the weights carry over.
_LONGEST_REFERENCE = 30
_UNPICKED_CANDIDATES = 160
_LANDMARKS = 128


class TrainingExample:
    def __init__(self, example: ReferencedAlbum, names: Sequence[str]) -> None:
        example = _shortened(example)
        rows = example.referenced_and_sample(_UNPICKED_CANDIDATES)
        landmarks = evenly_spaced(len(example.signals), _LANDMARKS)
        cells = example.signals.embeddings[landmarks].astype(np.float32)
        small = Sketch(rows, landmarks, cells, np.ones_like(landmarks))
        ground = GroundSet(example.signals, example.k, small)
        functions = [BANK[name].scaled(ground) for name in names]

        self.names = tuple(names)
        self.k = ground.k
        self.words = example.words[rows]
        self.references = [np.searchsorted(rows, one).tolist() for one in example.references]
        self.present = np.array([function.weights.any() for function in functions])
        # One wide matrix for each way of pooling, with the component that owns each column.
        self._stacks = []
        for pooling in sorted({function.pooling for function in functions}):
            owners = [i for i, function in enumerate(functions) if function.pooling == pooling]
            amounts = np.hstack([functions[i].amounts for i in owners])
            weights = np.concatenate([functions[i].weights for i in owners])
            columns = np.repeat(owners, [len(functions[i].weights) for i in owners])
            self._stacks.append((Coverage(amounts, weights, pooling), columns))
        self.reference_values = np.mean([self.values(one) for one in self.references], axis=0)

    def values(self, summary: Sequence[int]) -> Floats:
        """Each component's value."""
        return np.sum(
            [
                np.bincount(owners, stack.column_values(summary), len(self.names))
                for stack, owners in self._stacks
            ],
            axis=0,
        )

    def mixed(self, weights: Floats) -> Total:
        """The mixture, without the columns that carry no weight."""
        terms = []
        for stack, owners in self._stacks:
            column_weights = (stack.weights * weights[owners]).astype(np.float32)
            if (used := column_weights > 0).any():
                amounts = stack.amounts.compress(used, axis=1)
                terms.append(replace(stack, amounts=amounts, weights=column_weights[used]))
        return Total(terms)


def _shortened(example: ReferencedAlbum) -> ReferencedAlbum:
    """The same share of the picked photos and of the rest, so that references are short."""
    share = _LONGEST_REFERENCE / example.k
    if share >= 1:
        return example
    picked = example.referenced_and_sample(0)
    rest = np.setdiff1d(np.arange(len(example.signals)), picked)
    parts = [part[evenly_spaced(len(part), round(share * len(part)))] for part in (picked, rest)]
    return example.subset(np.union1d(*parts))
