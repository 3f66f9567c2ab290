"""What the owner's stars, favourites and rejections say of a photo."""

from collections.abc import Sequence

import numpy as np

from albumtool.arrays import Floats, Indices
from albumtool.photos.photo import Photo

FIVE_STARS, FAVOURITE = 1.0, 0.95
_PRAISE_OF_STARS = {2: 0.2, 3: 0.6, 4: 0.85, 5: FIVE_STARS}
_RANK_BONUS = 2.0  # to the log of the attention, whose deviation is about 0.55


def praise(photo: Photo) -> float:
    """From 0 for an unmarked photo to 1 for five stars. One of five is no praise."""
    return max(FAVOURITE * photo.favourite, _PRAISE_OF_STARS.get(photo.stars, 0.0))


def is_starred(photo: Photo) -> bool:
    """Even one star may mean "keep"."""
    return photo.favourite or photo.stars > 0


def is_ruled_out(photo: Photo) -> bool:
    return photo.is_withheld or photo.archived


def ranked(photos: Sequence[Photo], attention: Floats) -> Indices:
    """Five stars and favourites first, the withheld last, and between them attention and stars."""
    marks = np.array([praise(photo) for photo in photos])
    merit = np.log(np.fmax(attention, 1e-30), dtype=np.float64) + _RANK_BONUS * marks
    return np.lexsort((-merit, marks < FAVOURITE, np.array([p.is_withheld for p in photos])))
