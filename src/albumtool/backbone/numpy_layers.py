"""A transformer's layers in numpy, with weights under torch's names."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Floats

Array = NDArray[np.float32]


def linear(x: Array, weights: Mapping[str, Array], name: str) -> Array:
    flat = x.reshape(-1, x.shape[-1]) @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
    return flat.reshape(*x.shape[:-1], -1)


def norm(x: Array, weights: Mapping[str, Array], name: str, epsilon: float = 1e-5) -> Array:
    centred = x - x.mean(-1, keepdims=True)
    centred /= np.sqrt(np.square(centred).mean(-1, keepdims=True) + epsilon)
    return centred * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def gelu(x: Array) -> Array:
    return 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.03567741 * x * x)))


def sigmoid(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))


def softmax(x: Array) -> Array:
    # The floor keeps out subnormal numbers, which slow a matrix product many times over.
    powers = np.exp(np.maximum(x - x.max(-1, keepdims=True), -40))
    return powers / powers.sum(-1, keepdims=True)
