"""An experiment's report. The risk of a false alarm is 5% for all of its differences and all looks together."""

import math
from collections.abc import Iterable
from typing import Literal

import msgspec
import numpy as np

from novinka.evaluation.experiments.outcomes import Totals, totals
from novinka.evaluation.experiments.sequential import errors_wide, sample_ratio_p
from novinka.metrics import Estimate, Ratio
from novinka.metrics.statistics import ALPHA, spread
from novinka.model import Event
from novinka.model.experiment import Experiment, ServedList

# An interval rests on the normal approximation, which needs this many readers who did the thing counted.
LEAST_READERS = 30
MISMATCH = 0.001

Finding = Literal["better", "worse", "no clear difference", "not enough data", "invalid"]


class Outcome(msgspec.Struct, omit_defaults=True):
    mean: Estimate
    difference: Estimate | None = None  # this and the rest are against the control
    lift: float | None = None  # the difference, as a share of the control's mean
    finding: Finding | None = None


class Arm(msgspec.Struct):
    method: str
    readers: int
    lists: int
    outcomes: dict[str, Outcome]


class Report(msgspec.Struct):
    experiment: Experiment
    summary: str
    arms: list[Arm]
    sample_ratio_p: float | None  # ab: below 0.001, readers were not split as planned, and every finding is "invalid"


def report(experiment: Experiment, served: Iterable[ServedList], events: Iterable[Event]) -> Report:
    """For an experiment that has stopped, leave out the events after its end."""
    return judge(experiment, totals(experiment, served, events))


def judge(experiment: Experiment, found: Totals) -> Report:
    readers, lists = np.count_nonzero(found.lists, axis=1).tolist(), found.lists.sum(1).astype(int).tolist()
    split = sample_ratio_p(readers, experiment.shares) if experiment.design == "ab" else None
    valid = split is None or split >= MISMATCH
    arms = [Arm(*facts, {}) for facts in zip(experiment.methods, readers, lists, strict=True)]
    for name, (control, *others) in found.outcomes.items():
        # Half of the risk goes to the goal and half to the rest, and each is shared between the arms.
        alpha = ALPHA / 2 / len(others) / (1 if name == experiment.goal else len(found.outcomes) - 1)
        floor = 1 if name == "visits" else 0  # everyone has one, so only those who come back tell anything
        arms[0].outcomes[name] = Outcome(_mean(control, lists[0], floor))
        for arm, ratio in zip(arms[1:], others, strict=True):
            outcome = _against(ratio, control, errors_wide(min(arm.lists, lists[0]), alpha), floor)
            mean = _mean(ratio, arm.lists, floor)
            arm.outcomes[name] = Outcome(mean, *outcome[:2], outcome[2] if valid else "invalid")
    return Report(experiment, _summary(experiment, arms), arms, split)


def _active(ratio: Ratio, floor: int) -> int:
    return int(np.count_nonzero(ratio.parts > floor))


def _mean(ratio: Ratio, lists: int, floor: int) -> Estimate:
    found = spread(ratio).within(errors_wide(lists, ALPHA) if _active(ratio, floor) >= LEAST_READERS else math.nan)
    return Estimate(found.value, max(found.low, 0), found.high)


def _against(ratio: Ratio, control: Ratio, errors: float, floor: int) -> tuple[Estimate, float | None, Finding]:
    # It is enough that both would have that many at the better one's rate: a method that nobody clicks can lose.
    sizes = [int(np.count_nonzero(side.weights)) for side in (ratio, control)]
    rate = max(_active(side, floor) / max(size, 1) for side, size in zip((ratio, control), sizes, strict=True))
    enough = round(rate * min(sizes)) >= LEAST_READERS
    difference = spread(ratio, control).within(errors if enough else math.nan)
    lift = difference.value / control.mean if control.mean > 0 else None
    if not difference.excludes_zero:
        return difference, lift, "no clear difference" if enough else "not enough data"
    return difference, lift, "better" if difference.value > 0 else "worse"


def _summary(experiment: Experiment, arms: list[Arm]) -> str:
    goal, control = experiment.goal.replace("_", " "), arms[0].method
    findings = [(arm.method, arm.outcomes[experiment.goal].finding) for arm in arms[1:]]
    if findings[0][1] == "invalid":
        counts = " and ".join(f"{arm.readers:,}" for arm in arms)
        return f"Invalid: {counts} readers is not the planned split. Look for a cache or an error that loses lists."
    if clear := [f"{m} is {finding} than {control}" for m, finding in findings if finding in ("better", "worse")]:
        return f"On {goal}, {' and '.join(clear)}."
    if any(finding == "not enough data" for _, finding in findings):
        return f"Not enough data: {goal} needs at least {LEAST_READERS} active readers for each method."
    return f"Not enough data to tell the methods apart on {goal}. The intervals show how far they may still differ."
