"""Ranked lists as the grades of their items, which is all that a measure needs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from novinka.errors import InputError

Array: TypeAlias = NDArray[Any]

BLOCK_CELLS = 1 << 16  # small enough to stay in the processor's cache


class Ragged(NamedTuple):
    """Rows of any lengths, end to end."""

    values: Array
    lengths: Array

    @classmethod
    def of(cls, rows: Iterable[ArrayLike]) -> "Ragged":
        try:
            arrays = [np.asarray(row, float) for row in rows]
            values = np.concatenate([np.zeros(0), *arrays])
        except (TypeError, ValueError):
            raise InputError("expected a list of grades for each ranking, such as [[1, 0, 1], [0, 2]]") from None
        if np.isinf(values).any():
            raise InputError("a grade cannot be infinite")
        return cls(values, np.array([len(row) for row in arrays], int))

    def padded(self, rows: Array, starts: Array) -> Array:
        """These rows as a matrix at least one wide, filled out with NaN."""
        lengths = self.lengths[rows]
        columns = np.arange(max(lengths.max(), 1))
        if not len(self.values):
            return np.full((len(rows), 1), np.nan)
        matrix: Array = self.values.take(starts[rows, None] + columns, mode="clip")
        matrix[(columns >= lengths[:, None]) | (matrix < 0)] = np.nan
        return matrix


class Block:
    """Some lists of about one length. `grades` is NaN where an item is unjudged, and past a list's end."""

    def __init__(self, grades: Array, lengths: Array, known: Array) -> None:
        self.grades, self.lengths, self.known = grades, lengths, known
        self.rank = np.arange(1, grades.shape[1] + 1)

    def top(self, k: int | None) -> "Block":
        if k is None or k >= len(self.rank):
            return self
        return Block(self.grades[:, :k], np.minimum(self.lengths, k), self.known)

    @cached_property
    def highest(self) -> Array:
        """Each list's best known grade, as a column."""
        best: Array = np.fmax.reduce(self.known, axis=1, initial=0, keepdims=True)
        return best


class Rankings:
    """The grade of each item of each list, best rank first. NaN, None or a negative grade means unjudged.

    `known` holds each list's judged grades, whether or not the list found those items. It defaults to the list's own.
    """

    def __init__(
        self,
        grades: Iterable[ArrayLike] | Ragged,
        known: Iterable[ArrayLike] | Ragged | None = None,
        names: Sequence[str] = (),
    ) -> None:
        self.grades = grades if isinstance(grades, Ragged) else Ragged.of(grades)
        self.known = self.grades if known is None else known if isinstance(known, Ragged) else Ragged.of(known)
        if len(self.known.lengths) != len(self):
            raise InputError(f"there are {len(self)} rankings, but known grades for {len(self.known.lengths)}")
        self.names = list(names) or [str(number) for number in range(1, len(self) + 1)]

    def __len__(self) -> int:
        return len(self.grades.lengths)

    def blocks(self) -> Iterator[tuple[Array, Block]]:
        """Each block with its lists' numbers. Lists are grouped by length, so that one long list pads no others."""
        starts, known_starts = (ragged.lengths.cumsum() - ragged.lengths for ragged in (self.grades, self.known))
        bits = np.frexp(np.maximum(self.grades.lengths, self.known.lengths))[1]
        for width in np.unique(bits).tolist():
            alike, step = np.flatnonzero(bits == width), max(BLOCK_CELLS >> width, 1)
            for rows in np.split(alike, range(step, len(alike), step)):
                grades, known = self.grades.padded(rows, starts), self.known.padded(rows, known_starts)
                yield rows, Block(grades, self.grades.lengths[rows], known)
