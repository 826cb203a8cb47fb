"""Which earlier docs share a telling term with a new one, at about its time."""

import numpy as np

from novinka.arrays import Array, Column, Columns, inline, kernel
from novinka.stories.sketches import Sketches

KEYS = 12  # the first terms of a sketch, under which its doc is filed and looked up
WAYS = 8  # one cache line
BUCKET_BITS = 16
PERIOD = 12 * 86_400  # a doc looks in its own period and the nearer one beside it, so at least six days each way


class Neighbours(Columns):
    """A cache of the last few docs filed under each (term, period). Its fixed size is what keeps the cost flat.

    Periods go by the docs' own times, so one that arrives late still finds those of its day.
    """

    def __init__(self) -> None:
        self.table = Column(np.int64, fill=-1, mutable=True)  # a bucket holds entries newest first: hash << 32 | doc

    def add(self, sketches: Sketches, times: Array, first: int) -> Array:
        """File the docs from `first` on. Returns, for each and for each of its keys, WAYS earlier docs or -1."""
        self.table.pad(WAYS << BUCKET_BITS)
        found = np.full((len(sketches) - first, KEYS, WAYS), -1, np.int32)
        _file(first, sketches.bounds.array, sketches.terms.array, times, self.table.array, found)
        return found


@kernel
def _file(first: int, bounds: Array, terms: Array, times: Array, table: Array, found: Array) -> None:
    for doc in range(first, len(times)):
        own = times[doc] // PERIOD
        beside = own + 1 if times[doc] % PERIOD >= PERIOD // 2 else own - 1
        for key in range(min(KEYS, bounds[doc + 1] - bounds[doc])):
            term, count = terms[bounds[doc] + key], 0
            for period in (own, beside):
                bucket, code = _place(term, period)
                for way in range(WAYS):
                    if count < WAYS and table[bucket + way] >> 32 == code:
                        found[doc - first, key, count] = table[bucket + way] & 0xFFFFFFFF
                        count += 1
            bucket, code = _place(term, own)
            for way in range(WAYS - 1, 0, -1):
                table[bucket + way] = table[bucket + way - 1]
            table[bucket] = code << 32 | doc


@inline
def _place(term: int, period: int) -> tuple[int, int]:
    """Where a key's bucket starts, and 31 bits that tell it from the other keys there."""
    mixed = ((period << 32) + term) * 0x2545F4914F6CDD1D
    return (mixed >> 64 - BUCKET_BITS & (1 << BUCKET_BITS) - 1) * WAYS, mixed >> 17 & 0x7FFFFFFF
