"""SigLIP's text model, in numpy. One sentence takes less time than importing torch does."""

import string
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from albumtool.backbone.numpy_layers import Array, attention_weights, gelu, linear, norm
from albumtool.backbone.siglip import DEPTH, EPSILON, HEADS
from albumtool.backbone.weights import WEIGHTS_FILE, damaged_weights
from albumtool.errors import AlbumtoolError

TOKENS = 64  # the tower was trained on text padded to this length, and reads the last token
_END = 1  # the token that ends a sentence, and pads it
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def embed_text(sentences: Sequence[str], folder: Path) -> Array:
    """A unit vector for each sentence. Holds one block's weights at a time."""
    tokens = _tokens(sentences, folder)
    try:
        with safe_open(folder / WEIGHTS_FILE, "np") as file:

            def weights(part: str) -> dict[str, Array]:
                start = f"text_model.{part}."
                names = (name for name in file.keys() if name.startswith(start))  # noqa: SIM118
                return {name.removeprefix(start): file.get_tensor(name) for name in names}

            words = file.get_slice("text_model.embeddings.token_embedding.weight")
            x = np.array([[words[at : at + 1][0] for at in row] for row in tokens])  # (n, 64, d)
            x += weights("embeddings.position_embedding")["weight"]
            for block in range(DEPTH):
                x = _block(x, weights(f"encoder.layers.{block}"))
            ends = {
                f"{p}.{k}": v for p in ("final_layer_norm", "head") for k, v in weights(p).items()
            }
    except (SafetensorError, OSError, KeyError) as error:
        raise damaged_weights(folder, error) from error
    vectors = linear(norm(x[:, -1], ends, "final_layer_norm", EPSILON), ends, "head")
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _tokens(sentences: Sequence[str], folder: Path) -> list[list[int]]:
    from sentencepiece import SentencePieceProcessor

    file = folder / "spiece.model"
    try:
        pieces = SentencePieceProcessor(model_proto=file.read_bytes())
        plain = (" ".join(each.lower().translate(_NO_PUNCTUATION).split()) for each in sentences)
        return [(pieces.encode(text)[: TOKENS - 1] + [_END] * TOKENS)[:TOKENS] for text in plain]
    except (OSError, RuntimeError) as error:
        raise AlbumtoolError(f"cannot load the text model: {file} is missing or damaged") from error


def _block(x: Array, weights: Mapping[str, Array]) -> Array:
    normed = norm(x, weights, "layer_norm1", EPSILON)
    query, key, value = (  # (sentences, heads, 64, d / heads)
        linear(normed, weights, f"self_attn.{part}_proj")
        .reshape(len(x), TOKENS, HEADS, -1)
        .transpose(0, 2, 1, 3)
        for part in "qkv"
    )
    mixed = (attention_weights(query, key) @ value).transpose(0, 2, 1, 3).reshape(x.shape)
    x = x + linear(mixed, weights, "self_attn.out_proj")
    hidden = gelu(linear(norm(x, weights, "layer_norm2", EPSILON), weights, "mlp.fc1"))
    return x + linear(hidden, weights, "mlp.fc2")
