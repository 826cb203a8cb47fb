"""A cache for what is worked out for many docs at once, and does not change."""

from collections.abc import Callable, Sequence

import numpy as np

from novinka.arrays.column import Array


class Memo:
    """Doc d is kept in the place d % size, so any `size` docs that arrived in a row are kept together."""

    def __init__(self, size: int) -> None:
        self._docs = np.full(size, -1, np.int64)
        self._kept: list[Array] = []

    def of(self, docs: Array, make: Callable[[Array], Sequence[Array]]) -> list[Array]:
        """What `make` gives: arrays with a line for each doc. They are the caller's to change."""
        places = docs % len(self._docs)
        if not self._kept:
            self._kept = [np.zeros((len(self._docs), *lines.shape[1:]), lines.dtype) for lines in make(docs[:0])]
        found = [kept.take(places, axis=0) for kept in self._kept]
        if len(new := np.flatnonzero(self._docs[places] != docs)):
            noted = new[np.unique(places[new], return_index=True)[1]]
            for kept, lines, made in zip(self._kept, found, make(docs[new]), strict=True):
                lines[new] = made
                kept[places[noted]] = lines[noted]
            self._docs[places[noted]] = docs[noted]
        return found
