"""Topic novelty has no fixed weight. It is saved with samples, and served only to trees that ask for it."""

from datetime import UTC, datetime

import numpy as np
import pytest

from novinka.audience.forest import NODE
from novinka.demo import sample_articles
from novinka.ranking import blend
from novinka.ranking.signals import PLACE, SIGNALS

NOW = datetime(2025, 3, 20, 12, tzinfo=UTC)


@pytest.fixture
def novelty(engine):
    """Of some articles, to a reader of others."""
    engine.add_articles(sample_articles(NOW))
    engine.maintain(at=NOW)
    ids = [pick.id for pick in engine.recommend(None, limit=12, at=NOW)]
    engine.record({"reader": "ana", "article": id, "time": NOW} for id in ids[:4])
    return {id: engine.novelty(id, reader="ana", method="topic-rank", at=NOW).score for id in ids[4:]}


def test_it_is_saved_with_a_sample(engine, novelty):
    engine.record([{"reader": "ana", "shown": list(novelty), "time": NOW}])
    rows = engine._replica.current().audience.from_lists.samples.signals.array.reshape(-1, len(SIGNALS) + 1)
    assert min(novelty.values()) > 0
    assert rows[:, PLACE["topic_novelty"]].tolist() == pytest.approx(list(novelty.values()), rel=1e-3)


def test_trees_that_split_on_it_are_served_it(engine, novelty):
    threshold = (min(novelty.values()) + max(novelty.values())) / 2
    nodes = np.array([(threshold, 0, PLACE["topic_novelty"], 1), (0, -50, -1, 0), (0, 50, -1, 0)], NODE)
    model = {"nodes": nodes, "roots": np.zeros(1, np.int32), "recipe": np.array(blend.RECIPE, np.uint64)}
    for kind in ("clicks", "lists"):
        engine._replica.publish_model(f"audience.blend.{kind}", model)
    lifted = {pick.id for pick in engine.rank("ana", list(novelty), at=NOW) if pick.score > 1e-9}
    assert lifted == {id for id, score in novelty.items() if score > threshold}
