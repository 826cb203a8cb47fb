"""Working memory for kernels."""

import numpy as np

from novinka.arrays import Array


class Scratch:
    """Zeros that a kernel borrows and leaves as zeros, so that adding one article never clears a vocabulary's worth."""

    def __init__(self) -> None:
        self._zeros = np.zeros(0, np.float32)

    def zeros(self, length: int) -> Array:
        if length > len(self._zeros):
            self._zeros = np.zeros(2 * length, np.float32)
        return self._zeros
