"""The published user models, each with the exact sum of its tail. See docs/methods/metrics.md."""

# ruff: noqa: N803  (T is the papers' name)

import numpy as np

from novinka.errors import FieldError
from novinka.metrics.cwl import Position, UserModel
from novinka.metrics.rankings import Array

MAX_RANK = 1_000_000


def precision(k: int = 10) -> UserModel:
    """Sees exactly k items."""
    check_rank("k", k)
    return UserModel(lambda at: at.rank < k, lambda n, found, gain: max(k - n, 0))


def sdcg(k: int = 10) -> UserModel:
    """DCG@k, scaled by that of k perfect items."""
    check_rank("k", k)
    return UserModel(
        lambda at: (at.rank < k) * np.log2(at.rank + 1) / np.log2(at.rank + 2),
        lambda n, found, gain: (np.log2(n + 2) / np.log2(np.arange(n + 2, k + 2))).sum(),
    )


def rbp(p: float = 0.8) -> UserModel:
    """Rank-biased precision: goes on with the same chance everywhere."""
    if not 0 <= p < 1:
        raise FieldError("p", f"must be at least 0 and below 1, not {p:g}")
    return UserModel(lambda at: p, lambda n, found, gain: 1 / (1 - p))


def insq(T: float = 2) -> UserModel:
    """Hopes for gain T, and grows more patient with depth."""
    _check_target(T)
    return UserModel(lambda at: _squared(at.rank + 2 * T), lambda n, found, gain: _inverse_squares(n + 2 * T))


def adaptive_insq(T: float = 2) -> UserModel:
    """INSQ': less patient with each gain, until T is found."""
    _check_target(T)

    def tail(n: int, found: Array, gain: float) -> Array:
        wanted = np.maximum(T - found, 0)
        if not gain:
            return _inverse_squares(n + T + wanted)
        steps = np.floor(wanted)  # for this many ranks, what is wanted falls as fast as the rank rises
        steady = _squared(n + T + wanted)
        return (1 - steady**steps) / (1 - steady) + steady**steps * _inverse_squares(n + steps + T)  # type: ignore[no-any-return]

    return UserModel(lambda at: _squared(at.rank + T + np.maximum(T - at.found, 0)), tail)


def inst(T: float = 2) -> UserModel:
    """As INSQ', but gain beyond T makes the reader less patient still."""
    _check_target(T)

    def tail(n: int, found: Array, gain: float) -> Array:
        return 1 / (1 - _squared(n + 2 * T - found)) if gain else _inverse_squares(n + 2 * T - found)

    return UserModel(lambda at: _squared(at.rank + 2 * T - at.found), tail)


def reciprocal_rank() -> UserModel:
    """Stops at the first gain."""
    return UserModel(lambda at: at.gain == 0, lambda n, found, gain: 0, needs_gain=True)


def average_precision() -> UserModel:
    """Goes on by how much gain lies ahead. Unlike standard AP, it knows only of the gain in the list."""

    def continuation(at: Position) -> Array:
        ahead = (at.gain / at.rank)[:, ::-1].cumsum(1)[:, ::-1]
        chances = np.zeros(ahead.shape)
        np.divide(ahead[:, 1:], ahead[:, :-1], out=chances[:, :-1], where=ahead[:, 1:] > 0)
        return chances

    return UserModel(continuation, lambda n, found, gain: 0, needs_gain=True)


def check_rank(field: str, rank: float) -> int:
    if not 1 <= rank <= MAX_RANK or rank % 1:
        raise FieldError(field, f"must be a whole number from 1 to {MAX_RANK:,}, not {rank:g}")
    return int(rank)


def _check_target(T: float) -> None:
    if not 0.5 <= T <= MAX_RANK:
        raise FieldError("T", f"must be from 0.5 to {MAX_RANK:,}, not {T:g}")


def _squared(m: Array) -> Array:
    return np.square(1 - 1 / m)


def _inverse_squares(m: Array | float) -> Array:
    """The sum of (m / (m + j))² over j from 0."""
    from scipy.special import zeta

    return np.asarray(m * m * zeta(2, m))
