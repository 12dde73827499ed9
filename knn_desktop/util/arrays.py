"""Names for the array types, and the multiplier that mixes hashes."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Singles = NDArray[np.float32]
Keys = NDArray[np.uint64]  # hashes

MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with its bits well spread
