"""The photos of an album that match words, or another photo."""

from functools import cache
from pathlib import Path

import numpy as np

from albumtool.album.album import Album
from albumtool.arrays import Floats, Mask
from albumtool.indexing.cache import Cache
from albumtool.library.owners_folders import folder_below
from albumtool.library.places import Gazetteer
from albumtool.photos.columns import column
from albumtool.results import Match
from albumtool.signals.matching import cosines_to, matches_a_photo, matches_words
from albumtool.system.spelling import plain_words

_FILLERS = frozenset("a an and at from in my of on our photo photos the to with".split())  # noqa: SIM905


def best_matches(
    album: Album,
    vector: Floats,
    top: int,
    nearest: bool = False,
    example: str | None = None,
    is_named: Mask | None = None,
) -> tuple[tuple[Match, ...], int]:
    """The `top` best, those that are `is_named` first, and how many match in all.

    `example` is the digest of the photo that `vector` is of, which is no match for itself.
    """
    rows = np.flatnonzero(album.is_shown)
    rows = rows[rows != album.row_of.get(example, -1)] if example else rows
    cosines = cosines_to(vector, album.embeddings)[rows]
    by_words = np.zeros(len(rows), bool) if is_named is None else is_named[rows]
    is_match = by_words | (matches_a_photo if example else matches_words)(cosines)
    order = np.lexsort((-cosines, ~by_words))
    best = (order if nearest else order[is_match[order]])[:top]
    matches = (Match(album.photos[rows[at]], float(cosines[at]), bool(by_words[at])) for at in best)
    return tuple(matches), int(is_match.sum())


def named_by(text: str, album: Album, stored: Cache) -> Mask:
    """The photos that have all of the words in their folders' names, place, keywords or caption."""
    wanted = frozenset(plain_words(text)) - _FILLERS
    if not wanted:
        return np.zeros(len(album.photos), bool)
    found_in = cache(lambda words: wanted.intersection(plain_words(words)))
    tops = (album.top,)
    places = Gazetteer(stored).names_among(wanted, album.photos)
    titles = cache(lambda folder: " ".join(folder_below(tops, Path(folder, "any"))))

    @cache
    def has_all(folder: str, place: str, words: tuple[str, ...]) -> bool:
        return wanted == frozenset().union(*map(found_in, (titles(folder), place, *words)))

    folders, words = column(album.photos, "folder"), column(album.photos, "words")
    return np.array([*map(has_all, folders, places, words)], bool)
