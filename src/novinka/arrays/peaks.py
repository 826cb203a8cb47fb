"""Finding a long column's highest values without reading the rest: the newest articles, or the most read."""

from collections.abc import Iterator

import numpy as np

from novinka.arrays.column import Array, Column, Columns
from novinka.arrays.kernels import kernel

BLOCK = 256
_FIRST_BLOCKS = 16


class Peaks(Columns):
    """The highest value in each block of a column, whose values never fall."""

    def __init__(self) -> None:
        self.highest = Column(np.float64, fill=-np.inf, mutable=True)

    def note(self, values: Array, changed: Array) -> None:
        """Call this with the places that are new, or have risen."""
        self.highest.pad(-(-len(values) // BLOCK))
        _raise(self.highest.array, values, changed)

    def widening(self, values: Array, above: float = -np.inf) -> Iterator[tuple[float, Array]]:
        """Ever lower floors, each with the places that reach it, last first. The last has all that are `above`."""
        highest, blocks = self.highest.array, _FIRST_BLOCKS
        while blocks < len(highest) and (floor := float(np.partition(highest, -blocks)[-blocks])) > above:
            yield floor, _reaching(highest, values, floor)
            blocks *= 4
        yield above, self.above(values, above)

    def above(self, values: Array, least: float) -> Array:
        """The places of the values above this one, last first."""
        return _reaching(self.highest.array, values, np.nextafter(least, np.inf))


@kernel
def _raise(highest: Array, values: Array, changed: Array) -> None:
    for place in changed:
        highest[place // BLOCK] = max(highest[place // BLOCK], values[place])


@kernel
def _reaching(highest: Array, values: Array, floor: float) -> Array:
    blocks = np.flatnonzero(highest >= floor)
    places, count = np.empty(len(blocks) * BLOCK, np.int64), 0
    for block in blocks[::-1]:
        for place in range(min((block + 1) * BLOCK, len(values)) - 1, block * BLOCK - 1, -1):
            places[count] = place
            count += values[place] >= floor
    return places[:count]
