"""From served lists and events to each reader's totals. The reader is the unit: their lists are not independent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from novinka.evaluation.credit import VISIT_GAP, Clicks, credit
from novinka.evaluation.experiments.lists import NOBODY
from novinka.metrics import Rankings, Ratio, per_list
from novinka.metrics.rankings import Array
from novinka.metrics.usage import is_long_read
from novinka.model import Event
from novinka.model.experiment import Experiment, ServedList


class Totals(NamedTuple):
    lists: Array  # how many each arm took part in, by arm and reader
    outcomes: dict[str, list[Ratio]]  # by outcome and arm, over the same readers


def totals(experiment: Experiment, served: Iterable[ServedList], events: Iterable[Event]) -> Totals:
    """`served` may hold other lists too, so that their clicks are not taken for this experiment's."""
    everything = list(served)
    entered: dict[str, datetime] = {}
    for entry in everything:
        if entry.experiment == experiment.name:
            entered[entry.reader] = min(entry.time, entered.get(entry.reader, entry.time))
    theirs = [event for event in events if event.reader in entered]
    pairs = zip(everything, credit(everything, theirs), strict=True)
    credited = [(entry, clicks) for entry, clicks in pairs if entry.experiment == experiment.name]
    readers = {reader: number for number, reader in enumerate(entered)}

    lists, shown, clicked, long_reads, seconds = np.zeros((5, len(experiment.methods), len(readers)))
    for entry, clicks in credited:
        reader = readers[entry.reader]
        for arm in entry.rankings:
            lists[arm, reader] += 1
            shown[arm, reader] += entry.arms.count(arm)
        for article, dwell in clicks.items():
            if (arm := entry.arms[entry.articles.index(article)]) != NOBODY:
                clicked[arm, reader] += 1
                long_reads[arm, reader] += is_long_read(dwell)
                seconds[arm, reader] += min(dwell or 0, VISIT_GAP.seconds)

    present = np.sign(lists)
    outcomes = {
        "click_through": list(map(Ratio, clicked, shown)),
        "long_reads": list(map(Ratio, long_reads, shown)),
        "r_score": [_r_score(credited, arm, readers) for arm in range(len(lists))],
        "time_spent": list(map(Ratio, seconds, present)),
    }
    if experiment.design == "ab":  # all that a reader does is then their one method's doing
        visits, seconds = _activity(entered, [entry for entry, _ in credited], theirs)
        outcomes["visits"] = list(map(Ratio, visits * present, present))
        outcomes["time_spent"] = list(map(Ratio, seconds * present, present))
    return Totals(lists, {name: outcomes[name] for name in experiment.outcomes})


def _r_score(credited: Sequence[tuple[ServedList, Clicks]], arm: int, readers: dict[str, int]) -> Ratio:
    """As in Tomlein's trial: on the method's own order, less the articles that the reader was not given."""
    chosen = [(entry, clicks) for entry, clicks in credited if clicks and arm in entry.rankings]
    rankings = Rankings(
        ([article in clicks for article in entry.rankings[arm]] for entry, clicks in chosen),
        known=([1] * len(clicks) for _, clicks in chosen),
    )
    whose = np.array([readers[entry.reader] for entry, _ in chosen], int)
    return per_list(rankings, ["RScore"])["RScore"].summed_by(whose, len(readers))


def _activity(entered: dict[str, datetime], lists: Iterable[ServedList], events: Iterable[Event]) -> Array:
    """Each reader's visits and seconds of reading, from their first list on. A tab left open counts half an hour."""
    moments, reads = defaultdict[str, list[datetime]](list), defaultdict[str, Clicks](dict)
    for entry in lists:
        moments[entry.reader].append(entry.time)
    for event in events:
        if event.time and event.time >= entered[event.reader]:
            moments[event.reader].append(event.time)
            if event.dwell:  # a page may report one read several times as it goes on
                read = reads[event.reader]
                read[event.article] = max(read.get(event.article) or 0, min(event.dwell, VISIT_GAP.seconds))
    visits = [1 + sum(b - a >= VISIT_GAP for a, b in pairwise(sorted(moments[reader]))) for reader in entered]
    return np.array([visits, [sum(filter(None, reads[reader].values())) for reader in entered]], float)
