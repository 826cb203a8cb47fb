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
def _slots(table: Array, codes: Array, add: bool) -> Array:
    slots, mask = np.empty(len(codes), np.int64), len(table) - 1
    for i, code in enumerate(codes):
        slot = (code * 0x2545F4914F6CDD1D >> 32) & mask
        while table[slot] != code and table[slot] != 0:
            slot = (slot + 1) & mask
        if add:
            table[slot] = code
        slots[i] = slot
    return slots
