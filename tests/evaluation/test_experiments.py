"""With -s, the simulations print their rates."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novinka import Event, InputError
from novinka.evaluation.experiments import assign, report, serve
from novinka.evaluation.experiments.lists import NOBODY, team_draft
from novinka.evaluation.experiments.outcomes import Totals
from novinka.evaluation.experiments.sequential import sample_ratio_p
from novinka.evaluation.experiments.verdict import judge
from novinka.metrics import Ratio
from novinka.model.experiment import Experiment

START = datetime(2025, 3, 1, tzinfo=UTC)
AB = Experiment.checked("trial", ["old", "new"])


def rank(method, limit):
    return [f"{method}{number}" for number in range(limit)]


def click(entry, article, seconds=5, **fields):
    time = entry.time + timedelta(seconds=seconds)
    return Event(reader=entry.reader, type="click", time=time, article=article, list=entry.id, **fields)


def test_assignment_is_stable_follows_the_shares_and_differs_between_experiments():
    assert (
        "".join(str(assign(AB, str(reader))) for reader in range(16)) == "1111010011111000"
    )  # a change would reassign readers
    uneven = Experiment.checked("other", ["old", "new"], shares=[9, 1])
    pairs = Counter((assign(AB, str(reader)), assign(uneven, str(reader))) for reader in range(20_000))
    assert [pairs[key] / 20_000 for key in sorted(pairs)] == pytest.approx([0.45, 0.05, 0.45, 0.05], abs=0.01)


@given(st.lists(st.lists(st.sampled_from("abcdefgh"), unique=True), min_size=2, max_size=3), st.integers(0, 9))
def test_a_draft_is_full_even_and_in_each_methods_order(rankings, limit):
    picks = team_draft(rankings, limit, Random(limit))
    assert len(picks) == min(limit, len(set().union(*rankings)))
    sizes = [list(picks.values()).count(arm) for arm in range(len(rankings))]
    assert max(sizes) - min(sizes) <= 1
    for place, (article, arm) in enumerate(picks.items()):
        assert arm == NOBODY or article == next(a for a in rankings[arm] if a not in list(picks)[:place])


def test_the_thesis_gives_three_methods_two_places_each_anywhere_in_the_list():
    trial = Experiment.checked("trial", ["x", "y", "z"], "thesis")
    lists = [serve(trial, rank, id=str(number), reader="ana", at=START, limit=10) for number in range(1_500)]
    assert {tuple(sorted(entry.articles)) for entry in lists} == {("x0", "x1", "y0", "y1", "z0", "z1")}
    assert all(trial.methods[arm] == a[0] for entry in lists for a, arm in zip(entry.articles, entry.arms, strict=True))
    places = np.bincount([entry.articles.index("x1") for entry in lists]) / 1_500
    assert places == pytest.approx([1 / 6] * 6, abs=0.03)
    assert serve(trial, rank, id="0", reader="ana", at=START, limit=10) == lists[0]


def test_each_outcome_on_a_log_small_enough_to_count():
    reader = next(str(number) for number in range(9) if assign(AB, str(number)) == 1)
    first, second = (serve(AB, rank, id=str(h), reader=reader, at=START + timedelta(hours=h), limit=5) for h in (0, 2))
    events = [
        click(first, "new0", dwell=10),
        click(first, "new4", 60, dwell=20),
        click(first, "new4", 90, dwell=50),
        click(first, "earlier", -9_000, dwell=500),
        click(second, "unlisted", 9_000, dwell=7),
    ]
    found = report(AB, [first, second], events)
    means = {name: outcome.mean.value for name, outcome in found.arms[1].outcomes.items()}
    r_score = 100 * 1.5 / (1 + 2**-0.25)
    assert means == pytest.approx(
        {"click_through": 0.2, "long_reads": 0.1, "r_score": r_score, "visits": 3, "time_spent": 67}
    )
    assert [(arm.readers, arm.lists) for arm in found.arms] == [(0, 0), (1, 2)]
    assert {outcome.finding for outcome in found.arms[1].outcomes.values()} == {"not enough data"}
    assert found.summary.startswith("Not enough data")
    assert report(AB, [], []).summary.startswith("Not enough data")


def live(experiment, appeal, readers, lose=lambda entry, random: False):
    """Readers differ in how much they click, and all look less at lower ranks."""
    random, lists, events = Random(3), [], []
    for reader in range(readers):
        keenness = random.betavariate(3, 9)
        for day in range(random.randint(1, 5)):
            entry = serve(experiment, rank, id=str(len(lists)), reader=str(reader), at=START + timedelta(day), limit=6)
            if not lose(entry, random):
                lists.append(entry)
                for place, article in enumerate(entry.articles):
                    if random.random() < keenness * appeal.get(article[:-1], 1) * 0.9**place:
                        events.append(click(entry, article, dwell=random.expovariate(1 / 30)))
    return report(experiment, lists, events)


@pytest.mark.parametrize(("design", "readers"), [("ab", 12_000), ("team-draft", 6_000)])
def test_a_lift_of_ten_percent_is_found_from_lists_and_events(design, readers):
    found = live(Experiment.checked("trial", ["old", "new"], design), {"new": 1.1}, readers)
    assert found.summary == "On click through, new is better than old."
    assert found.arms[1].outcomes["click_through"].lift == pytest.approx(0.1, abs=0.04)


def test_in_the_thesis_form_a_weak_method_loses_and_a_twin_does_not():
    found = live(Experiment.checked("trial", ["old", "old", "new"], "thesis"), {"new": 0.5}, 1_000)
    assert [arm.outcomes["click_through"].finding for arm in found.arms[1:]] == ["no clear difference", "worse"]
    assert "visits" not in found.arms[0].outcomes


def test_lost_readers_make_the_experiment_invalid():
    found = live(AB, {"new": 2}, 3_000, lambda entry, random: entry.arms[0] == 1 and int(entry.reader) % 4 == 0)
    assert found.summary.startswith("Invalid")
    assert found.arms[1].outcomes["click_through"].finding == "invalid"


def test_the_sample_ratio_check_keeps_its_promise_at_every_look():
    counts = np.random.default_rng(0).multinomial(200, [0.2, 0.8], (400, 50)).cumsum(1).tolist()
    assert np.mean([min(sample_ratio_p(day, [0.2, 0.8]) for day in days) < 0.05 for days in counts]) <= 0.05


def daily_looks(random, readers, days, lift=1.0):
    """Each day's report. Readers come back, and a few of them ask for and click far more than the rest."""
    arms = np.eye(2)[:, random.integers(2, size=readers)]
    habit, keenness = random.lognormal(-1.5, 1, readers), random.beta(2, 30, readers) * ([1, lift] @ arms)
    lists, clicks, long_reads, seconds, visits, utility = np.zeros((6, readers))
    for _ in range(days):
        today = random.poisson(habit)
        clicked = random.binomial(10 * today, keenness)
        lists, clicks, visits = lists + today, clicks + clicked, visits + (today > 0)
        long_reads, seconds = long_reads + random.binomial(clicked, 0.6), seconds + random.gamma(clicked, 40)
        utility = utility + 100 * random.binomial(clicked, 0.6)
        sums = {
            "click_through": (clicks, 10 * lists),
            "long_reads": (long_reads, 10 * lists),
            "r_score": (utility, clicks),
            "visits": (visits, np.sign(lists)),
            "time_spent": (seconds, np.sign(lists)),
        }
        outcomes = {name: [Ratio(top * arm, bottom * arm) for arm in arms] for name, (top, bottom) in sums.items()}
        yield judge(AB, Totals(lists * arms, outcomes)).arms[1].outcomes


