"""Means with intervals. Every mean here is a ratio of two sums over independent units: queries, or readers."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from novinka.metrics.rankings import Array

ALPHA = 0.05
RESAMPLES = 1_000
LEAST_RESAMPLED = 20  # units; with fewer, resampling gives intervals that are far too narrow


class Estimate(msgspec.Struct, frozen=True):
    """NaN stands for what the data cannot tell."""

    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


class Ratio(NamedTuple):
    """Each unit's part of the numerator and of the denominator. For a plain mean, every weight is 1."""

    parts: Array
    weights: Array

    @property
    def mean(self) -> float:
        return float(self.parts.sum() / self.weights.sum()) if self.weights.any() else np.nan

    @property
    def values(self) -> Array:
        """Each unit's own value; NaN for one with no weight."""
        return self.parts / np.where(self.weights > 0, self.weights, np.nan)

    def summed_by(self, groups: Array, count: int) -> "Ratio":
        return Ratio(np.bincount(groups, self.parts, count), np.bincount(groups, self.weights, count))


class Spread(NamedTuple):
    value: float
    error: float  # the standard error
    units: int

    def within(self, errors: float) -> Estimate:
        return Estimate(self.value, self.value - errors * self.error, self.value + errors * self.error)


def spread(ratio: Ratio, less: Ratio | None = None) -> Spread:
    """A mean, or the difference of two over the same units, by the delta method.

    A unit may count in both (a paired design) or have weight in only one (separate groups).
    """
    value, pulls, counted = ratio.mean, _pulls(ratio), ratio.weights > 0
    if less is not None:
        value, pulls, counted = value - less.mean, pulls - _pulls(less), counted | (less.weights > 0)
    units = int(counted.sum())
    return Spread(value, float(np.sqrt(pulls @ pulls * units / (units - 1))) if units > 1 else np.nan, units)


def t_interval(ratio: Ratio, less: Ratio | None = None) -> Estimate:
    """Student's 95% interval."""
    from scipy.special import stdtrit

    found = spread(ratio, less)
    return found.within(float(stdtrit(found.units - 1, 1 - ALPHA / 2)))


def paired_p(ratio: Ratio, other: Ratio) -> float:
    """The two-sided p-value of the paired t-test."""
    from scipy.special import stdtr

    value, error, units = spread(ratio, other)
    return float(2 * stdtr(units - 1, -abs(value) / error)) if error else float(value == 0)


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected for how many there are."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [float(p) for p in corrected.clip(max=1)]


def resampled(ratios: Sequence[Ratio]) -> Array:
    """Each ratio's mean in each bootstrap sample of the units. All share the samples, so differences are paired."""
    sums: Array = np.array(ratios)
    units, random = sums.shape[2], np.random.default_rng(0)
    draws = (np.bincount(random.integers(units, size=units), minlength=units) for _ in range(RESAMPLES))
    parts, weights = np.array([sums @ draw for draw in draws]).T
    return parts / np.where(weights > 0, weights, np.nan)  # type: ignore[no-any-return]


def percentile_interval(value: float, samples: Array, units: int) -> Estimate:
    samples = samples[~np.isnan(samples)]
    if units < LEAST_RESAMPLED or not len(samples):
        return Estimate(value, np.nan, np.nan)
    return Estimate(value, *np.quantile(samples, [ALPHA / 2, 1 - ALPHA / 2]).tolist())


def _pulls(ratio: Ratio) -> Array:
    """How far each unit moves the mean."""
    return (ratio.parts - ratio.mean * ratio.weights) / (ratio.weights.sum() or np.nan)
