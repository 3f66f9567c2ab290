"""Whether two files hold one frame, judged on their pixels, and which was made from the other."""

import hashlib
import io
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, JpegImagePlugin

from albumtool.arrays import Floats
from albumtool.photos import colour
from albumtool.photos.decode import load
from albumtool.photos.files import read_photo
from albumtool.photos.formats import jpeg
from albumtool.photos.formats.identify import Format, inspect
from albumtool.photos.frame_verdict import Verdict

_MOST_SIDE = 384  # compared at half the smaller's size, where compression has left little trace
# In levels of 255. Measured on copies at JPEG quality 35 and up, with a margin.
_NOISE, _NOISE_PER_DETAIL, _MOST_NOISE = 6.0, 0.35, 0.9
_MOST_IN_A_SPOT, _MOST_OVERALL = 18.0, 1.5
_MOST_COLOUR, _MOST_COLOUR_IN_A_SPOT = 3.0, 15.0
_SAMPLE = 512
_KEPT = 16  # more than a photo has candidates; 12 MB each for 12 MP photos


class Comparer:
    """Keeps the last few files' pixels, since the copies of one photo are compared in all pairs."""

    def __init__(self) -> None:
        self._picture = lru_cache(_KEPT)(lambda path: load(path, 2 * _MOST_SIDE))
        self._sample = lru_cache(_KEPT)(lambda path: load(path).crop((0, 0, _SAMPLE, _SAMPLE)))
        self._picture_key = cache(_picture_key)
        self._first_with: dict[object, Path] = {}
        self._verdicts: dict[tuple[Path, Path], Verdict] = {}

    def compare(self, first: Path, second: Path, is_one_size: bool) -> Verdict:
        """Raises PhotoError."""
        a, b = (self._first_with.setdefault(self._picture_key(p), p) for p in (first, second))
        if (a, b) not in self._verdicts:
            self._verdicts[a, b] = Verdict.SAME if a == b else self._by_pixels(a, b, is_one_size)
        return self._verdicts[a, b]

    def _by_pixels(self, first: Path, second: Path, is_one_size: bool) -> Verdict:
        a, b = self._picture(first), self._picture(second)
        if not shows_one_frame(a, b):
            # Apps that strip a photo often drop its colour profile and leave the numbers alone.
            own, other = _profile(first), _profile(second)
            if own != other and own and shows_one_frame(a, colour.to_srgb(b, own)):
                return Verdict.FIRST_IS_SOURCE
            if own != other and other and shows_one_frame(colour.to_srgb(a, other), b):
                return Verdict.SECOND_IS_SOURCE
            return Verdict.DIFFERENT
        if is_one_size:
            forward, back = self._misfit(first, second), self._misfit(second, first)
            if forward < 0.7 * back or back < 0.7 * forward:
                return Verdict.FIRST_IS_SOURCE if forward < back else Verdict.SECOND_IS_SOURCE
        return Verdict.SAME

    def _misfit(self, source: Path, copy: Path) -> float:
        """How far `copy` is from `source` saved as `copy` was. A lossless file copies anything."""
        start = self._sample(source)
        with suppress(SyntaxError, OSError, ValueError):  # it is no JPEG
            with JpegImagePlugin.JpegImageFile(copy) as file:
                tables, subsampling = file.quantization, JpegImagePlugin.get_sampling(file)
            saved = io.BytesIO()
            start.copy().save(saved, "JPEG", qtables=tables, subsampling=subsampling)
            start = Image.open(saved).convert("RGB")
        return float(np.abs(np.asarray(start, "f") - np.asarray(self._sample(copy))).mean())


def _picture_key(path: Path) -> object:
    """Equal for JPEGs that differ only in their tags, which then need no decoding."""
    file = read_photo(path)
    kind, layout = inspect(file.data, path.suffix)
    if kind is not Format.JPEG or not jpeg.has_end(file.data):
        return file.digest
    bare, _, _ = jpeg.without_metadata(file.data).rpartition(jpeg.END)
    return hashlib.sha256(bare).digest(), layout.orientation, _profile(path)


def _profile(path: Path) -> object:
    try:
        if pillow_heif.is_supported(path):
            return pillow_heif.open_heif(path).info.get("icc_profile")
        with Image.open(path) as image:
            return image.info.get("icc_profile")
    except (OSError, ValueError, EOFError, SyntaxError, RuntimeError):
        return None


def shows_one_frame(first: Image.Image, second: Image.Image) -> bool:
    """The worst spot decides, so that a turned head or a retouch makes another picture."""
    smaller = min(first.size, second.size)
    scale = min(1 / 2, _MOST_SIDE / min(smaller))
    width, height = (max(round(side * scale), 8) for side in smaller)
    a, b = (
        np.asarray(each.resize((width, height), Image.Resampling.BICUBIC).convert("YCbCr"), "f")
        for each in (first, second)
    )
    grey, tint = (a - b)[..., :1], np.abs(_pooled((a - b)[..., 1:], 8))
    detail = np.maximum(*(_deviation(each[..., :1]) for each in (a, b)))
    noise = np.sqrt(_pooled(grey**2, 4)) / (_NOISE + _NOISE_PER_DETAIL * detail)
    return bool(
        noise.max() <= _MOST_NOISE
        and np.abs(_pooled(grey, 2)).max() <= _MOST_IN_A_SPOT
        and abs(grey.mean()) <= _MOST_OVERALL
        and tint.mean() <= _MOST_COLOUR
        and tint.max() <= _MOST_COLOUR_IN_A_SPOT
    )


def _pooled(values: Floats, side: int) -> Floats:
    rows, columns = (length // side for length in values.shape[:2])
    blocks = values[: rows * side, : columns * side].reshape(rows, side, columns, side, -1)
    return blocks.mean(axis=(1, 3))


def _deviation(grey: Floats) -> Floats:
    return np.sqrt((_pooled(grey**2, 4) - _pooled(grey, 4) ** 2).clip(0))
