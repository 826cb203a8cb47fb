"""Moffat, Thomas and Scholer's study of how people go down a list, on a log in place of an eye tracker."""

from collections.abc import Iterable
from typing import get_args

import msgspec

from novinka.errors import InputError, UnknownChoiceError
from novinka.evaluation.behaviour import fitting
from novinka.evaluation.behaviour.walks import Impressions, Walks
from novinka.evaluation.credit import credit, shown_lists
from novinka.metrics import Estimate
from novinka.model import Event

LEAST_LISTS, LEAST_CLICKS = 100, 30
LEAST_SEEN = 10  # lists known to have reached a rank, for the curve to go that far


class Behaviour(msgspec.Struct):
    impressions: Impressions
    lists: int
    readers: int
    clicks: int
    click_chance: float  # of an article that is seen
    continuation: list[Estimate]  # from rank 1, 2, ...
    regression: fitting.Regression
    metrics: list[fitting.MetricFit]  # the best fit first


def study(events: Iterable[Event], impressions: Impressions | None = None) -> Behaviour:
    """`impressions` says what they list. By default it is whichever reading shows readers leaving sooner.

    The wrong reading hides their leaving: whole lists all end at the end, and clicks do not thin out in what was seen.
    """
    if impressions not in (None, *get_args(Impressions)):
        raise UnknownChoiceError("impressions", impressions, get_args(Impressions))
    kept = [event for event in events if event.type in ("impression", "click")]
    lists = shown_lists(kept)
    clicks = credit(lists, kept)
    clicked = sum(map(len, clicks))
    if len(lists) < LEAST_LISTS or clicked < LEAST_CLICKS:
        raise InputError(
            f"not enough data: this needs {LEAST_LISTS} impressions and {LEAST_CLICKS} clicks on what they show, "
            f"and the log has {len(lists):,} and {clicked:,}; record events of type impression, with `shown` in order"
        )
    if all(len(entry.articles) == 1 for entry in lists):
        raise InputError("every impression shows one article; give those of one list the same `list` id")
    readings = [Walks(lists, clicks, kind) for kind in ([impressions] if impressions else get_args(Impressions))]
    walks = min(readings, key=lambda walks: fitting.fit_family(walks, "RBP").settings["p"].value)
    curve, click_chance = fitting.free_curve(walks)
    known = int((walks.surely_seen >= LEAST_SEEN).sum())
    fits, regression = fitting.metric_fits(walks), fitting.regression(walks)
    for fit in fits:
        del fit.continuation[known:]
    return Behaviour(
        walks.impressions, len(lists), walks.readers, clicked, click_chance, curve[:known], regression, fits
    )
