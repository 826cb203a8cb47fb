"""Strings numbered in order of first appearance: words, terms, article ids, readers, sources."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from novinka.arrays.column import Array, Column, Columns
from novinka.arrays.kernels import inline, kernel

PADDING = 8  # names are read eight bytes at a time, so a buffer must go on this far past its last name
_RECENT = 1 << 14
_MIX = np.uint64(0x9E3779B97F4A7C15)


def packed(strings: Sequence[str]) -> tuple[Array, Array]:
    """The strings as one padded UTF-8 buffer, and its len(strings) + 1 bounds."""
    parts = [b"", *[string.encode(errors="replace") for string in strings]]
    bounds = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    parts.append(bytes(PADDING))
    return np.frombuffer(bytearray().join(parts), np.uint8), bounds


class Names(Columns):
    """A hash table in columns. The same string under two tags, such as a word in two languages, is two names."""

    def __init__(self) -> None:
        self.data = Column(np.uint8)
        self.bounds = Column(np.int64, [0])
        self.tags = Column(np.uint16)
        # A slot holds 32 bits of the hash above the name's number + 1. The seed keeps collisions from being planned.
        self.slots = Column(np.uint64, np.zeros(16), mutable=True)
        self.seed = Column(np.uint64, [secrets.randbits(64)], mutable=True)

    def __len__(self) -> int:
        return len(self.tags)

    def __getitem__(self, number: int) -> str:
        bounds = self.bounds.array
        return self.data.array[bounds[number] : bounds[number + 1]].tobytes().decode()

    def since(self, first: int) -> list[str]:
        """Every name from this number on. They must hold no line break."""
        bounds = self.bounds.array[first:]
        lines = np.insert(self.data.array[bounds[0] :], bounds[1:] - bounds[0], ord("\n"))
        return lines.tobytes().decode().split("\n")[:-1]

    def find(self, name: str) -> int:
        """Its number, or -1."""
        encoded = name.encode(errors="replace")
        return _find(self.slots.array, self.data.array, self.bounds.array, self.tags.array, self.seed.array, encoded)

    def find_all(self, names: Sequence[str]) -> Array:
        return self._number_strings(names, add=False)

    def add_all(self, names: Sequence[str]) -> Array:
        """Their numbers, giving the next free ones to those not seen before."""
        return self._number_strings(names, add=True)

    def _number_strings(self, names: Sequence[str], add: bool) -> Array:
        buffer, bounds = packed(names)
        return self.number_spans(buffer, bounds[:-1], bounds[1:], np.zeros(len(names), np.uint16), add)

    def number_spans(self, buffer: Array, starts: Array, stops: Array, tags: Array, add: bool) -> Array:
        """The number of each span of a padded buffer; -1 for an unknown one, unless it is to be added."""
        numbers = np.empty(len(starts), np.int32)
        done, room = 0, 0
        while True:
            table = self.slots.array, self.data.reserve(room), self.bounds.reserve(1), self.tags.reserve(1)
            done, count = _number(*table, self.seed.array, len(self), buffer, starts, stops, tags, add, numbers, done)
            if count > len(self):
                self.tags.set_length(count)
                self.bounds.set_length(count + 1)
                self.data.set_length(self.bounds.array[-1])
            if done == len(starts):
                return numbers
            room = stops[done] - starts[done] + PADDING
            if 2 * count >= len(self.slots):
                self.slots.adopt(_doubled(self.slots.array))


@intrinsic  # type: ignore[untyped-decorator]
def _load(_: Any, array: Any, offset: Any) -> Any:
    """Eight bytes from any offset, as one integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        word = context.get_value_type(types.uint64)
        return builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), word.as_pointer()), align=1)

    return types.uint64(array, types.int64), generate


@inline
def _piece(array: Array, offset: int, left: int) -> Any:
    """The first `left` bytes from here, at most eight."""
    half = np.uint64(4 * max(min(left, 8), 0))  # a shift by all 64 bits would be undefined
    return _load(array, offset) & ~(~np.uint64(0) << half << half)


