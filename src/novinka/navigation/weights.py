"""Parameters by code. One that was never fitted is 0."""

import numpy as np

from novinka.arrays import Array, Column, Columns, kernel


class Weights(Columns):
    def __init__(self) -> None:
        self.codes = Column(np.int64, [0], mutable=True)  # a hash table in which 0 marks a free slot
        self.values = Column(np.float64, [0], mutable=True)

    def __bool__(self) -> bool:
        return len(self.codes) > 1

    def __getitem__(self, codes: Array) -> Array:
        return self.values.array[_slots(self.codes.array, codes.ravel(), False)].reshape(codes.shape)

    def add_products(self, codes: Array, factors: Array, totals: Array) -> None:
        """Add to each total its line of weights times factors. A single line of either stands for all."""
        _add_products(self.codes.array, self.values.array, codes, factors, totals)

    def replace(self, codes: Array, values: Array) -> "Weights":
        table, slots = numbered(codes)
        self.codes.adopt(table)
        self.values.adopt(np.zeros(len(table)))
        self.values.array[slots] = values
        return self

    def items(self) -> tuple[Array, Array]:
        used = self.values.array != 0
        return self.codes.array[used], self.values.array[used]


def numbered(codes: Array) -> tuple[Array, Array]:
    """A table of these codes, and the slot of each."""
    table = np.zeros(1 << (3 * len(codes) // 2).bit_length(), np.int64)
    return table, _slots(table, codes, True)


@kernel
def _slot(table: Array, code: int) -> int:
    """Where the code is, or would go."""
    mask = len(table) - 1
    slot = (code * 0x2545F4914F6CDD1D >> 32) & mask
    while table[slot] != code and table[slot] != 0:
        slot = (slot + 1) & mask
    return slot


@kernel
def _slots(table: Array, codes: Array, add: bool) -> Array:
    slots = np.empty(len(codes), np.int64)
    for i, code in enumerate(codes):
        slots[i] = _slot(table, code)
        if add:
            table[slots[i]] = code
    return slots


@kernel
def _add_products(table: Array, values: Array, codes: Array, factors: Array, totals: Array) -> None:
    for line in range(len(totals)):
        for i in range(codes.shape[1]):
            factor = factors[min(line, len(factors) - 1), i]
            if factor != 0:
                totals[line] += factor * values[_slot(table, codes[min(line, len(codes) - 1), i])]