@pytest.mark.parametrize(("readers", "trials"), [(200, 200), (3_000, 100)])
def test_a_a_experiments_looked_at_daily_seldom_raise_any_alarm(readers, trials):
    random, alarms = np.random.default_rng(readers), {"better", "worse", "invalid"}
    raised = [
        any(outcome.finding in alarms for look in daily_looks(random, readers, 30) for outcome in look.values())
        for _ in range(trials)
    ]
    print(f"\n{readers} readers: an alarm in {sum(raised)} of {trials}")
    assert np.mean(raised) <= 0.05


def test_a_lift_of_ten_percent_is_nearly_always_found_within_a_month():
    random = np.random.default_rng(0)
    found = [
        any(look["click_through"].finding == "better" for look in daily_looks(random, 20_000, 30, lift=1.1))
        for _ in range(20)
    ]
    print(f"\nfound in {sum(found)} of 20")
    assert np.mean(found) >= 0.8


@pytest.mark.parametrize(
    "wrong",
    [
        {"methods": ["auto"]},
        {"design": "bandit"},
        {"shares": [1, 0]},
        {"shares": [1, 2, 3]},
        {"design": "thesis", "goal": "visits"},
    ],
)
def test_a_meaningless_experiment_is_refused(wrong):
    with pytest.raises(InputError, match=list(wrong)[-1]):
        Experiment.checked(**{"name": "trial", "methods": ["auto", "popular"]} | wrong)
