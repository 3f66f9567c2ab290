"""A photo's faces, as a row of numbers each."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from albumtool.backbone.face_models import FaceModels, aligned

FACES_VERSION = 1  # part of the cache's key: raise it when any column changes

# Left, top, width and height, and then five landmarks as x and y: all as shares of the picture.
BOX, LANDMARKS = slice(0, 4), slice(4, 14)
SCORE, PIXELS, SHARPNESS = 14, 15, 16  # the detector's; the width that it was seen at; 0 to 1
VECTOR = slice(17, 145)  # all 0 for a face that is too small to know
ROW_WIDTH = VECTOR.stop

_SEARCHED_AREA = 512 * 384
_LEAST_PIXELS = 20
_MOST_KNOWN = 40  # the largest: a school class, but not a stadium
_MOST_FACES = 200
_CROWD, _TINY = 5, 0.035  # so many faces under this share of the width, and others were missed


def measure_faces(
    models: FaceModels, image: Image.Image, detailed: Callable[[], Image.Image]
) -> NDArray[np.float16]:
    """Largest first. The detailed picture is asked for only if the small one shows a face."""
    found = _detected(models, image, _SEARCHED_AREA)
    if not len(found):
        return np.zeros((0, ROW_WIDTH), np.float16)
    large = detailed()
    if np.count_nonzero(found[:, 2] < _TINY) >= _CROWD and large.width > image.width:
        found = _detected(models, large, 4 * _SEARCHED_AREA)
    rows = np.zeros((min(len(found), _MOST_FACES), ROW_WIDTH), np.float32)
    rows[:, : SCORE + 1] = found[np.argsort(-found[:, 2], kind="stable")[:_MOST_FACES]]
    rows[:, PIXELS] = rows[:, 2] * large.width
    for row in rows[:_MOST_KNOWN]:
        if row[PIXELS] >= _LEAST_PIXELS:
            face = aligned(large, row[LANDMARKS] * np.tile(large.size, 5))
            row[SHARPNESS], row[VECTOR] = _sharpness(face), models.vector(face)
    return rows.astype(np.float16)


def _detected(models: FaceModels, image: Image.Image, area: int) -> NDArray[np.float32]:
    scale = min(math.sqrt(area / math.prod(image.size)), 2)
    if not 0.85 < scale < 1.2:
        width, height = (max(round(side * scale), 1) for side in image.size)
        image = image.resize((width, height), Image.Resampling.BILINEAR)
    found = models.detect(image)
    found[:, :SCORE] /= np.tile(image.size, 7)
    return found


def _sharpness(face: Image.Image) -> float:
    """Fine edges against coarse ones, from the eyes to the mouth. Exposure does not change it."""
    luma = np.asarray(face.convert("L"), np.float32)[36:104, 24:88]

    def energy(step: int) -> float:
        """Of the worse direction, which catches motion blur."""
        bends = (x[2 * step :] - 2 * x[step:-step] + x[: -2 * step] for x in (luma, luma.T))
        return min(float(np.square(each).mean()) for each in bends)

    return min(math.sqrt(energy(2) / (energy(6) + 1)), 1)
