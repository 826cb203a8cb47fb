"""Maximum likelihood for the free curve, the regression and each metric."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit, logsumexp

from novinka import metrics
from novinka.evaluation.behaviour.walks import Walks
from novinka.metrics import Estimate, Position, UserModel
from novinka.metrics.rankings import Array
from novinka.metrics.statistics import Spread

SLIP = 0.001  # P@k, SDCG and RR allow no exceptions, and one would make a whole log impossible
Z = 1.96
ODDS = (-12.0, 12.0)  # the range of anything fitted as log-odds

_FAMILIES: dict[str, tuple[Callable[[float], UserModel], str, float, tuple[float, float]]] = {
    "RBP": (metrics.rbp, "p", 0.7, (0.01, 0.99)),
    "INSQ": (metrics.insq, "T", 2, (0.51, 200)),
    "INSQ'": (metrics.adaptive_insq, "T", 2.1, (0.51, 200)),
    "INST": (metrics.inst, "T", 2, (0.51, 200)),
}


class MetricFit(msgspec.Struct):
    name: str  # as `novinka score` takes it
    settings: dict[str, Estimate]
    log_likelihood: float
    continuation: list[float]  # at each rank, over the readers who get there
    behind: float = 0  # the best fit, in AIC; over 10 is decisive


class Regression(msgspec.Struct):
    """The log-odds of going on: intercept + rank x its number + gain x clicks so far + the reader's own term."""

    intercept: Estimate
    rank: Estimate
    gain: Estimate
    reader_spread: Estimate  # the standard deviation of the readers' terms


class _Fit(NamedTuple):
    values: Array
    errors: Array
    log_likelihood: float

    def estimate(self, i: int) -> Estimate:
        return Spread(float(self.values[i]), float(self.errors[i]), 0).within(Z)


def free_curve(walks: Walks) -> tuple[list[Estimate], float]:
    """The chance of going on from each rank but the last, with no shape assumed; and the chance of a click."""
    count = walks.ranks - 1
    fit = _fitted(walks, lambda odds: expit(np.append(odds, 0)), [1.0] * count, [ODDS] * count)
    curve = [Estimate(*expit(msgspec.structs.astuple(fit.estimate(i))).tolist()) for i in range(count)]
    return curve, float(expit(fit.values[-1]))


def metric_fits(walks: Walks) -> list[MetricFit]:
    """Best first. AP is left out: its reader acts on gains that they have not yet seen."""
    fits = [fit_family(walks, family) for family in _FAMILIES]
    fits += [max(_cutoffs(walks, family), key=lambda fit: fit.log_likelihood) for family in ("P", "SDCG")]
    fits.append(_fit_metric(walks, "RR", lambda _: metrics.reciprocal_rank(), [], [])[0])
    aic = [2 * len(fit.settings) - 2 * fit.log_likelihood for fit in fits]
    for fit, own in zip(fits, aic, strict=True):
        fit.behind = own - min(aic)
    return sorted(fits, key=lambda fit: fit.behind)


def fit_family(walks: Walks, family: str) -> MetricFit:
    model, setting, start, bounds = _FAMILIES[family]
    found, fit = _fit_metric(walks, family, lambda values: model(values[0]), [start], [bounds])
    found.name, found.settings = f"{family}({setting}={fit.values[0]:.2f})", {setting: fit.estimate(0)}
    return found


def regression(walks: Walks) -> Regression:
    """Readers' terms are taken to be normal, and are integrated out, so that one with a single list counts too."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(15 if walks.readers > 1 else 1)

    def by_reader(values: Array) -> Array:
        odds = values[0] + values[1] * walks.rank + values[2] * walks.found
        each = [walks.by_reader(expit(odds + values[3] * node), expit(values[4])) for node in nodes]
        return np.asarray(logsumexp(np.array(each) + np.log(weights / weights.sum())[:, None], axis=0))

    start = [1, 0, 0, 0.5 * (walks.readers > 1), -1]
    fit = _maximum(lambda values: by_reader(values).sum(), by_reader, start, [ODDS, (-3, 3), ODDS, (-5, 5), ODDS])
    fit.values[3] = abs(fit.values[3])
    intercept, rank, gain, spread = map(fit.estimate, range(4))
    return Regression(intercept, rank, gain, Estimate(spread.value, max(spread.low, 0), spread.high))


def _cutoffs(walks: Walks, family: str) -> Iterator[MetricFit]:
    for k in range(1, walks.ranks + 1):
        model = {"P": metrics.precision, "SDCG": metrics.sdcg}[family](k)
        found = _fit_metric(walks, f"{family}@{k}", lambda _, model=model: model, [], [])[0]  # type: ignore[misc]
        found.settings["k"] = Estimate(k, np.nan, np.nan)
        yield found


def _fit_metric(
    walks: Walks,
    name: str,
    model: Callable[[Array], UserModel],
    start: Sequence[float],
    bounds: Sequence[tuple[float, float]],
) -> tuple[MetricFit, _Fit]:
    at = Position(np.zeros((walks.ranks + 1, walks.ranks)))
    at.found = np.minimum(walks.found, walks.rank)
    at.gain = np.sign(at.found)  # of the models here only RR asks, and its reader is done after any click

    def table(values: Array) -> Array:
        return np.asarray(np.clip(model(values).continuation(at), SLIP, 1 - SLIP))

    fit = _fitted(walks, table, start, bounds)
    going_on = table(fit.values[:-1])
    reached = walks.reached(going_on, expit(fit.values[-1]))
    curve = (reached * going_on).sum(0) / reached.sum(0)
    return MetricFit(name, {}, fit.log_likelihood, curve[:-1].tolist()), fit


def _fitted(
    walks: Walks, table: Callable[[Array], Array], start: Sequence[float], bounds: Sequence[tuple[float, float]]
) -> _Fit:
    """The last value fitted is the log-odds of a click."""
    return _maximum(
        lambda values: walks.pooled(table(values[:-1]), expit(values[-1])),
        lambda values: walks.by_reader(table(values[:-1]), expit(values[-1])),
        [*start, -1],
        [*bounds, ODDS],
    )


def _maximum(
    pooled: Callable[[Array], float],
    by_reader: Callable[[Array], Array],
    start: Sequence[float],
    bounds: Sequence[tuple[float, float]],
) -> _Fit:
    """Errors allow for each reader's lists being alike (the sandwich estimate), where that makes them wider."""
    scale = 1 + abs(pooled(np.array(start, float))) / 100
    options = {"ftol": 1e-13, "maxiter": 300, "maxcor": 30}
    best = minimize(lambda values: -pooled(values) / scale, start, bounds=bounds, options=options).x
    curvature = -approx_fprime(best, lambda values: approx_fprime(values, pooled, 1e-4), 1e-4).reshape(len(best), -1)
    # Where the log says nothing the curvature is nil, and the error must come out huge.
    strengths, directions = np.linalg.eigh((curvature + curvature.T) / 2)
    covariance = directions / np.maximum(strengths, 1e-3) @ directions.T
    pulls = approx_fprime(best, by_reader, 1e-6).reshape(-1, len(best)) @ covariance
    return _Fit(best, np.sqrt(np.maximum(covariance.diagonal(), np.square(pulls).sum(0))), pooled(best))
