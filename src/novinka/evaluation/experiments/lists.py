"""Who gets which method, and how methods share one list."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import accumulate
from random import Random

import xxhash

from novinka.model.experiment import Experiment, ServedList

THESIS_PICKS = 2
OWN_TOP = 10  # the least that is asked of each method, since the R-score is taken on its own order
NOBODY = -1


def assign(experiment: Experiment, reader: str) -> int:
    """A reader's arm. It is the same in every process, and unrelated to their arm in any other experiment."""
    point = xxhash.xxh3_64_intdigest(f"{experiment.name}\n{reader}".encode()) / 2**64
    return bisect_right(list(accumulate(experiment.shares[:-1])), point)


def serve(
    experiment: Experiment, rank: Callable[[str, int], Sequence[str]], *, id: str, reader: str, at: datetime, limit: int
) -> ServedList:
    """The list for one request. `rank(method, limit)` gives a method's articles, best first.

    `id` must be new for each request: it names the list in the reader's events, and seeds the order of the picks.
    """
    if experiment.design == "ab":
        arm = assign(experiment, reader)
        rankings = {arm: rank(experiment.methods[arm], limit)}
        picks = dict.fromkeys(rankings[arm], arm)
    else:
        if experiment.design == "thesis":
            limit = min(limit, THESIS_PICKS * len(experiment.methods))
        random = Random(id)
        rankings = {arm: rank(method, max(limit, OWN_TOP)) for arm, method in enumerate(experiment.methods)}
        picks = team_draft(list(rankings.values()), limit, random)
        if experiment.design == "thesis":
            picks = dict(random.sample(list(picks.items()), len(picks)))
    return ServedList(
        id=id,
        reader=reader,
        time=at,
        articles=tuple(picks),
        experiment=experiment.name,
        arms=tuple(picks.values()),
        rankings={arm: tuple(a for a in ranking if a in picks) for arm, ranking in rankings.items()},
    )


def team_draft(rankings: Sequence[Sequence[str]], limit: int, random: Random) -> dict[str, int]:
    """Articles in order, each with the arm that picked it. In every round the arms pick once, in a random order.

    From the round in which an arm runs out, picks are nobody's: the low ranks would count against the others alone.
    """
    picks: dict[str, int] = {}
    remaining, fair = [iter(ranking) for ranking in rankings], True
    while len(picks) < limit:
        this_round = []
        for arm in random.sample(range(len(rankings)), len(rankings)):
            article = next((a for a in remaining[arm] if a not in picks), None)
            if article is None:
                fair = False
            else:
                picks[article] = arm
                this_round.append(article)
        if not this_round:
            break
        if not fair:
            picks.update(dict.fromkeys(this_round, NOBODY))
    return dict(list(picks.items())[:limit])
