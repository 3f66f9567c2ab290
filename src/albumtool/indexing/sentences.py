"""Sentences, embedded into the same space as the photos."""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError

from albumtool.backbone.backbones import SIGLIP
from albumtool.backbone.siglip import WIDTH
from albumtool.backbone.weights import SIGLIP_FILES, weights_folder
from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import Cache
from albumtool.progress import SILENT, Progress

TOKENS = 64  # the tower was trained on text padded to this length, and reads the last token
BATCH = 16
KIND = f"sentence/{SIGLIP.name}@{SIGLIP.revision}"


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
    known = cache.get(KIND, digests)
    new = [*{d: text for d, text in zip(digests, encoded, strict=True) if d not in known}.items()]
    for start in range(0, len(new), BATCH):
        progress.advance("Embedding sentences", start, len(new))
        batch = dict(new[start : start + BATCH])
        tower = _text_tower(weights, progress)
        for digest, vector in zip(batch, tower([t.decode() for t in batch.values()]), strict=True):
            if not np.isfinite(vector).all():
                raise AlbumtoolError("the text model gave no usable result; its files are damaged")
            known[digest] = vector.astype(np.float16).tobytes()
            cache.put(KIND, digest, known[digest])
    if new:
        progress.advance("Embedding sentences", len(new), len(new))
    joined = b"".join(known[digest] for digest in digests)
    return np.frombuffer(joined, np.float16).reshape(-1, WIDTH).astype(np.float32)


@lru_cache(maxsize=1)
def _text_tower(
    weights: Path | None, progress: Progress
) -> Callable[[list[str]], NDArray[np.float32]]:
    folder = weights_folder(SIGLIP, weights, progress)
    import torch
    import transformers

    # Loading one tower of two would otherwise list every weight of the other.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.SiglipTokenizer.from_pretrained(folder, local_files_only=True)
        model = transformers.SiglipTextModel.from_pretrained(folder, local_files_only=True).eval()
    except (OSError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        raise AlbumtoolError(
            f"cannot load the text model from {folder}, which must hold whole copies of "
            f"{', '.join(SIGLIP_FILES)}"
        ) from error

    @torch.inference_mode()
    def embed(batch: list[str]) -> NDArray[np.float32]:
        tokens = tokenizer(
            batch, padding="max_length", max_length=TOKENS, truncation=True, return_tensors="pt"
        )
        return torch.nn.functional.normalize(model(tokens.input_ids).pooler_output).numpy()

    return embed
