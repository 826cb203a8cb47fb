"""Tests that stay valid however often they are looked at."""

import math
from collections.abc import Sequence

TUNING = 1_000  # lists; intervals are tightest at about ten times this, and widen only slowly beyond


def errors_wide(lists: int, alpha: float) -> float:
    """How many standard errors an interval must span to hold at every look at once, with chance 1 - alpha.

    This is Robbins' normal mixture boundary. A single look at 5% would need 1.96.
    """
    return math.sqrt((1 + TUNING / lists) * math.log((1 + lists / TUNING) / alpha**2)) if lists else math.nan


def sample_ratio_p(counts: Sequence[int], shares: Sequence[float]) -> float:
    """A p-value for these counts having been drawn with these shares.

    It is one over the Bayes factor of a Dirichlet mixture, which is a martingale if they were.
    """
    prior = [100 * share for share in shares]
    mixture = math.lgamma(sum(prior)) - math.lgamma(sum(prior) + sum(counts))
    for count, share, before in zip(counts, shares, prior, strict=True):
        mixture += math.lgamma(before + count) - math.lgamma(before) - count * math.log(share)
    return math.exp(-max(mixture, 0))
