"""The names that `method` takes, for each call that an experiment can run on."""

from novinka.ranking.by_novelty import NEXT_METHODS
from novinka.ranking.recommend import RECOMMEND_METHODS

METHODS = {"next": NEXT_METHODS, "recommend": RECOMMEND_METHODS}
