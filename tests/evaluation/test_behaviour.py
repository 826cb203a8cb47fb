"""Simulated readers who follow a known metric. With -s, this prints what was recovered."""

import json
import math
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from novinka import Engine, Event, InputError
from novinka.evaluation.behaviour import study

START = datetime(2025, 3, 1, tzinfo=UTC)
ARTICLES = tuple(f"a{rank}" for rank in range(1, 16))


def log(going_on, impressions, lists=20_000, readers=2_000, lengths=(10,)):
    random = Random(7)
    for number in range(lists):
        reader, time, found = number % readers, START + timedelta(hours=number), 0
        length = random.choice(lengths)
        for rank in range(1, length + 1):
            if random.random() < 0.3:
                found += 1
                yield Event(reader=str(reader), type="click", time=time + timedelta(seconds=rank), article=f"a{rank}")
            if random.random() >= going_on(rank, found, reader):
                break
        shown = ARTICLES[: rank if impressions == "seen" else length]
        yield Event(reader=str(reader), type="impression", time=time, shown=shown)


def squared(m):
    return ((m - 1) / m) ** 2


@pytest.mark.parametrize("impressions", ["seen", "served"])
@pytest.mark.parametrize(
    ("family", "setting", "truth", "going_on"),
    [
        ("RBP", "p", 0.75, lambda rank, found, _: 0.75),
        ("INSQ", "T", 2, lambda rank, found, _: squared(rank + 4)),
        ("INSQ'", "T", 1.5, lambda rank, found, _: squared(rank + 1.5 + max(1.5 - found, 0))),
        ("INST", "T", 3, lambda rank, found, _: squared(rank + 6 - found)),
    ],
)
def test_a_known_reader_is_recovered(impressions, family, setting, truth, going_on):
    found = study(log(going_on, impressions))
    best, estimate = found.metrics[0], found.metrics[0].settings[setting]
    print(f"\n{family} {setting}={truth}, {impressions}: {best.name} {estimate}; next: {found.metrics[1].behind:.0f}")
    assert (found.impressions, best.name.partition("(")[0]) == (impressions, family)
    assert estimate.value == pytest.approx(truth, rel=0.03)
    assert abs(estimate.value - truth) < estimate.high - estimate.low < 0.1 * truth
    assert found.click_chance == pytest.approx(0.3, abs=0.01)
    assert [c.value for c in found.continuation[:3]] == pytest.approx(best.continuation[:3], abs=0.04)


def test_whole_lists_of_many_lengths_are_not_taken_for_scrolling():
    found = study(log(lambda *_: 0.6, "served", lengths=range(4, 16)))
    assert found.impressions == "served"
    assert next(fit for fit in found.metrics if "p" in fit.settings).settings["p"].value == pytest.approx(
        0.6, abs=0.015
    )


@pytest.mark.parametrize(
    ("going_on", "name"), [(lambda rank, found, _: rank < 4, "P@4"), (lambda rank, found, _: not found, "RR")]
)
def test_readers_with_a_fixed_rule(going_on, name):
    assert study(log(going_on, "served", lists=2_000, readers=1)).metrics[0].name == name


@pytest.mark.parametrize("impressions", ["seen", "served"])
def test_the_regression_separates_rank_gain_and_reader(impressions):
    own = [Random(reader).gauss(0, 0.7) for reader in range(2_000)]

    def going_on(rank, found, reader):
        return 1 / (1 + math.exp(-(1.2 + 0.1 * rank - 0.5 * found + own[reader])))

    found = study(log(going_on, impressions)).regression
    for estimate, truth in ((found.intercept, 1.2), (found.rank, 0.1), (found.gain, -0.5), (found.reader_spread, 0.7)):
        assert abs(estimate.value - truth) < estimate.high - estimate.low < abs(truth)


def test_a_thin_log_is_not_enough():
    with pytest.raises(InputError, match=r"not enough data.* the log has 50 "):
        study(log(lambda *_: 0.5, "seen", lists=50))


def test_the_command(tmp_path):
    with Engine.open(tmp_path / "news.db") as engine:
        engine.record(log(lambda *_: 0.5, "seen", lists=3_000))
    command = [sys.executable, "-m", "novinka", "--db", "news.db", "behaviour", "--html", "page.html", "--json"]
    best = json.loads(subprocess.run(command, capture_output=True, cwd=tmp_path, check=True).stdout)["metrics"][0]
    assert best["settings"]["p"]["value"] == pytest.approx(0.5, abs=0.02)
    assert f"{best['name']} fits best" in (tmp_path / "page.html").read_text(encoding="utf-8")
