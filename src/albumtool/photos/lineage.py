"""Which of two files with one frame was made from the other. Size alone does not tell.

A JPEG keeps each frequency of each 8 x 8 block to within half a step of what it was given. So its
source, resized, falls within those steps, and a copy of it, which has lost something, does not.
"""

import io
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from albumtool.arrays import Floats
from albumtool.photos.decode import TURNS
from albumtool.photos.formats.identify import Format
from albumtool.photos.frame_verdict import Verdict

_LOSSLESS = (Format.PNG, Format.TIFF, Format.BMP, Format.GIF)
_FILTERS = (Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR)
_SAMPLE = 768  # the side of the part that is compared
_TURNS_BACK = {6: 8, 8: 6}
_COSINES = np.cos(np.pi * np.outer(np.arange(8), 2 * np.arange(8) + 1) / 16).astype("f") / 2
_COSINES[0] /= np.sqrt(2)
# Of the misfit the other way round. Measured on resized copies and enlarged exports.
_BEYOND_DOUBT, _FAR_LESS, _CLEARLY_LESS, _LESS, _ROUNDING = 0.15, 0.4, 0.6, 0.9, 0.01
_NEWS, _NOISY, _AS_NOISY = 0.25, 0.65, 0.9  # of what its own compression adds
_WITHIN_ITS_STEPS = 0.15  # of the whole difference


class Saved(NamedTuple):
    image: Image.Image  # upright
    kind: Format
    turn: int  # the EXIF orientation that it was stored with
    settings: dict[str, Any]  # a JPEG's `qtables` and `subsampling`
    file_size: int

    @property
    def steps(self) -> Floats | None:
        """A JPEG's, for brightness."""
        tables = self.settings.get("qtables")
        return np.reshape(tables[min(tables)], (8, 8)).astype("f").clip(1) if tables else None

    @property
    def has_known_loss(self) -> bool:
        return self.steps is not None or self.kind in _LOSSLESS


class _Misfit(NamedTuple):
    beyond_steps: float
    whole: float
    of_saving: float  # what its compression adds to a picture like it

    @property
    def is_nothing_new(self) -> bool:
        return self.beyond_steps < _NEWS * self.of_saving

    @property
    def is_explained(self) -> bool:
        return self.beyond_steps <= _WITHIN_ITS_STEPS * self.whole


def which_is_source(first: Saved, second: Saved) -> Verdict:
    if first.image.size == second.image.size and first.image.tobytes() == second.image.tobytes():
        # A lossless file copies anything, and no lossy one does.
        made = second.kind in _LOSSLESS, first.kind in _LOSSLESS
        if made[0] == made[1]:
            return Verdict.EQUAL
    elif not any(made := (_saves_as(first, second), _saves_as(second, first))):
        there, back = _misfit(first, second), _misfit(second, first)
        made = _is_made_from(first, second, there, back), _is_made_from(second, first, back, there)
    if made[0] == made[1]:
        return Verdict.SAME
    return Verdict.FIRST_IS_SOURCE if made[0] else Verdict.SECOND_IS_SOURCE


def _is_made_from(source: Saved, copy: Saved, forward: _Misfit, back: _Misfit) -> bool:
    """`forward` is the copy's misfit to the source, and `back` the source's to the copy."""
    if min(forward.whole, back.whole) < _ROUNDING:  # resized, and saved without loss
        return back.whole >= 10 * _ROUNDING
    # An enlarged copy holds nothing new, and fits its original better than a true source would.
    if copy.image.width > source.image.width and forward.is_nothing_new:
        return True
    if back.is_nothing_new or forward.whole < _NOISY * forward.of_saving:
        return False
    if copy.steps is not None and source.steps is None:
        is_faithful = source.kind in (*_LOSSLESS, Format.HEIF)
        return (
            is_faithful and forward.is_explained and forward.whole >= _AS_NOISY * forward.of_saving
        )
    is_sharper = source.image.width > copy.image.width and forward.whole <= _LESS * back.whole
    if source.has_known_loss and copy.has_known_loss:
        share = (forward.beyond_steps + _ROUNDING) / (back.beyond_steps + _ROUNDING)
        if source.image.width > copy.image.width and not is_sharper:
            return share <= _BEYOND_DOUBT  # sharpening gives an enlargement false detail
        return share <= (_CLEARLY_LESS if is_sharper else _FAR_LESS)
    # How much a WebP or AVIF has lost is not known, so its size must tell.
    times_larger = source.file_size / copy.file_size
    if source.has_known_loss and source.image.width >= copy.image.width and not is_sharper:
        return times_larger >= (2 if source.image.size == copy.image.size else 4)
    return is_sharper and times_larger > 1


def _saves_as(source: Saved, copy: Saved) -> bool:
    """Whether `source`, saved as `copy` was, gives its very pixels. Fine steps need this test."""
    if copy.settings and source.image.size == copy.image.size:
        with suppress(OSError, ValueError):
            _as_stored(source.image, copy.turn).save(saved := io.BytesIO(), "JPEG", **copy.settings)
            return Image.open(saved).tobytes() == _as_stored(copy.image, copy.turn).tobytes()
    return False


def _as_stored(image: Image.Image, turn: int) -> Image.Image:
    """The blocks lie as the file was stored."""
    return image.transpose(TURNS[_TURNS_BACK.get(turn, turn)]) if turn in TURNS else image


def _misfit(source: Saved, copy: Saved) -> _Misfit:
    """How far `copy` is from `source` at its size, in the mean of a block's frequencies."""
    start, end = (_as_stored(each.image, copy.turn) for each in (source, copy))
    width, height = (min(side // 8 * 8, _SAMPLE) for side in end.size)
    left, top = (end.width - width) // 16 * 8, (end.height - height) // 16 * 8
    box = left, top, left + width, top + height
    across, down = start.width / end.width, start.height / end.height
    far = min(box[2] * across, start.width), min(box[3] * down, start.height)
    part = left * across, top * down, *far
    sample, misfits = np.asarray(end.crop(box).convert("L"), "f"), []
    of_saving = 0.0
    if (steps := copy.steps) is not None:
        off_grid = _frequencies(np.roll(sample, (4, 4), (0, 1)))
        of_saving = float(np.abs(off_grid - np.rint(off_grid / steps) * steps).mean())
    for method in _FILTERS[: 1 if start.size == end.size else None]:
        resized = np.asarray(start.resize((width, height), method, part).convert("L"), "f")
        gaps = np.abs(_frequencies(resized - sample))
        beyond = gaps if steps is None else (gaps - steps / 2).clip(0)
        misfits.append(_Misfit(float(beyond.mean()), float(gaps.mean()), of_saving))
    return min(misfits)


def _frequencies(grey: Floats) -> Floats:
    """Of each 8 x 8 block, as JPEG has them."""
    blocks = grey.reshape(len(grey) // 8, 8, -1, 8).transpose(0, 2, 1, 3)
    return _COSINES @ blocks @ _COSINES.T
