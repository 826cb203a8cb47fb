"""Growable arrays, and the parts of the state that own them."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]

_ADDRESS_SPACE = 1 << 28


class Column:
    """One flat array that grows at its end. `array` is its contents, and is replaced whenever the length changes.

    Unless it is `mutable`, a stored value never changes, so a checkpoint only has to write the new end.
    """

    def __init__(self, dtype: DTypeLike, initial: ArrayLike = (), *, fill: float = 0, mutable: bool = False) -> None:
        self.fill, self.mutable = fill, mutable
        self.array: Array = np.array(initial, dtype)
        self._buffer = self.array

    def __len__(self) -> int:
        return len(self.array)

    def append(self, value: Any) -> None:
        self.grow(1)[0] = value

    def extend(self, values: Any) -> None:
        self.grow(len(values))[:] = values

    def grow(self, count: int) -> Array:
        """Add `count` places, and return them for the caller to fill."""
        length = len(self.array)
        self.array = self.reserve(count)[: length + count]
        return self.array[length:]

    def pad(self, length: int) -> None:
        """Reach at least this length, with `fill` in the new places."""
        if length > len(self.array):
            self.grow(length - len(self.array))[:] = self.fill

    def reserve(self, count: int) -> Array:
        """The contents followed by at least `count` spare places. A kernel writes there; `set_length` keeps it."""
        length = len(self.array)
        if length + count > len(self._buffer):
            # Memory costs nothing until it is written to, so grow boldly while that takes little address space.
            bold = min(8 * length, _ADDRESS_SPACE // self.array.itemsize)
            buffer = np.empty(max(length + count, 2 * length, bold), self.array.dtype)
            buffer[:length] = self.array
            self.adopt(buffer, length)
        return self._buffer

    def set_length(self, length: int) -> None:
        self.array = self._buffer[:length]

    def adopt(self, buffer: Array, length: int | None = None) -> None:
        """Use this memory from now on. Its first `length` values are the contents."""
        self._buffer, self.array = buffer, buffer[:length]


class Columns:
    """A part of the derived state. Its Column attributes, and those of its parts, are all that a checkpoint keeps."""

    def columns(self, prefix: str = "") -> Iterator[tuple[str, Column]]:
        for name, value in vars(self).items():
            if isinstance(value, Column):
                yield prefix + name, value
            elif isinstance(value, Columns) and not name.startswith("_"):  # which is borrowed from another part
                yield from value.columns(f"{prefix}{name}.")

    def settle(self) -> None:
        """Called before the columns are saved or replaced: drop caches, and whatever is only provisional."""
        for value in vars(self).values():
            if isinstance(value, Columns):
                value.settle()
