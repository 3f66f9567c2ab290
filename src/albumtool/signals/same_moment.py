"""Which photos were taken at one moment, though they may be framed differently."""

import numpy as np

from albumtool.arrays import Floats, Mask

_AT_ONCE, _AT_ONCE_SECONDS = 0.7, 120.0
_ONE_SCENE, _ONE_SCENE_SECONDS = 0.85, 900.0  # undated photos have only this


def same_moment(cosines: Floats, seconds_apart: Floats) -> Mask:
    apart = np.abs(seconds_apart)
    at_once = (cosines >= _AT_ONCE) & (apart <= _AT_ONCE_SECONDS)
    return at_once | ((cosines >= _ONE_SCENE) & ~(apart > _ONE_SCENE_SECONDS))
