"""Names for the kinds of array in use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Pixels = NDArray[np.uint8]
Colour = tuple[int, int, int]  # one RGB pixel
