"""Names for the kinds of numpy array that pass between the parts."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def standardised(values: Floats) -> Floats:
    deviations = values - values.mean(dtype=np.float64)  # so that equal values give exactly 0
    return deviations / max(float(deviations.std()), 1e-6)
