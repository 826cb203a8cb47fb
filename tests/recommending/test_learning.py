"""The blend learns on simulated sites; and an answer follows from the log and the clock alone."""

import shutil
from datetime import datetime
from functools import cache
from itertools import pairwise

import lightgbm
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recommending.worlds import World, simulate

from novinka import Engine
from novinka.audience import samples
from novinka.audience.forest import Forest, flattened
from novinka.ranking import learning
from novinka.ranking.recommend import RECOMMEND_METHODS
from novinka.ranking.signals import PLACE, SIGNALS


@cache
def log(world):
    articles, clicks, lists = simulate(world)
    shown = [{key: entry[key] for key in ("reader", "time", "shown")} for entry in lists]
    events = sorted(shown + clicks, key=lambda event: event["time"])
    first = {id: event["time"] for event in reversed(events) for id in event.get("shown") or [event["article"]]}
    return [a | {"published": first[a["id"]]} for a in articles if a["id"] in first], events


def answers(engine, events):
    at, listed = datetime.fromisoformat(events[-1]["time"]), next(e["shown"] for e in events[::-1] if "shown" in e)
    readers = [event["reader"] for event in events[-3:]]
    return [
        (engine.recommend(reader, method=method, at=at), engine.rank(reader, listed, method=method, at=at))
        for reader in readers
        for method in RECOMMEND_METHODS
    ]


def saved(engine):
    state = engine._replica.current()
    return [
        (kind.samples.signals.array.tobytes(), kind.samples.marks.array.tobytes())
        for kind in state.audience.learners().values()
    ]


@settings(max_examples=4)
@given(st.integers(0, 2**16))
def test_neither_batching_nor_restarts_change_an_answer(tmp_path_factory, seed):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("store")
    articles, events = log(World(readers=30, days=1, lists=100, articles=30, elsewhere=1, categories=True))
    events = [event | {"region": event["reader"][-1]} for event in events]
    events = [e for e in events[:150] if "shown" not in e] + events[150:]  # clicks alone at first
    for late in rng.integers(0, len(events) - 20, 10):
        events.insert(late + 9, events.pop(late))
    at = datetime.fromisoformat(events[-1]["time"])

    def play(engine, cuts, restart):
        for some, part in ((articles[::2], events[:200]), (articles[1::2], events[200:])):
            engine.add_articles(some)
            for batch in np.split(np.array(part), np.sort(rng.integers(0, len(part), cuts))):
                engine.record(batch.tolist())
            engine = restart(engine)
            if some[0] is articles[0]:
                engine.maintain(at=at)
        return engine

    def reopen(engine):
        engine._replica.checkpoint(0)
        engine.close()
        return Engine.open(folder / "news.db")

    with play(Engine.open(":memory:"), 0, lambda engine: engine) as whole:
        expected = answers(whole, events), saved(whole)
    with play(Engine.open(folder / "news.db"), 30, reopen) as pieces:
        assert (answers(pieces, events), saved(pieces)) == expected
    for checkpoints in filter(lambda path: path.is_dir(), folder.iterdir()):
        shutil.rmtree(checkpoints)
    with Engine.open(folder / "news.db") as replayed:
        assert (answers(replayed, events), saved(replayed)) == expected


def test_the_blend_learns_what_the_fixed_weights_get_wrong(target):
    """On this site, seeing an article again persuades."""
    articles, events = log(World(readers=100, days=2, lists=800, articles=40, fatigue=-1, elsewhere=0))
    past, future = events[:-400], events[-400:]
    tests = [(e, c["article"]) for e, c in pairwise(future) if "shown" in e and "article" in c][:80]

    def places(engine):
        at = datetime.fromisoformat(past[-1]["time"])
        ranked = [([pick.id for pick in engine.rank(e["reader"], e["shown"], at=at)], chosen) for e, chosen in tests]
        return [ids.index(chosen) / len(ids) for ids, chosen in ranked if chosen in ids]

    with Engine.open(target) as engine:
        engine.add_articles(articles)
        engine.record(past)
        before = places(engine)
        engine.maintain()
        after, head = places(engine), engine._replica.log.head()
        assert np.mean(after) < np.mean(before) - 0.03
        engine.maintain()
        assert engine._replica.log.head() == head
        with Engine.open(target) as follower:
            assert places(follower) == after


def choices(signs):
    """Groups of five. The reader takes the most tiring article, or the least, which the fixed score favours."""
    rows = np.random.default_rng(0).normal(size=(len(signs), 5, len(SIGNALS) + 1)).astype(np.float16)
    rows[:, :, -1] = -rows[:, :, PLACE["fatigue"]] / 10
    chosen = np.eye(5, dtype=bool)[(rows[:, :, PLACE["fatigue"]] * np.array(signs)[:, None]).argmax(axis=1)]
    return samples.Choices(rows.reshape(-1, rows.shape[2]), chosen.ravel(), np.full(len(signs), 5))


def test_a_fit_serves_only_while_it_wins_on_later_data():
    none = Forest().model()
    learned = learning.trial(choices([1] * 1000), none).winner
    assert len(learned["roots"])
    changed = choices([1] * 850 + [-1] * 150)
    assert learning.trial(changed, none).winner is None
    assert not len(learning.trial(changed, learned).winner["roots"])  # back to the fixed weights


def test_our_trees_score_as_lightgbms_do():
    rows = np.random.default_rng(0).normal(size=(500, 4)).astype(np.float32)
    booster = lightgbm.train({"verbosity": -1, "num_threads": 1}, lightgbm.Dataset(rows, rows[:, 0] * rows[:, 1]), 20)
    scores, expected = Forest(flattened(booster.dump_model())).effects(rows).sum(axis=1), booster.predict(rows)
    assert scores - scores.mean() == pytest.approx(expected - expected.mean(), abs=1e-5)


def test_samples_are_bounded_and_the_oldest_give_way(monkeypatch):
    monkeypatch.setattr(samples, "ROWS", 10)
    ring = samples.Samples(1, 1, 1, 1)
    for group in range(7):
        ring.save(np.full((3, 2), group), clicked=None if group == 5 else 1)
    kept = ring.choices()
    assert (len(ring.marks), kept.signals[:, 0].tolist()) == (10, [4, 4, 4, 6, 6, 6])
    assert kept.chosen.tolist() == [False, True, False] * 2


@pytest.mark.parametrize("batch", [1, 3, 9])
def test_a_busy_spell_gives_only_so_many_samples(batch):
    ring, times = samples.Samples(1, 100, 1, per_spell=2), np.array([0, 1, 2, 599, 600, 5, 601, 1_200, 1_201.0])
    chosen = [i + place for i in range(0, 9, batch) for place in ring.choose(np.zeros(batch), times[i : i + batch])]
    assert chosen == [0, 1, 4, 5, 7, 8]
