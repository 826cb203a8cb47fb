"""C/W/L (Moffat, Thomas and Scholer, CIKM 2013): a metric is a reader's chance of going on from each rank."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from novinka.errors import InputError
from novinka.metrics.rankings import Array, Ragged

SUMMED_RANKS = 100_000  # how far past a list's end we follow a model that has no formula for its tail


class Position:
    """Where readers stand: a row for each list, and a column for each rank."""

    def __init__(self, gain: Array, first: int = 1, found_before: Array | None = None) -> None:
        self.gain = gain
        self.rank = np.arange(first, first + gain.shape[1], dtype=float)
        self._found_before = found_before

    @cached_property
    def found(self) -> Array:
        """The gain so far, this rank's included."""
        found = self.gain.cumsum(1)
        return found if self._found_before is None else found + self._found_before[:, None]


class Expectation(NamedTuple):
    score: float  # gain per item seen
    depth: float  # items seen; NaN for RR and AP on a list with no gain
    total_gain: float
    residual: float  # how much the score could rise if all that is unjudged or unlisted had gain 1; NaN for RR and AP


class Curves(NamedTuple):
    C: Array  # the chance of going on from each rank
    W: Array  # each rank's share of attention
    L: Array  # the chance that each rank is the last one seen


@dataclass(frozen=True)
class UserModel:
    """A metric, defined by its continuation function: `UserModel(lambda at: 0.9 - 0.3 * at.gain)`.

    `tail(n, found, gain)` is how many ranks a reader sees once they pass rank `n` with `found`, if each holds `gain`.
    Without it, those ranks are summed one by one.
    """

    continuation: Callable[[Position], Array | float]
    tail: Callable[[int, Array, float], Array | float] | None = None
    needs_gain: bool = False  # only gain makes this reader stop, so a list without any has no depth

    def score(self, gains: ArrayLike) -> Expectation:
        """Measure one list of gains from 0 to 1. NaN or None means unjudged."""
        matrix = _one_list(gains)
        (score,), (depth,) = self.expect(Position(np.nan_to_num(matrix)))
        total = score * depth if score else 0
        return Expectation(float(score), float(depth), float(total), float(self.at_best(matrix)[0] - score))

    def curves(self, gains: ArrayLike) -> Curves:
        """C, W and L at each rank of one list."""
        matrix = np.nan_to_num(_one_list(gains))
        return Curves(*(curve[0] for curve in self.curves_at(Position(matrix))))

    def curves_at(self, at: Position, depth: int | None = None) -> Curves:
        going_on = np.broadcast_to(self._going_on(at), at.gain.shape)
        reached = _reached(going_on)[:, :-1]
        return Curves(going_on, reached / self.expect(at, depth=depth)[1][:, None], reached * (1 - going_on))

    def expect(self, at: Position, beyond: float = 0, depth: int | None = None) -> tuple[Array, Array]:
        """Each list's score and expected depth, if every rank past its end, down to `depth`, holds gain `beyond`."""
        reached = _reached(self._going_on(at))
        last, found = len(at.rank), at.gain.sum(1)
        if self.tail and depth is None:
            tail = reached[:, -1] * self.tail(last, found, beyond)
        else:
            tail = reached[:, -1] * self._summed_tail(last, found, beyond, depth or last + SUMMED_RANKS)
        expected = reached[:, :-1].sum(1) + tail
        score = (np.vecdot(reached[:, :-1], at.gain) + beyond * tail) / expected
        return score, np.where(self.needs_gain & (found == 0), np.nan, expected)

    def at_best(self, gains: Array, depth: int | None = None) -> Array:
        """The scores if all that is unjudged (NaN) or unlisted had gain 1."""
        if self.needs_gain:
            return np.full(len(gains), np.nan)
        return self.expect(Position(np.nan_to_num(gains, nan=1)), 1, depth)[0]

    def _going_on(self, at: Position) -> Array:
        """One row, if it is the same for every list."""
        chances = np.asarray(self.continuation(at), float)
        if not (chances.min() >= 0 and chances.max() <= 1):
            raise InputError("a continuation function must return chances, from 0 to 1")
        return np.broadcast_to(chances, np.broadcast_shapes(chances.shape, (1, len(at.rank))))

    def _summed_tail(self, last: int, found: Array, gain: float, depth: int) -> Array:
        found, which = np.unique(found, return_inverse=True)
        seen, remaining = np.zeros(len(found)), np.ones(len(found))
        while last < depth and remaining.max() > 1e-16:
            step = min(depth - last, 1000, 1 + 1_000_000 // len(found))
            reached = _reached(self._going_on(Position(np.full((len(found), step), gain), last + 1, found)))
            seen += remaining * reached[:, :-1].sum(1)
            last, found, remaining = last + step, found + step * gain, remaining * reached[:, -1]
        return seen[which]


def _reached(going_on: Array) -> Array:
    """The chance of reaching each rank, and the one after the last."""
    reached = np.ones((len(going_on), going_on.shape[1] + 1))
    np.cumprod(going_on, axis=1, out=reached[:, 1:])
    return reached


def _one_list(gains: ArrayLike) -> Array:
    values = Ragged.of([gains]).values
    if len(wrong := values[(values < 0) | (values > 1)]):
        raise InputError(f"a gain must be from 0 to 1, not {wrong[0]:g}; divide grades by the highest one")
    return values[None] if len(values) else np.full((1, 1), np.nan)
