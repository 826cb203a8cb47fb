"""Working memory for kernels, so that a call's cost does not grow with the vocabulary or the store."""

import threading

import numpy as np
from numpy.typing import DTypeLike

from novinka.arrays.column import Array


class Scratch(threading.local):
    """Zeros that a kernel borrows, and leaves as it found them. Each thread has its own."""

    def __init__(self, dtype: DTypeLike = np.float32) -> None:
        self._zeros: Array = np.zeros(0, dtype)

    def zeros(self, length: int) -> Array:
        """At least this many."""
        if length > len(self._zeros):
            self._zeros = np.zeros(2 * length, self._zeros.dtype)
        return self._zeros


SLOTS = Scratch(np.uint32)  # for numbering the terms or docs that a kernel meets; shared, to stay in the CPU's cache


def among(numbers: Array, others: Array, limit: int) -> Array:
    """As np.isin, for numbers below the limit, at a cost that does not depend on how far apart they lie."""
    slots = SLOTS.zeros(limit)
    slots[others] = 1
    found = slots.take(numbers).astype(np.bool_)
    slots[others] = 0
    return found
