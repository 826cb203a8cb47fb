"""Fitting the blend's trees with LightGBM, and the trial on later data that decides which blend serves."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.audience import Learner
from novinka.audience.forest import Forest, flattened
from novinka.audience.samples import Choices
from novinka.ranking.blend import features
from novinka.ranking.signals import SIGNALS

LEAST_CHOICES = 500
HELD_OUT = 0.15  # the latest choices, on which no contender was fitted
SURE = 0.5  # standard errors by which a contender must beat the blend that is serving

PARAMETERS = {
    "objective": "lambdarank",
    "lambdarank_truncation_level": 40,
    "lambdarank_norm": False,
    "learning_rate": 0.06,
    "num_leaves": 16,
    "min_data_in_leaf": 100,
    "min_sum_hessian_in_leaf": 5.0,
    "lambda_l2": 50.0,
    "feature_fraction": 0.4,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class Trial(NamedTuple):
    quality: dict[str, float]  # of "fixed", "serving" and "fitted", on the later choices
    winner: Mapping[str, Array] | None  # the forest to serve from now on, if that changes


def is_due(learner: Learner) -> bool:
    """Whenever a third of the samples are new."""
    return bool(len(learner.samples) - learner.tried.array[0] >= max(LEAST_CHOICES, learner.samples.held // 3))


def trial(choices: Choices, serving: Mapping[str, Array]) -> Trial:
    """Fit on the earlier choices. The later ones decide between that fit, the serving forest and the fixed weights."""
    earlier, later = choices.split(int(len(choices.sizes) * (1 - HELD_OUT)))
    forests = {"fixed": Forest(), "serving": Forest(serving), "fitted": Forest(fit(earlier))}
    rows = features(later.signals, later.sizes)
    merits = {name: merit(rows[:, len(SIGNALS)] + f.effects(rows).sum(axis=1), later) for name, f in forests.items()}
    quality = {name: float(values.mean()) for name, values in merits.items()}
    leader = max(quality, key=lambda name: quality[name])
    gains = merits[leader] - merits["serving"]
    wins = gains.mean() > SURE * gains.std() / np.sqrt(len(gains))
    return Trial(quality, forests[leader].model() if wins else None)


def fit(choices: Choices) -> dict[str, Array]:
    """Trees that correct the fixed score, so that a small log can do little harm."""
    import lightgbm

    rows = features(choices.signals, choices.sizes)
    data = lightgbm.Dataset(rows, choices.chosen, group=choices.sizes, init_score=rows[:, len(SIGNALS)])
    trees = int(np.clip(1.5 * np.sqrt(len(choices.sizes)), 30, 200))
    return flattened(lightgbm.train(PARAMETERS, data, trees).dump_model())


def merit(scores: Array, choices: Choices) -> Array:
    """For each group, the mean of 1 / log2(1 + rank) over the articles chosen."""
    group, starts = np.arange(len(choices.sizes)).repeat(choices.sizes), choices.sizes.cumsum() - choices.sizes
    chosen = choices.chosen[np.lexsort((-scores, group))]
    ranks = np.arange(len(group)) - starts[group] + 1
    merits: Array = np.bincount(group, chosen / np.log2(1 + ranks)) / np.bincount(group, chosen)
    return merits
