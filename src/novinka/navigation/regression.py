"""One block of a regularised logistic regression, with soft labels and weighted cases."""

import math

import numpy as np

from novinka.arrays import Array, kernel
from novinka.navigation.model import Term
from novinka.navigation.weights import numbered


class Parameters:
    """Those that a term names with a value other than 0."""

    def __init__(self, term: Term, cases: int) -> None:
        self.block, self._shape = term.block, (cases, term.values.shape[1])
        self._used = np.broadcast_to(term.values, self._shape).nonzero()
        table, slots = numbered(np.broadcast_to(term.codes, self._shape)[self._used])
        self.codes, self._named = table[table != 0], ((table != 0).cumsum() - 1)[slots]
        self._order, self._bounds = _grouped(self._named, len(self.codes))
        self._cases = self._used[0][self._order]
        self.values = np.zeros(len(self.codes))
        self._penalties = np.full(len(self.codes), float(self.block.penalty))
        self.multiply(term.values)

    @property
    def penalty(self) -> float:
        return float(self._penalties @ self.values**2 / 2)

    def restrain(self, per_case: Array) -> None:
        """Add this much to a parameter's penalty for each case that uses it."""
        self._penalties += np.bincount(self._named, per_case[self._used[0]], len(self.codes))

    def multiply(self, factors: Array) -> None:
        """Set what the parameters multiply. In a product of two blocks, that is the other block."""
        self._factors = np.broadcast_to(factors, self._shape)[self._used][self._order].astype(np.float64)

    def spread(self) -> Array:
        """Their values, laid out as the term's codes were."""
        spread = np.zeros(self._shape)
        spread[self._used] = self.values[self._named]
        return spread

    def ascend(self, logits: Array, labels: Array, weights: Array) -> float:
        """Take a Newton step in each parameter, keeping the logits up to date. Returns the longest step."""
        design = self._bounds, self._cases, self._factors
        return _ascend(self.values, *design, logits, labels, weights, self._penalties, self.block.floor)


@kernel
def _grouped(groups: Array, count: int) -> tuple[Array, Array]:
    """A counting sort."""
    bounds, order = np.zeros(count + 2, np.int64), np.empty(len(groups), np.int64)
    for group in groups:
        bounds[group + 2] += 1
    for group in range(count):
        bounds[group + 2] += bounds[group + 1]
    for i, group in enumerate(groups):
        order[bounds[group + 1]] = i
        bounds[group + 1] += 1
    return order, bounds


@kernel
def _ascend(
    values: Array, bounds: Array, cases: Array, factors: Array, logits: Array, labels: Array, weights: Array,
    penalties: Array, floor: float,
) -> float:  # fmt: skip
    longest = 0.0
    for j in range(len(values)):
        slope, curvature, largest = -penalties[j] * values[j], penalties[j], 1e-9
        for i in range(bounds[j], bounds[j + 1]):
            case, factor = cases[i], factors[i]
            chance = 1 / (1 + math.exp(-logits[case]))
            slope += weights[case] * (labels[case] - chance) * factor
            curvature += weights[case] * chance * (1 - chance) * factor * factor
            largest = max(largest, abs(factor))
        # Curvature grows at most as exp(the change in a logit). Allowing for that, no step can lower the objective.
        step = max(math.copysign(math.log1p(largest * abs(slope) / curvature) / largest, slope), floor - values[j])
        values[j] += step
        longest = max(longest, abs(step))
        for i in range(bounds[j], bounds[j + 1]):
            logits[cases[i]] += step * factors[i]
    return longest
