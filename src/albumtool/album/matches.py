"""The photos of an album that match words, or another photo."""

import numpy as np

from albumtool.album.album import Album
from albumtool.arrays import Floats
from albumtool.results import Match
from albumtool.signals.matching import cosines_to, matches_a_photo, matches_words


def best_matches(
    album: Album, vector: Floats, top: int, nearest: bool = False, example: str | None = None
) -> tuple[Match, ...]:
    """`example` is the digest of the photo that `vector` is of, which is no match for itself."""
    rows = np.flatnonzero([not p.is_withheld and p.digest != example for p in album.photos])
    cosines = cosines_to(vector, album.embeddings)[rows]
    order = np.argsort(-cosines, kind="stable")
    if not nearest:
        order = order[(matches_a_photo if example else matches_words)(cosines)[order]]
    return tuple(Match(album.photos[rows[at]], float(cosines[at])) for at in order[:top])
