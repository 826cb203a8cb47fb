"""The published methods against figures worked out by hand, and against their definitions."""

import math
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from novinka.audience import interest, plsi
from novinka.ranking.published import product

approx = pytest.approx

NOW = datetime(2025, 3, 20, 12, tzinfo=UTC)
TREND = np.array([0.5, 0.2, 0.3])  # sport, tech, politics


def click(engine, histories, time=NOW, **more):
    engine.record({"reader": r, "article": a, "time": time, **more} for r, ids in histories.items() for a in ids)


def scores(engine, reader, method, **options):
    return {pick.id: pick.score for pick in engine.recommend(reader, method=method, limit=100, at=NOW, **options)}


@pytest.mark.parametrize(
    ("clicks", "weights", "lifts", "shares"),
    [
        ((6, 3, 1, 4, 12, 4), (1, 1), (1.0, 1.5, 0.7), (0.4950, 0.2970, 0.2079)),
        ((6, 3, 1, 4, 12, 4), (0.5, 1), (1.0, 1.5714, 0.6571), (0.4944, 0.3107, 0.1949)),
        ((0, 1, 0, 0, 0, 0), (1, 1), (0.9091, 1.2121, 0.9091), (0.46875, 0.25, 0.28125)),
        ((0, 0, 0, 0, 0, 0), (1, 1), (1, 1, 1), TREND),
    ],
)
def test_profile(clicks, weights, lifts, shares):
    subjects, public = np.repeat([0, 1, 2] * 2, clicks), np.repeat([0.6, 0.3, 0.1, 0.2, 0.3, 0.5], clicks)
    found = interest.lift(subjects, public, np.repeat(np.repeat(weights, 3), clicks), 3)
    assert found == approx(lifts, abs=1e-4)
    assert interest.predicted(TREND, found) == approx(shares, abs=1e-4)


def test_profile_divides_out_the_trend_of_the_readers_own_region(engine):
    """The same example through the engine, with publics so large that smoothing hardly shows."""
    subjects = ("sport", "tech", "politics")
    engine.add_articles({"id": f"{s}{n}", "category": s, "published": NOW} for s in subjects for n in range(20))
    periods = (21, (6, 3, 1), (600, 300, 100)), (14, (4, 12, 4), (200, 300, 500)), (0, (0, 0, 0), (500, 200, 300))
    for ago, own, public in periods:
        time = NOW - timedelta(ago)
        for subject, mine, everyone in zip(subjects, own, public, strict=True):
            first = 0 if ago == 21 else 6
            click(engine, {"ana": [f"{subject}{first + n}" for n in range(mine)]}, time, region="north")
            click(engine, {f"{ago}-{n}": [f"{subject}19"] for n in range(everyone - mine)}, time, region="north")
        click(engine, {f"south{ago}-{n}": ["tech19"] for n in range(300)}, time, region="south")
    found = scores(engine, "ana", "interest")
    assert [found[f"{subject}18"] for subject in subjects] == approx([0.4950, 0.2970, 0.2079], abs=2e-3)
    lifts = {i.subject: i.lift for i in engine.interests_of("ana", half_life=7, at=NOW).interests}
    sums = np.array([10, 10, 10]) / 8 + np.array([20, 40, 8]) / 4
    assert [lifts[subject] for subject in subjects] == approx((sums + 10) / (10 / 8 + 20 / 4 + 10), abs=5e-3)
    assert scores(engine, "stranger", "interest", region="south")["tech18"] == approx(301 / 303)


def test_a_lone_readers_public_is_what_was_published(engine):
    engine.add_articles(
        {"id": f"{s}{n}", "source": s} for s, count in (("big", 599), ("small", 199)) for n in range(count)
    )
    click(engine, {"ana": [f"small{n}" for n in range(150)]})
    lifts = {i.subject: i.lift for i in engine.interests_of("ana").interests}
    assert lifts == approx({"small": (150 / 0.25 + 10) / 160, "big": 10 / 160})


def test_covisitation_and_the_product(engine):
    engine.add_articles({"id": id, "published": NOW} for id in "abcde")
    click(engine, {"1": "abc", "2": "ab", "3": "bcd", "4": "ad"})
    click(engine, {"4": "a"}, NOW + timedelta(seconds=1))  # counts once
    found = scores(engine, "2", "covisit")
    assert found == approx({"c": 1, "d": 0.6923, "e": 0}, abs=1e-4)
    together = product(np.array([0.2079, 0.2970, 0.4950]), np.array([found[id] for id in "cde"]))
    assert together == approx([0.2079, 0.2148, 0.0495], abs=1e-4)


