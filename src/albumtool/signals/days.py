"""The days that a summary of a trip may cover."""

import numpy as np

from albumtool.arrays import Indices, Mask

_MOST = 64


def day_members(days: Indices, k: int) -> Mask:
    """(photos, days), given each photo's day or -1. More days than picks are joined into k runs."""
    known = np.flatnonzero(days >= 0)
    each, places = np.unique(days[known], return_inverse=True)
    count = min(len(each), k, _MOST)
    members = np.zeros((len(days), count), bool)
    members[known, places * count // max(len(each), 1)] = True
    return members
