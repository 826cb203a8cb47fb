"""Working memory for kernels, so that a request's cost does not grow with the vocabulary or the store."""

import threading

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus

_own = threading.local()


def scratch(corpus: Corpus) -> Array:
    """This thread's table with a zero for every term, or for every doc. A kernel leaves it as it found it."""
    size = max(corpus.vectors.lengths.array.size, corpus.vectors.frequency.array.size)
    table: Array | None = getattr(_own, "table", None)
    if table is None or len(table) < size:
        table = _own.table = np.zeros(2 * size, np.int32)
    return table
