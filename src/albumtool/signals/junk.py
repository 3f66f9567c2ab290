"""Pictures that nobody wants in a summary. Each is judged alone, so any set of photos will do."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats, Indices, Mask
from albumtool.backbone.vector_file import read_vectors
from albumtool.indexing.quality import Quality
from albumtool.photos.columns import column, some
from albumtool.photos.photo import Photo
from albumtool.system.storage import shipped

JUNK_FILE = "junk.safetensors"


class Junk(StrEnum):
    SCREENSHOT = "screenshot"
    DOCUMENT = "document"
    MEME = "meme"
    STICKER = "sticker"
    BLACK_FRAME = "black frame"
    BLANK_FRAME = "blank frame"
    BLURRED = "blurred"


SCREENS_AND_PAPER = (Junk.SCREENSHOT, Junk.DOCUMENT, Junk.MEME)
_KINDS = (*SCREENS_AND_PAPER, "photo", Junk.BLURRED, "sharp", "night", "subject")
_LEAD = 0.015  # in cosine, over the nearest sentence about a real scene; int8 moves it by 0.003
_MATCH = 0.06  # a picture that resembles none of the sentences is not junk
_NIGHT_SKY = 0.08  # starry skies have 0.11, and black frames 0.03
_CLEAR_SUBJECT, _SUBJECT_OVER_BLUR = 0.03, 0.7
_SLIGHTLY_SOFT, _BEYOND_SAVING = 0.2, 0.025  # in overall sharpness
_STICKER_SIDE, _STICKER_NAME = 640, re.compile(r"sticker|(?:^|/)stk-")
_BLOCK = 1024


def find_junk(embeddings: Floats, quality: Floats | None, from_camera: Mask) -> NDArray[np.str_]:
    """Each photo's `Junk` value, or "". Without `quality`, only screens and paper are found."""
    near = _nearest_sentences(embeddings)
    if quality is None:
        quality = np.full((len(embeddings), len(Quality)), np.nan)  # fails every comparison
    contrast = quality[:, Quality.CONTRAST]
    drawn = quality[:, Quality.FLAT] + quality[:, Quality.DARK] > 0.45

    def looks_like(kind: str) -> Mask:
        lead = near[kind] - near["photo"]
        return ((lead > _LEAD) & (near[kind] > _MATCH)) | ((lead > 0) & drawn)

    screenshot = looks_like(Junk.SCREENSHOT) & ~np.asarray(from_camera, bool)
    document = looks_like(Junk.DOCUMENT) & (near[Junk.DOCUMENT] > near[Junk.SCREENSHOT] - _LEAD)
    meme = looks_like(Junk.MEME) & ~np.asarray(from_camera, bool)
    meme &= near[Junk.MEME] > np.maximum(near[Junk.SCREENSHOT], near[Junk.DOCUMENT])

    # One sharp part is enough: the subject before a soft background, or the moon.
    sharpest, overall = quality[:, Quality.SHARPNESS], quality[:, Quality.OVERALL_SHARPNESS]
    soft = ((sharpest < 0.45) & (overall < 0.4)) | ((sharpest < 0.6) & (overall < 0.25))
    # Streaks of a shaken shot can pass for edges, so the embedding decides those.
    soft |= (sharpest < 0.6) & (overall < 0.45) & (near[Junk.BLURRED] - near["sharp"] > 0.035)
    misty = (contrast < 0.12) & (near["sharp"] > near[Junk.BLURRED])
    empty = (contrast < 0.015) & (sharpest < 0.6)
    unlit = quality[:, Quality.HIGHLIGHT] < 0.15
    is_sky = near["night"] >= _NIGHT_SKY
    reasons = {
        Junk.BLACK_FRAME: unlit & (soft | ((contrast < 0.01) & (sharpest < 0.6))) & ~is_sky,
        Junk.MEME: meme,
        Junk.DOCUMENT: document & ~(screenshot & (near[Junk.SCREENSHOT] > near[Junk.DOCUMENT])),
        Junk.SCREENSHOT: screenshot,
        Junk.BLANK_FRAME: empty & (quality[:, Quality.COLOURFULNESS] < 0.1) & ~is_sky,
        Junk.BLURRED: soft & ~misty & ~is_sky,
    }
    return np.select([*reasons.values()], [*reasons], "")


def are_stickers(photos: Sequence[Photo]) -> Mask:
    """Chat apps keep them small and transparent, and may cut them from a real photo."""
    may_be = np.maximum(column(photos, "width"), column(photos, "height")) <= _STICKER_SIDE
    may_be &= ~np.array(column(photos, "camera"), object).astype(bool)
    may_be[may_be] = [*map(_is_sticker, some(photos, np.flatnonzero(may_be).tolist()))]
    return may_be


def _is_sticker(photo: Photo) -> bool:
    suffix = photo.path.suffix.lower()
    is_called_so = _STICKER_NAME.search("/".join(photo.path.parts[-3:]).lower()) is not None
    is_standard = suffix == ".webp" and photo.width == photo.height == 512
    return is_standard or (is_called_so and suffix in (".webp", ".png", ".gif"))


def fit_to_delete(junk: NDArray[np.str_], embeddings: Floats, quality: Floats) -> NDArray[np.str_]:
    """`find_junk`'s verdicts with every doubt in the photo's favour, as people delete these.

    A soft photo with a clear subject is spared, and whatever may be a page counts as a document.
    """
    near, overall = _nearest_sentences(embeddings), quality[:, Quality.OVERALL_SHARPNESS]
    is_clear = near["subject"] >= np.maximum(
        _CLEAR_SUBJECT, _SUBJECT_OVER_BLUR * near[Junk.BLURRED]
    )
    is_clear = (is_clear & (overall >= _BEYOND_SAVING)) | (overall >= _SLIGHTLY_SOFT)
    others = np.max([near["photo"], near[Junk.SCREENSHOT] - _LEAD, near[Junk.MEME]], axis=0)
    is_page = (near[Junk.DOCUMENT] >= others) & (quality[:, Quality.CONTRAST] > 0.005)
    spared = (junk == "") | ((junk == Junk.BLURRED) & is_clear & ~is_page)
    return np.select([spared, is_page], ["", Junk.DOCUMENT], junk)


def shows_a_scene(embeddings: Floats) -> Mask:
    """Rather than a screen or a page. Unlike `find_junk`, it gives no benefit of the doubt."""
    near = _nearest_sentences(embeddings)
    return near["photo"] >= np.max([near[kind] for kind in SCREENS_AND_PAPER], axis=0)


def _nearest_sentences(embeddings: Floats) -> dict[str, Floats]:
    """For each kind, each photo's cosine to the nearest of its sentences."""
    sentences, firsts = _sentences()
    near = np.empty((len(_KINDS), len(embeddings)), np.float32)
    for start in range(0, len(embeddings), _BLOCK):
        cosines = sentences @ embeddings[start : start + _BLOCK].astype(np.float32, copy=False).T
        near[:, start : start + _BLOCK] = np.maximum.reduceat(cosines, firsts)
    return dict(zip(_KINDS, near, strict=True))


@cache
def _sentences() -> tuple[Floats, Indices]:
    """Those of all kinds, and the row at which each kind begins."""
    by_kind = read_vectors(shipped(JUNK_FILE), _KINDS)
    groups = [by_kind[kind] for kind in _KINDS]
    return np.concatenate(groups), np.cumsum([0, *map(len, groups[:-1])])
