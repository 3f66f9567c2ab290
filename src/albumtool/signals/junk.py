"""Pictures that nobody wants in a summary. Each is judged alone, so any set of photos will do."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from albumtool.indexing.quality import Quality
from albumtool.signals.vector_file import read_vectors
from albumtool.storage import shipped

JUNK_FILE = "junk.safetensors"
SCREENSHOT, DOCUMENT = "screenshot", "document"
BLACK_FRAME, BLANK_FRAME, BLURRED = "black frame", "blank frame", "blurred"

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_KINDS = (SCREENSHOT, DOCUMENT, "photo", BLURRED, "sharp")
_LEAD = 0.015  # in cosine, over the nearest sentence about a real scene; int8 moves it by 0.003
_MATCH = 0.06  # a picture that resembles none of the sentences is not accused
_BLOCK = 4096


def find_junk(embeddings: Floats, quality: Floats | None, from_camera: Mask) -> NDArray[np.str_]:
    """For each photo, why it is junk, or "". Without `quality`, only screens and paper are seen."""
    near = _nearest_sentences(embeddings)
    if quality is None:
        quality = np.full((len(embeddings), len(Quality)), np.nan)  # fails every comparison
    contrast = quality[:, Quality.CONTRAST]
    drawn = quality[:, Quality.FLAT] + quality[:, Quality.DARK] > 0.45

    def looks_like(kind: str) -> Mask:
        lead = near[kind] - near["photo"]
        return ((lead > _LEAD) & (near[kind] > _MATCH)) | ((lead > 0) & drawn)

    screenshot = looks_like(SCREENSHOT) & ~np.asarray(from_camera, bool)
    document = looks_like(DOCUMENT) & (near[DOCUMENT] > near[SCREENSHOT] - _LEAD)

    # One crisp part saves a photo: the subject before a soft background, or the moon.
    sharpest, overall = quality[:, Quality.SHARPNESS], quality[:, Quality.OVERALL_SHARPNESS]
    soft = ((sharpest < 0.45) & (overall < 0.4)) | ((sharpest < 0.6) & (overall < 0.25))
    # Streaks of a shaken shot can pass for edges, but the backbone is not fooled by them.
    soft |= (sharpest < 0.6) & (overall < 0.45) & (near[BLURRED] - near["sharp"] > 0.035)
    misty = (contrast < 0.12) & (near["sharp"] > near[BLURRED])
    empty = (contrast < 0.015) & (sharpest < 0.6)
    unlit = quality[:, Quality.HIGHLIGHT] < 0.15
    reasons = {
        BLACK_FRAME: unlit & (soft | (contrast < 0.01)),
        DOCUMENT: document & ~(screenshot & (near[SCREENSHOT] > near[DOCUMENT])),
        SCREENSHOT: screenshot,
        BLANK_FRAME: empty & (quality[:, Quality.COLOURFULNESS] < 0.1),
        BLURRED: soft & ~misty,
    }
    return np.select([*reasons.values()], [*reasons], "")


def _nearest_sentences(embeddings: Floats) -> dict[str, Floats]:
    """For each kind, each photo's cosine to the nearest of its sentences."""
    near = {kind: np.empty(len(embeddings), np.float32) for kind in _KINDS}
    for start in range(0, len(embeddings), _BLOCK):
        block = embeddings[start : start + _BLOCK].astype(np.float32)
        for kind, sentences in _sentences().items():
            near[kind][start : start + _BLOCK] = (block @ sentences.T).max(axis=1)
    return near


@cache
def _sentences() -> dict[str, NDArray[np.float32]]:
    return read_vectors(shipped(JUNK_FILE), _KINDS)
