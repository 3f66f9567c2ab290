"""A linear layer's weights in int8."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.numpy_layers import Array


@dataclass(frozen=True)
class Int8Layer:
    """Computes `x @ levels * step + bias`."""

    levels: NDArray[np.int8]  # (inputs, outputs)
    step: Array
    bias: Array

    def split(self, parts: int) -> list["Int8Layer"]:
        pieces = (np.split(array, parts, -1) for array in (self.levels, self.step, self.bias))
        return list(map(Int8Layer, *pieces))


def smoothing(weight: Array, spread: Array) -> Array:
    """What to divide each input channel by, and multiply its weights by (Xiao et al., 2023).

    Plain int8 fails on this model because a few channels hold huge activations.
    """
    # A channel that is quiet on the few calibration pictures must not be blown up.
    spread = np.maximum(spread, 0.3 * np.median(spread))
    reach = np.sqrt(np.square(weight).mean(0)) + 1e-8
    return np.sqrt(spread / reach)


def to_int8(weight: Array, bias: Array, mean_input: Array) -> Int8Layer:
    """Without VNNI, x86 multiplies two neighbouring weights by bytes and adds them in 16 bits.

    That cannot overflow while the pair sums to 128 or less, which leaves finer steps than the
    usual remedy of 7-bit weights.
    """
    pairs = weight[:, ::2] + weight[:, 1::2]
    largest = np.maximum(np.abs(weight).max(1), np.abs(pairs).max(1))
    step = np.maximum(largest, 1e-12) / 127
    levels = np.rint(weight / step[:, None])
    # What rounding does to the average input goes back in through the bias.
    bias = bias + (weight @ mean_input - step * (levels @ mean_input))
    return Int8Layer(levels.astype(np.int8).T, step, bias)
