"""Whether two files hold one frame, judged on their pixels, and which was made from the other."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, JpegImagePlugin

from albumtool.arrays import Floats
from albumtool.photos import colour
from albumtool.photos.decode import decode, turned
from albumtool.photos.decoders import open_jpeg
from albumtool.photos.files import read_photo
from albumtool.photos.formats.identify import Format, blaming_the_file, inspect
from albumtool.photos.formats.layout import Layout
from albumtool.photos.frame_verdict import Verdict
from albumtool.photos.holdings import profile_in
from albumtool.photos.lineage import Saved, which_is_source

_MOST_SIDE = 384  # compared at half the smaller's size, where compression has left little trace
# In levels of 255. Measured on copies at JPEG quality 35 and up, with a margin.
_NOISE, _NOISE_PER_DETAIL, _MOST_NOISE = 6.0, 0.35, 0.9
_MOST_IN_A_SPOT, _MOST_OVERALL = 18.0, 1.5
_MOST_COLOUR, _MOST_COLOUR_IN_A_SPOT = 3.0, 15.0
_FINE_NOISE, _FINE_NOISE_PER_DETAIL, _BUSY = 8.0, 0.25, 10.0
_WORST_IF_CLEAN, _WORST_OVER_USUAL, _WORST = 0.45, 3.5, 1.3
_LEAST_PREVIEW = 224  # exports look like a RAW file's preview, not as LibRaw develops it
_BAND = 256  # rows
_KEPT, _KEPT_WHOLE = 16, 2  # pictures; a 12 MP one takes 12 MB reduced, and 48 MB whole


class _Opened(NamedTuple):
    image: Image.Image  # as it is stored, which need not be upright
    kind: Format
    layout: Layout
    settings: dict[str, Any]  # those that a JPEG was saved with
    file_size: int


class Comparer:
    """Keeps the last few files' pixels, since the copies of one photo are compared in all pairs."""

    def __init__(self) -> None:
        self._reduced = lru_cache(_KEPT)(lambda path: _open(path, 2 * _MOST_SIDE))
        self._whole = lru_cache(_KEPT_WHOLE)(lambda path: _open(path, None))

    def compare(self, first: Path, second: Path) -> Verdict:
        """Raises PhotoError."""
        a, b = self._reduced(first), self._reduced(second)
        shown = turned(a.image, a.layout.orientation), turned(b.image, b.layout.orientation)
        if shows_one_frame(*shown):
            return self._closely(first, second)
        turns = a.layout.orientation, b.layout.orientation
        if min(turns) == 1 < max(turns) and shows_one_frame(a.image, b.image):
            # One has lost its orientation tag, and so is never the better.
            verdict = self._closely(first, second, as_stored=True)
            best = Verdict.FIRST_IS_SOURCE if turns[0] > 1 else Verdict.SECOND_IS_SOURCE
            return {Verdict.EQUAL: best, best.swapped: Verdict.SAME}.get(verdict, verdict)
        # Apps that strip a photo often drop its colour profile and leave the numbers alone.
        own, other = _profile(first, a.kind), _profile(second, b.kind)
        if own != other and own and shows_one_frame(shown[0], colour.to_srgb(shown[1], own)):
            return self._closely(first, second, profiles=(None, own))
        if own != other and other and shows_one_frame(colour.to_srgb(shown[0], other), shown[1]):
            return self._closely(first, second, profiles=(other, None))
        return Verdict.DIFFERENT

    def _closely(
        self,
        first: Path,
        second: Path,
        as_stored: bool = False,
        profiles: tuple[object, object] = (None, None),
    ) -> Verdict:
        """Of two that show one frame at a glance. `profiles` are those that they have lost."""
        if Format.RAW in (self._reduced(first).kind, self._reduced(second).kind):
            return Verdict.SAME  # its preview is all that compares, and says nothing of its worth
        saved = []
        for path, profile in zip((first, second), profiles, strict=True):
            image, kind, layout, settings, file_size = self._whole(path)
            layout = replace(layout, orientation=1) if as_stored else layout
            image = turned(colour.to_srgb(image, profile), layout.orientation)
            saved.append(Saved(image, kind, layout.orientation, settings, file_size))
        if not agrees_in_detail(saved[0].image, saved[1].image):
            return Verdict.ALIKE
        verdict = which_is_source(*saved)
        poorer = Verdict.FIRST_IS_SOURCE if profiles[0] else Verdict.SECOND_IS_SOURCE
        if any(profiles) and verdict in (poorer, Verdict.EQUAL):
            return poorer.swapped if verdict is Verdict.EQUAL else Verdict.SAME
        return verdict


