"""From signals to one score: fixed weights, corrected by trees once the log has taught some."""

from typing import NamedTuple

import numpy as np
import xxhash

from novinka.arrays import Array
from novinka.audience import Audience, Learner
from novinka.ranking.scene import Scene, Taste
from novinka.ranking.shelf import best
from novinka.ranking.signals import PLACE, SIGNALS, signals, topic_novelty

# For a reader with no crowd; in a crowd, at the start of a visit and within one; and where we know what was shown.
# fmt: off
WEIGHTS = {          # alone  start  within lists
    "age":            (-1.2,  -0.15, -0.1,  -0.3),
    "coverage":       (0.7,   0.2,   0.2,   0.1),
    "quiet":          (0.2,   0.0,   0.0,   0.0),
    "interest":       (0.3,   0.4,   0.2,   0.5),
    "content":        (2.0,   0.7,   0.7,   0.7),
    "novelty":        (0.5,   0.3,   0.3,   0.3),
    "clicks_10m":     (0.0,   0.3,   0.3,   0.05),
    "clicks_1h":      (0.3,   0.0,   0.7,   0.15),
    "clicks_6h":      (0.1,   0.1,   0.05,  0.1),
    "clicks_1w":      (0.0,   -0.1,  -0.1,  0.0),
    "alike_10m":      (0.0,   0.75,  0.0,   0.0),
    "alike_1h":       (0.0,   0.05,  0.05,  0.0),
    "rate_1h":        (0.0,   0.0,   0.0,   0.3),
    "rate_1d":        (0.0,   0.0,   0.0,   0.3),
    "pull_1h":        (0.0,   0.0,   0.0,   0.1),
    "pull_1d":        (0.0,   0.0,   0.0,   0.3),
    "next":           (0.0,   0.0,   0.15,  0.05),
    "same_path":      (0.0,   0.0,   0.15,  0.0),
    "soon":           (0.0,   0.05,  0.55,  0.05),
    "together":       (0.1,   0.2,   0.3,   0.1),
    "region":         (0.0,   0.4,   0.2,   0.2),
    "subject_lately": (0.0,   0.15,  0.2,   0.2),
    "fatigue":        (-0.7,  -0.5,  -0.5,  -0.5),
    "opened":         (-3.0,  -2.0,  -2.0,  -1.0),
}
# fmt: on
ALONE, START, WITHIN, LISTS = np.array([WEIGHTS.get(name, (0, 0, 0, 0)) for name in SIGNALS], np.float32).T
HALF_A_CROWD = 200  # clicks a day, at which the weights are midway between a lone reader's and a crowd's
SHORTLIST = 40  # of a recommendation's candidates go on to the trees

# A sample holds the signals, and last the fixed score. The trees also see some of them against the other candidates.
_RELATIVE = ("age", "interest", "content", "clicks_10m", "clicks_1h", "clicks_1d", "shown_10m", "shown_1h", "rate_1h")
RELATIVE = np.array([*(PLACE[name] for name in _RELATIVE), PLACE["rate_1d"], PLACE["alike_1h"]])
RECIPE = xxhash.xxh3_64_intdigest(repr((SIGNALS, WEIGHTS, RELATIVE.tolist())).encode())


class Blended(NamedTuple):
    """Columns are docs."""

    docs: Array
    signals: Array
    effects: Array  # what each signal adds to each score
    scores: Array  # like the log of a chance of a click

    def taking(self, places: Array) -> "Blended":
        return Blended(self.docs[places], self.signals[:, places], self.effects[:, places], self.scores[places])

    def sample(self, scene: Scene, taste: Taste, *, with_topics: bool = True) -> Array:
        """A row for each doc, at the precision that samples are kept in. Only here is topic novelty worked out."""
        rows = np.empty((len(self.docs), len(SIGNALS) + 1), np.float16)
        rows[:, :-1], rows[:, -1] = self.signals.T, self.scores - self.scores.max()
        if with_topics:
            rows[:, PLACE["topic_novelty"]] = topic_novelty(scene, taste, self.docs)
        return rows


def crowdedness(audience: Audience, now: float) -> float:
    """From 0 for a lone reader, towards 1."""
    clicks = audience.trends.daily_clicks(now)
    return clicks / (clicks + HALF_A_CROWD)


def weights(audience: Audience, now: float, *, in_visit: bool) -> Array:
    crowd = crowdedness(audience, now)
    mixed: Array = (1 - crowd) * ALONE + crowd * (
        LISTS if audience.trends.has_lists() else WITHIN if in_visit else START
    )
    return mixed


def fixed(scene: Scene, taste: Taste, docs: Array) -> Blended:
    rows = signals(scene, taste, docs)
    effects = weights(scene.audience, scene.now, in_visit=taste.visit > 0)[:, None] * rows
    return Blended(docs, rows, effects, effects.sum(axis=0, dtype=np.float64))


def blend(scene: Scene, taste: Taste, docs: Array, shortlist: int) -> Blended:
    """Best first, with the editors' boosts. The trees reorder the first `shortlist`."""
    found = fixed(scene, taste, docs)
    found = found.taking(best(found.scores, len(docs)))
    if len(docs) and (learner := serving(scene.audience)):
        head = found.taking(np.arange(min(shortlist, len(docs))))
        sample = head.sample(scene, taste, with_topics=learner.forest.reads(PLACE["topic_novelty"]))
        effects = learner.forest.effects(features(sample, np.array([len(head.docs)]))).T
        effects -= effects.mean(axis=1, keepdims=True)
        learned = effects.sum(axis=0)
        effects[RELATIVE] += effects[len(SIGNALS) + 1 :]
        found.effects[:, :shortlist] += effects[: len(SIGNALS)]
        found.scores[:shortlist] += learned
        found.scores[shortlist:] += min(found.scores[:shortlist].min() - head.scores.min(), 0)
    if scene.boosts is not None:
        found.scores[:] += np.log(scene.boosts[found.docs])
    return found.taking(best(found.scores, len(docs)))


def serving(audience: Audience) -> Learner | None:
    """Whose trees are in use: those from lists where there are any lists, and else those from clicks."""
    learner = audience.from_lists if audience.trends.has_lists() else audience.from_clicks
    return learner if has_trees(learner) else None


def has_trees(learner: Learner) -> bool:
    """Trees that another release fitted on other signals do not count."""
    return len(learner.forest) > 0 and int(learner.recipe.array[0]) == RECIPE


def features(samples: Array, sizes: Array) -> Array:
    """What the trees see, for the rows of groups of these sizes."""
    samples = samples.astype(np.float32)
    compared = samples[:, RELATIVE]
    means = np.add.reduceat(compared, sizes.cumsum() - sizes) / sizes[:, None].astype(np.float32)
    return np.hstack((samples, compared - means.repeat(sizes, axis=0)))
