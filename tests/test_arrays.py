import numpy as np

from albumtool.arrays import widened


def test_every_finite_float16_is_widened_to_the_same_bits_as_by_numpy():
    every = np.arange(2**16, dtype=np.uint16).view(np.float16)
    finite = every[np.isfinite(every)].reshape(-1, 64)
    for values in (finite, finite[::3], finite.T):
        assert widened(values).tobytes() == values.astype(np.float32).tobytes()