def test_covisits_halve_in_a_day_and_stop_at_two(engine):
    engine.add_articles({"id": id, "published": NOW} for id in "abcd")
    click(engine, {"3": "d"}, NOW - timedelta(3))
    click(engine, {"1": "ab"}, NOW - timedelta(1))
    click(engine, {"2": "ac", "3": "a", "ana": "a"})
    assert scores(engine, "ana", "covisit") == approx({"c": 1, "b": 0.5, "d": 0})
    assert scores(engine, "ana", "popular") == approx({"c": 1, "b": 2**-24, "d": 2**-72}, rel=1e-6)


@pytest.mark.parametrize(("shared", "chance"), [(2, 0.3352), (5, 0.9437), (8, 0.99996)])
def test_minhash_readers_meet_by_their_overlap(engine, shared, chance):
    pairs, half = 600, (10 + shared) // 2
    for side, numbers in enumerate((range(half), range(half - shared, 10))):
        click(engine, {f"{side}-{pair}": [f"{pair}-{n}" for n in numbers] for pair in range(pairs)})
    clusters = engine._replica.current().audience.minhash.clusters()
    met = (clusters[:pairs] == clusters[pairs:]).any(axis=1).mean()
    assert met == approx(chance, abs=3 * math.sqrt(chance * (1 - chance) / pairs) + 1 / pairs)


def test_one_plsi_round():
    readers, articles = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 2])
    before = np.array([[0.6, 0.4], [0.3, 0.7]]), np.array([[0.5, 0.2], [0.3, 0.3], [0.2, 0.5]])
    memberships, tastes = after = plsi.em_round(readers, articles, *before)
    assert memberships[:, 0] == approx([0.6947, 0.2232], abs=1e-4)
    assert approx(np.array([[0.4300, 0.4902, 0.0797], [0.0973, 0.5083, 0.3944]]), abs=1e-4) == tastes.T
    likelihoods = [np.log((m[readers] * t[articles]).sum(axis=1)).sum() for m, t in (before, after)]
    assert likelihoods == approx([-4.2671, -3.6261], abs=1e-4)


@pytest.mark.parametrize("method", ["covisit", "minhash", "plsi", "cf", "interest-cf", "auto"])
def test_a_new_article_reaches_its_own_community_with_no_refit(engine, method):
    rng = np.random.default_rng(0)
    engine.add_articles({"id": f"{side}{n}", "published": NOW} for side in "xy" for n in range(7))
    click(engine, {f"{s}-{r}": [f"{s}{n}" for n in rng.choice(6, 5, False)] for s in "xy" for r in range(60)})
    engine.maintain(at=NOW)
    click(engine, {f"{side}-{r}": [f"{side}6"] for side in "xy" for r in range(1, 50)})
    for own, other in ("xy", "yx"):
        assert engine.rank(f"{own}-0", [f"{other}6", f"{own}6"], method=method, at=NOW)[0].id == f"{own}6"


def test_the_log_study(engine):
    subjects = ("sport", "tech", "politics")
    engine.add_articles({"id": f"{s}{n}", "category": s} for s in subjects for n in range(20))

    def read(reader, region, ago, counts, first=0):
        ids = [f"{s}{first + n}" for s, count in zip(subjects, counts, strict=True) for n in range(count)]
        click(engine, {reader: ids}, NOW - timedelta(ago), region=region)

    read("ana", "north", 7, (6, 3, 1))
    read("ana", "north", 0, (4, 12, 4), first=6)
    read("bob", "north", 0, (1, 3, 0))
    read("cy", "south", 0, (5, 0, 0))
    found = engine.interests(days=7)
    assert (found.clicks, found.readers, found.subjects) == (39, 3, ["tech", "sport", "politics"])
    assert [(d.periods, d.d1, d.d_infinity, d.pairs) for d in found.drift] == [approx((1, 0.8, 0.4, 1))]
    everyone, north, south = found.regions
    assert (everyone.shares[0], south.shares[1]) == (approx([0.3, 15 / 29]), [None, 1])
    assert (north.to_own, north.to_others, south.to_own) == (approx(0.4), approx(1.6), None)
