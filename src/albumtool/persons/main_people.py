"""Whom a summary should show."""

from collections.abc import Mapping, Sequence

import numpy as np

from albumtool.arrays import Mask
from albumtool.persons.known import Known
from albumtool.signals.faces import NOBODY, Faces

_MOST = 8
_LEAST_PHOTOS, _LEAST_IF_NAMED = 3, 2
_OF_THE_ALBUM, _OF_THE_MOST_SEEN = 0.04, 0.25
_LEAST_WIDTH = 0.03  # of the photo: anyone smaller is part of the scenery


def main_people(faces: Faces, known: Sequence[Known], is_wanted: Mask) -> Mapping[int, Mask]:
    """The photos that show each one well, by their number. The named come first."""
    is_seen = faces.is_main & (faces.column(2) >= _LEAST_WIDTH) & (faces.persons != NOBODY)
    is_seen &= is_wanted[faces.photos]
    is_seen &= ~np.isin(faces.persons, [at for at, each in enumerate(known) if each.hidden])
    numbers, counts = np.unique(faces.persons[is_seen], return_counts=True)
    is_named = np.isin(numbers, [at for at, each in enumerate(known) if each.name])
    least = max(_OF_THE_ALBUM * is_wanted.sum(), _OF_THE_MOST_SEEN * counts.max(initial=0))
    is_main = counts >= np.where(is_named, _LEAST_IF_NAMED, max(least, _LEAST_PHOTOS))
    order = np.lexsort((-counts, ~is_named))
    return {
        number: faces.per_photo(is_seen & (faces.persons == number)) > 0
        for number in numbers[order[is_main[order]][:_MOST]].tolist()
    }
