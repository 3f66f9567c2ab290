"""The moment or scene that each photo shows, in a few everyday words."""

import tomllib
from dataclasses import dataclass
from functools import cache

import numpy as np

from albumtool.arrays import Floats, Indices, Mask
from albumtool.backbone.vector_file import read_vectors
from albumtool.system.storage import shipped

MOMENTS_FILE = "moments.safetensors"
NONE = -1
_LEAST, _LEAST_IF_KEY = 0.07, 0.085  # in cosine; a photo further from every sentence gets no name
_LEAD_OF_AN_OCCASION = 0.01  # over a plainer name, as it claims more
_OCCASION_PHOTOS, _OCCASION_SHARE = 3, 0.08
_BLOCK = 4096


@dataclass(frozen=True, eq=False)
class Vocabulary:
    names: list[str]
    is_key: Mask
    occasions: Indices  # of each name; 0 for those of any album
    sentences: list[list[str]]


@cache
def vocabulary() -> Vocabulary:
    tables = tomllib.loads(shipped("moments.toml").read_text("utf-8"))
    order = sorted(tables, key=lambda occasion: occasion != "any")
    rows = [
        (at, *moment) for at, occasion in enumerate(order) for moment in tables[occasion].items()
    ]
    occasions, names, sentences = zip(*rows, strict=True)
    is_key = np.array([name.startswith("*") for name in names])
    return Vocabulary(
        [name.lstrip("*") for name in names], is_key, np.array(occasions), [*sentences]
    )


def moments_of(embeddings: Floats) -> Indices:
    """For each photo of an album, its place in the vocabulary, or NONE."""
    words = vocabulary()
    firsts = np.cumsum([0, *map(len, words.sentences[:-1])])
    blocks = (embeddings[at : at + _BLOCK] for at in range(0, len(embeddings), _BLOCK))
    cosines = np.vstack(
        [
            np.maximum.reduceat(b.astype(np.float32, copy=False) @ _vectors().T, firsts, 1)
            for b in blocks
        ]
    )
    cosines[:, words.occasions > 0] -= _LEAD_OF_AN_OCCASION
    cosines[
        cosines + _LEAD_OF_AN_OCCASION * (words.occasions > 0) < words.is_key * _LEAST_IF_KEY
    ] = 0
    seen = words.occasions[cosines.argmax(axis=1)[cosines.max(axis=1) >= _LEAST]]
    counts = np.bincount(seen, minlength=words.occasions.max() + 1)[words.occasions]
    is_absent = counts < max(_OCCASION_PHOTOS, _OCCASION_SHARE * len(embeddings))
    cosines[:, is_absent & (words.occasions > 0)] = 0
    return np.where(cosines.max(axis=1) >= _LEAST, cosines.argmax(axis=1), NONE)


def key_moments(moments: Indices) -> Mask:
    """(photos, the key moments that any of them shows)."""
    shown = np.flatnonzero(np.bincount(moments + 1, minlength=len(vocabulary().names) + 1)[1:])
    return moments[:, None] == shown[vocabulary().is_key[shown]]


@cache
def _vectors() -> Floats:
    return read_vectors(shipped(MOMENTS_FILE), ["sentences"])["sentences"]
