"""SigLIP's text model, run in torch."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError

from albumtool.backbone.backbones import SIGLIP
from albumtool.backbone.weights import SIGLIP_FILES, weights_folder
from albumtool.errors import AlbumtoolError
from albumtool.progress import Progress

TOKENS = 64  # the tower was trained on text padded to this length, and reads the last token


@lru_cache(maxsize=1)
def text_tower(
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
