"""Names for the array types."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]

# Kernels take an empty array for an argument that is absent, so that each compiles only once.
NO_VECTOR: Floats = np.empty(0)
NO_MATRIX: Floats = np.empty((0, 0))
