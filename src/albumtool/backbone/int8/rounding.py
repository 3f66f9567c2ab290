"""A linear layer's weights in int8."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.numpy_layers import Array

_ROWS = 64  # rounded at a time, which the processor's cache holds


@dataclass(frozen=True)
class Int8Layer:
    """Computes `x @ levels * step + bias`."""

    levels: NDArray[np.int8]  # (inputs, outputs)
    step: Array
    bias: Array

    def giving(self, shift: Array | float, scale: Array | float) -> "Int8Layer":
        """With (y - shift) / scale for its output y."""
        return Int8Layer(self.levels, self.step / scale, (self.bias - shift) / scale)

    def split(self, parts: int) -> list["Int8Layer"]:
        pieces = (np.split(array, parts, -1) for array in (self.levels, self.step, self.bias))
        return list(map(Int8Layer, *pieces))


def smoothing(weight: Array, spread: Array) -> Array:
    """What to divide each input channel by, and multiply its weights by (Xiao et al., 2023).

    Plain int8 fails on this model because a few channels hold huge activations.
    """
    # A channel that is quiet on the few calibration pictures must not be blown up.
    spread = np.maximum(spread, 0.3 * np.median(spread))
    reach = np.sqrt(np.einsum("oi,oi->i", weight, weight) / len(weight)) + 1e-8
    return np.sqrt(spread / reach)


def to_int8(weight: Array, bias: Array, mean_input: Array, scale: Array | float = 1) -> Int8Layer:
    """The layer for inputs that come as x / `scale`, exact where x is `mean_input`."""
    levels = np.empty(weight.shape[::-1], np.int8)
    step, lost = np.empty_like(bias), np.empty_like(bias)
    for start in range(0, len(weight), _ROWS):
        rows = slice(start, start + _ROWS)
        scaled = weight[rows] * scale
        step[rows] = _step(scaled)
        scaled /= step[rows, None]
        rounded = np.rint(scaled)
        levels[:, rows] = rounded.astype(np.int8).T
        scaled -= rounded
        lost[rows] = times(scaled, mean_input / scale)
    return Int8Layer(levels, step, bias + step * lost)


def times(weight: Array, vector: Array) -> Array:
    """Not by BLAS, whose idle threads would spin on the cores that are decoding photos."""
    return np.einsum("oi,i->o", weight, vector)


def _step(weight: Array) -> Array:
    """Without VNNI, x86 multiplies two neighbouring weights by bytes and adds them in 16 bits.

    That cannot overflow while the pair sums to 128 or less, which leaves finer steps than the
    usual remedy of 7-bit weights.
    """
    pairs = weight[:, ::2] + weight[:, 1::2]
    largest = np.maximum(np.abs(weight).max(1), np.abs(pairs).max(1))
    return np.maximum(largest, 1e-12) / 127