@inline
def _mixed(code: Any, piece: Any) -> Any:
    code = (code ^ piece) * _MIX
    code = (code ^ code >> np.uint64(32)) * _MIX
    return code ^ code >> np.uint64(32)


@inline
def _same(one: Array, one_start: int, other: Array, other_start: int, length: int) -> bool:
    difference = np.uint64(0)
    for at in range(0, length, 8):
        difference |= _piece(one, one_start + at, length - at) ^ _piece(other, other_start + at, length - at)
    return bool(difference == 0)


@kernel
def _number(
    slots: Array, data: Array, bounds: Array, tags: Array, seed: Array, count: int,
    buffer: Array, starts: Array, stops: Array, given_tags: Array, add: bool, numbers: Array, done: int,
) -> tuple[int, int]:  # fmt: skip
    """Fill `numbers` from `done` on, until finished or out of room. Returns how far it got, and the name count."""
    mask, high = np.uint64(len(slots) - 1), np.uint64(32)
    # Text repeats a few short words. Those last met are kept whole in a table that fits the CPU's cache.
    recent = np.zeros((_RECENT if len(starts) - done > _RECENT else 1, 3), np.uint64)
    for i in range(np.uint64(done), np.uint64(len(starts))):
        start, length, tag = starts[i], stops[i] - starts[i], given_tags[i]
        head, tail = _piece(buffer, start, length), _piece(buffer, start + min(length, 8), length - 8)
        label = np.uint64(tag) << high | np.uint64(min(length, 17) + 1) << np.uint64(48)
        code = _mixed(_mixed(seed[0] + label, head), tail)
        kept = code & np.uint64(len(recent) - 1)
        if (recent[kept, 0] == head) & (recent[kept, 1] == tail) & ((recent[kept, 2] ^ label) >> high == 0):
            numbers[i] = np.int32(recent[kept, 2])
            continue
        for offset in range(16, length, 8):
            code = _mixed(code, _piece(buffer, start + offset, length - offset))
        code = code * _MIX >> high
        place, number = code & mask, -1
        while slots[place] and number < 0:
            if slots[place] >> high == code:
                other = int(np.int32(slots[place])) - 1
                if bounds[other + 1] - bounds[other] == length and tags[other] == tag:
                    number = other if _same(buffer, start, data, bounds[other], length) else -1
            place = (place + np.uint64(1)) & mask
        if number < 0 and add:
            end = bounds[count] + length
            if 2 * count >= len(slots) or end + PADDING > len(data) or count >= min(len(tags), len(bounds) - 1):
                return np.int64(i), count  # type: ignore[return-value]
            for offset in range(length):
                data[bounds[count] + offset] = buffer[start + offset]
            number, bounds[count + 1], tags[count] = count, end, tag
            count += 1
            slots[place] = code << high | np.uint64(count)
        numbers[i] = number
        if length <= 16 and number >= 0:
            recent[kept, 0], recent[kept, 1], recent[kept, 2] = head, tail, label | np.uint64(number)
    return len(starts), count


@kernel
def _find(slots: Array, data: Array, bounds: Array, tags: Array, seed: Array, name: bytes) -> int:
    """Making these small arrays takes a fraction of the time here that it does in Python."""
    buffer, span, number = np.zeros(len(name) + PADDING, np.uint8), np.array([0, len(name)]), np.empty(1, np.int32)
    for i in range(len(name)):
        buffer[i] = name[i]
    untagged, zero, add = np.zeros(1, np.uint16), np.int64(0), np.bool_(False)  # a literal would compile it again
    _number(slots, data, bounds, tags, seed, zero, buffer, span[:1], span[1:], untagged, add, number, zero)  # type: ignore[arg-type]
    return int(number[0])


@kernel
def _doubled(slots: Array) -> Array:
    larger = np.zeros(2 * len(slots), np.uint64)
    mask = np.uint64(len(larger) - 1)
    for slot in slots:
        if slot:
            place = slot >> np.uint64(32) & mask
            while larger[place]:
                place = (place + np.uint64(1)) & mask
            larger[place] = slot
    return larger
