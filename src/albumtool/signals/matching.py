"""Which photos show what a sentence says, or what another photo shows."""

import numpy as np

from albumtool.arrays import Floats, Mask, widened

_LEAST_FOR_WORDS = 0.06  # set on the `tuning` half of benchmarks/queries.toml
_BEHIND_THE_BEST = 0.035
_LEAST_FOR_A_PHOTO = 0.8
_BLOCK = 4096


def cosines_to(vector: Floats, embeddings: Floats) -> Floats:
    # einsum, unlike BLAS, gives equal rows equal scores wherever they stand.
    blocks = (embeddings[at : at + _BLOCK] for at in range(0, len(embeddings), _BLOCK))
    wanted = vector.astype(np.float32)
    return np.concatenate([np.einsum("ij,j->i", widened(each), wanted) for each in blocks])


def matches_words(cosines: Floats) -> Mask:
    """What is far behind the best match has only its setting in common with it."""
    return cosines >= max(_LEAST_FOR_WORDS, float(cosines.max(initial=0)) - _BEHIND_THE_BEST)


def matches_a_photo(cosines: Floats) -> Mask:
    return cosines >= _LEAST_FOR_A_PHOTO
