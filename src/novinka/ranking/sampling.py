"""Saving what the serving path would have seen, just before a reader's choice is applied."""

import numpy as np

from novinka.arrays import Array
from novinka.ranking.blend import SHORTLIST, fixed
from novinka.ranking.candidates import candidates
from novinka.ranking.scene import Scene, Taste
from novinka.ranking.shelf import best


def save_sample(scene: Scene, steps: Array, acts_before: int) -> None:
    """A list is saved with the articles that it showed; a click, with the shortlist of `recommend`."""
    docs = scene.corpus.catalog.latest.array[steps["article"]]
    arrived, is_list = docs >= 0, steps["listed"][0] > 0
    if arrived.sum() < 1 + is_list or (not is_list and scene.audience.trends.has_lists()):
        return
    taste = Taste(scene, int(steps["reader"][0]), before=acts_before)
    if is_list:
        sample = fixed(scene, taste, docs[arrived]).sample(scene, taste)
        steps["sample"][arrived] = scene.audience.from_lists.samples.save(sample)
    elif docs[0] in (offered := candidates(scene, taste, taste.docs)):
        found = fixed(scene, taste, offered)
        found = found.taking(best(found.scores, SHORTLIST))
        for place in np.flatnonzero(found.docs == docs[0]).tolist():
            scene.audience.from_clicks.samples.save(found.sample(scene, taste), place)
