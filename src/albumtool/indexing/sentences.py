"""Sentences, embedded into the same space as the photos, through the cache."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.backbones import SIGLIP
from albumtool.backbone.siglip import WIDTH
from albumtool.backbone.text_tower import embed_text
from albumtool.backbone.weights import weights_folder
from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import Cache
from albumtool.indexing.kinds import SENTENCE
from albumtool.progress import SILENT, Progress

BATCH = 16


def embed_sentences(
    sentences: Sequence[str],
    weights: Path | None = None,
    progress: Progress = SILENT,
    cache: Cache | None = None,
) -> NDArray[np.float32]:
    """A unit vector for each sentence. Words past the 64th token are not read."""
    cache = cache or Cache(enabled=False)
    encoded = [sentence.encode(errors="replace") for sentence in sentences]
    digests = [hashlib.sha256(text).hexdigest() for text in encoded]
    known = cache.get(SENTENCE, digests)
    new = [*{d: text for d, text in zip(digests, encoded, strict=True) if d not in known}.items()]
    folder = weights_folder(SIGLIP, weights, progress) if new else Path()
    for start in range(0, len(new), BATCH):
        progress.advance("Embedding sentences", start, len(new))
        batch = dict(new[start : start + BATCH])
        vectors = embed_text([text.decode() for text in batch.values()], folder)
        for digest, vector in zip(batch, vectors, strict=True):
            if not np.isfinite(vector).all():
                raise AlbumtoolError("the text model gave no usable result; its files are damaged")
            known[digest] = vector.astype(np.float16).tobytes()
            cache.put(SENTENCE, digest, known[digest])
    if new:
        progress.advance("Embedding sentences", len(new), len(new))
    joined = b"".join(known[digest] for digest in digests)
    return np.frombuffer(joined, np.float16).reshape(-1, WIDTH).astype(np.float32)
