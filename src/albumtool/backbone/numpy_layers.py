"""A transformer's layers in numpy, with weights under torch's names."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats

Array = NDArray[np.float32]

_MOST_EXPONENT = 40  # keeps out subnormal numbers, which slow a matrix product many times over


def linear(x: Array, weights: Mapping[str, Array], name: str) -> Array:
    flat = x.reshape(-1, x.shape[-1]) @ weights[f"{name}.weight"].T
    flat += weights[f"{name}.bias"]
    return flat.reshape(*x.shape[:-1], -1)


def norm(x: Array, weights: Mapping[str, Array], name: str, epsilon: float = 1e-5) -> Array:
    centred = x - np.einsum("...i->...", x)[..., None] / x.shape[-1]
    variance = np.einsum("...i,...i->...", centred, centred)[..., None] / x.shape[-1]
    centred /= np.sqrt(variance + epsilon)
    centred *= weights[f"{name}.weight"]
    centred += weights[f"{name}.bias"]
    return centred


def gelu(x: Array) -> Array:
    """0.5 x (1 + tanh(0.798 x + 0.0357 x^3)), in one array, and by the faster exp."""
    y = x * x
    y *= -2 * 0.03567741
    y -= 2 * 0.7978846
    y *= x
    np.exp(np.minimum(y, _MOST_EXPONENT, out=y), out=y)
    y += 1
    return np.divide(x, y, out=y)


def sigmoid(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))


def softmax(x: Array, axis: int = -1) -> Array:
    powers = x - x.max(axis, keepdims=True)
    np.exp(np.maximum(powers, -_MOST_EXPONENT, out=powers), out=powers)
    powers /= powers.sum(axis, keepdims=True)
    return powers


def attention_weights(q: Array, k: Array) -> Array:
    """softmax(Q K^T / sqrt(width)), from (..., queries, width) and (..., keys, width)."""
    # Stored keys first, since numpy is slow to reduce many short rows.
    scores = np.empty((k.shape[-2], *q.shape[:-1]), q.dtype)
    np.matmul(k, (q * q.shape[-1] ** -0.5).swapaxes(-1, -2), out=np.moveaxis(scores, 0, -2))
    return np.moveaxis(softmax(scores, axis=0), 0, -1)