def _open(path: Path, min_side: int | None) -> _Opened:
    data = read_photo(path).data
    kind, layout = inspect(data, path.suffix)
    min_side = _LEAST_PREVIEW if kind is Format.RAW else min_side
    image = decode(data, path.suffix, min_side, (kind, replace(layout, orientation=1)))
    settings = {}
    if kind is Format.JPEG:
        with blaming_the_file(kind):
            file: Any = open_jpeg(data)
            settings = {
                "qtables": file.quantization,
                "subsampling": JpegImagePlugin.get_sampling(file),
            }
    return _Opened(image, kind, layout, settings, len(data))


def _profile(path: Path, kind: Format) -> object:
    with blaming_the_file(kind):
        return profile_in(kind, read_photo(path).data)


def shows_one_frame(first: Image.Image, second: Image.Image) -> bool:
    """The worst spot decides, so that a turned head or a retouch makes another picture."""
    smaller = min(first.size, second.size)
    scale = min(1 / 2, _MOST_SIDE / min(smaller))
    width, height = (max(round(side * scale), 8) for side in smaller)
    a, b = (
        np.asarray(each.resize((width, height), Image.Resampling.BICUBIC).convert("YCbCr"), "f")
        for each in (first, second)
    )
    grey = a[..., 0] - b[..., 0]
    if abs(grey.mean()) > _MOST_OVERALL or np.abs(pooled(grey, 2)).max() > _MOST_IN_A_SPOT:
        return False
    tint = np.abs([pooled(a[..., at] - b[..., at], 8) for at in (1, 2)])
    detail = np.maximum(deviation(a[..., 0]), deviation(b[..., 0]))
    noise = np.sqrt(pooled(grey**2, 4)) / (_NOISE + _NOISE_PER_DETAIL * detail)
    return bool(
        noise.max() <= _MOST_NOISE
        and tint.mean() <= _MOST_COLOUR
        and tint.max() <= _MOST_COLOUR_IN_A_SPOT
    )


def agrees_in_detail(first: Image.Image, second: Image.Image) -> bool:
    """Compression blurs every edge a little. Another digit in small type stands out from that."""
    width, height = size = min(first.size, second.size)
    if min(size) < 8:
        return False
    greys = [each.convert("L").resize(size, Image.Resampling.BICUBIC) for each in (first, second)]
    noises, details = [], []
    for top in range(0, height - 4, _BAND):
        band = (0, top, width, min(top + _BAND + 1, height))
        a, b = (np.asarray(grey.crop(band), "f") for grey in greys)
        gap = (a - b)[1:] + (a - b)[:-1]
        gap = (gap[:, 1:] + gap[:, :-1]) / 4
        details.append(np.maximum(deviation(a[1:, 1:]), deviation(b[1:, 1:])))
        allowed = _FINE_NOISE + _FINE_NOISE_PER_DETAIL * details[-1]
        noises.append(np.sqrt(pooled(gap**2, 4)) / allowed)
    noise, detail = np.concatenate(noises), np.concatenate(details)
    usual = np.median(noise[detail >= min(_BUSY, detail.max() / 2)])
    return bool(noise.max() <= min(_WORST_IF_CLEAN + _WORST_OVER_USUAL * usual, _WORST))


def pooled(values: Floats, side: int) -> Floats:
    """The mean of each whole square."""
    rows, columns = (length // side * side for length in values.shape)
    strips = sum(values[at:rows:side, :columns] for at in range(side))
    return np.asarray(sum(np.asarray(strips)[:, at::side] for at in range(side))) / side**2


def deviation(grey: Floats, side: int = 4) -> Floats:
    return np.sqrt((pooled(grey**2, side) - pooled(grey, side) ** 2).clip(0))
