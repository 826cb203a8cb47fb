"""The audience's signals, cut down to what "read next" has time for."""

import numpy as np

from novinka.arrays import Array, kernel
from novinka.audience import Audience, covisits, sightings, trends
from novinka.corpus import Catalog
from novinka.ranking.blend import weights
from novinka.ranking.signals import PLACE

FOLLOWED = 0.2  # of the clicks that a recommendation reads
PER_POINT, MOST_POINTS = 0.3, 3  # of the blend's score; so the audience settles close calls, and no more
_PLACES = np.array([PLACE[name] for name in (*trends.SIGNALS, *covisits.SIGNALS, *sightings.SIGNALS)])


def appeal(audience: Audience, catalog: Catalog, reader: int, doc: int, docs: Array, now: float) -> Array | float:
    """A bonus from -0.9 to 0.9 for each of `docs`: for being popular, opened after `doc`, and not passed over before.

    `reader` is -1 for a stranger, and `now` is in seconds.
    """
    if not (len(docs) and (len(audience.clicks) or len(audience.sightings))):
        return 0
    articles = catalog.article.array[docs]
    trending, popularity = audience.trends.signals(articles, now, True, now)
    votes = covisits.votes(audience.clicks, reader, catalog.article.array[doc : doc + 1], FOLLOWED)
    lifts, fatigue = votes.signals(articles, popularity), audience.sightings.signals(reader, articles, now)
    return _bonus(weights(audience, now, in_visit=True)[_PLACES], trending, lifts, fatigue)


@kernel
def _bonus(weight: Array, trending: Array, lifts: Array, fatigue: Array) -> Array:
    scores, mean = np.zeros(trending.shape[1]), 0.0
    for d in range(len(scores)):
        for s in range(len(trending)):
            scores[d] += weight[s] * trending[s, d]
        for s in range(len(lifts)):
            scores[d] += weight[len(trending) + s] * lifts[s, d]
        for s in range(len(fatigue)):
            scores[d] += weight[len(trending) + len(lifts) + s] * fatigue[s, d]
        mean += scores[d] / len(scores)
    for d in range(len(scores)):
        scores[d] = PER_POINT * min(max(scores[d] - mean, -MOST_POINTS), MOST_POINTS)
    return scores
