"""Whether two photos are one shot taken again, judged on their pixels.

The camera may have moved a little, and so may what it shows. But every part of each must be found
in the other, so that other guests before the same backdrop make another shot.
"""

from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from albumtool.arrays import Floats
from albumtool.photos.decode import load
from albumtool.photos.same_frame import deviation, pooled

_COARSE_SIDE, _COARSE_BLOCK, _CAMERA_MOVE = 96, 12, 8  # in pixels, as are the next
_SIDE, _BLOCK, _SUBJECT_MOVE = 192, 8, 4
_LONGEST = 4  # times the short side; a panorama is squeezed
_LEAST_OVERLAP = 0.7
_NOISE, _NOISE_PER_DETAIL, _MOST_UNEXPLAINED = 8.0, 0.3, 2.5  # the first two in levels of 255


def is_retake(first: Path, second: Path) -> bool:
    """Raises PhotoError."""
    return unexplained(load(first, _SIDE), load(second, _SIDE)) <= _MOST_UNEXPLAINED


def unexplained(first: Image.Image, second: Image.Image) -> float:
    """How much the worst part differs, in units of what noise and a slight move account for."""
    if abs(np.log(first.width * second.height / (first.height * second.width))) > 0.02:
        return np.inf
    a, b = _reduced(first, first, _SIDE), _reduced(second, first, _SIDE)
    motion = _camera_motion(a, b)
    seen = Image.new("L", a.size, 1).transform(a.size, Image.Transform.AFFINE, motion)
    b = b.transform(a.size, Image.Transform.AFFINE, motion, Image.Resampling.BICUBIC)
    inside = np.asarray(seen.filter(ImageFilter.MinFilter(3)), "f")
    is_shared = pooled(inside, _BLOCK) == 1
    if is_shared.mean() < _LEAST_OVERLAP:
        return np.inf
    ours, theirs = (np.asarray(each, "f").transpose(2, 0, 1) * inside for each in (a, b))
    theirs *= (ours.sum(axis=(1, 2)) + 1)[:, None, None] / (theirs.sum(axis=(1, 2)) + 1)[
        :, None, None
    ]
    worst = 0.0
    for one, other in ((ours, theirs), (theirs, ours)):
        detail = deviation(one.mean(axis=0), _BLOCK)
        left = np.sqrt(_misfits(one, other, _BLOCK, _SUBJECT_MOVE).min(axis=0))
        worst = max(worst, float((left / (_NOISE + _NOISE_PER_DETAIL * detail))[is_shared].max()))
    return worst


def _reduced(image: Image.Image, shape: Image.Image, side: int) -> Image.Image:
    width, height = (
        min(round(each * side / min(shape.size)), _LONGEST * side) for each in shape.size
    )
    return image.resize((width, height), Image.Resampling.BILINEAR)


def _camera_motion(first: Image.Image, second: Image.Image) -> tuple[float, ...]:
    """The affine map from the first's pixels to the second's that most of its blocks agree on."""
    a, b = (
        np.asarray(_reduced(each, first, _COARSE_SIDE).convert("L"), "f")
        for each in (first, second)
    )
    misfits = _misfits(
        a[None], b[None] * (a.mean() + 1) / (b.mean() + 1), _COARSE_BLOCK, _CAMERA_MOVE
    )
    scale = _SIDE / _COARSE_SIDE
    moves = np.array(_moves(_CAMERA_MOVE))[misfits.argmin(axis=0).ravel(), ::-1] * scale
    rows, columns = (np.indices(misfits.shape[1:]).reshape(2, -1) + 0.5) * _COARSE_BLOCK * scale
    places = np.column_stack([columns, rows, np.ones_like(rows)])
    # A plain block fits anywhere, and so has little say.
    weights = sure = np.log((np.median(misfits, axis=0) + 4) / (misfits.min(axis=0) + 4)).ravel()
    for _ in range(6):
        fit = np.linalg.lstsq(places * weights[:, None], moves * weights[:, None])[0]
        weights = sure / (1 + np.linalg.norm(places @ fit - moves, axis=1) / scale)
    return tuple((fit.T + np.eye(2, 3)).ravel().tolist())


def _moves(reach: int) -> list[tuple[int, ...]]:
    """Down and across; the shortest first, as they win ties."""
    return sorted(product(range(-reach, reach + 1), repeat=2), key=lambda m: m[0] ** 2 + m[1] ** 2)


def _misfits(first: Floats, second: Floats, block: int, reach: int) -> Floats:
    """(moves, rows, columns): each block's mean squared difference. Colours come first in both."""
    _, height, width = first.shape
    padded = np.pad(second, ((0, 0), (reach, reach), (reach, reach)), "edge")
    moved = (padded[:, reach + y :, reach + x :][:, :height, :width] for y, x in _moves(reach))
    return np.stack([pooled(((first - each) ** 2).mean(axis=0), block) for each in moved])
