"""Experiments and judgments as an engine keeps them."""

import json
import math
from datetime import UTC, datetime
from random import Random

import pytest
from typer.testing import CliRunner

from novinka import Engine, InputError, NotFoundError
from novinka.cli import app
from novinka.demo import FIRST_READ, sample_articles
from novinka.evaluation import experiments, judging
from novinka.model.experiment import QUESTIONS, Judgment

METHODS = ["more-like-this", "auto"]
ALL_FIRST = dict.fromkeys(QUESTIONS, "first")


def stock(engine):
    engine.add_articles(sample_articles(datetime.now(UTC).replace(microsecond=0)))
    return engine


def ids(picks):
    return [pick.id for pick in picks]


def test_an_experiments_life(target):
    with Engine.open(target) as engine, Engine.open(target) as other:
        stock(engine)
        assert experiments.read_next(engine, FIRST_READ, reader="ana") == (
            engine.read_next(FIRST_READ, reader="ana"),
            "",
        )
        trial = other.start_experiment("box", METHODS)
        assert engine.experiments() == engine.experiments(running=True) == [trial]
        assert experiments.recommend(engine, "ana").list == ""
        assert experiments.report_on(engine, "box").summary.startswith("Not enough data")

        picks, id = experiments.read_next(engine, FIRST_READ, reader="ana", limit=2)
        arm = experiments.assign(trial, "ana")
        assert picks == engine.read_next(FIRST_READ, reader="ana", limit=2, method=METHODS[arm])
        engine.record([{"reader": "ana", "article": picks[0].id, "list": id, "dwell": 20}])
        with pytest.raises(InputError, match="stop it first"):
            engine.remove_experiment("box")
        stopped = other.stop_experiment("box")
        assert engine.stop_experiment("box") == stopped
        engine.record([{"reader": "ana", "article": picks[1].id, "list": id}])  # too late
        assert experiments.read_next(engine, FIRST_READ, reader="ana").list == ""

        found = experiments.report_on(other, "box").arms[arm]
        means = {name: outcome.mean.value for name, outcome in found.outcomes.items()}
        assert (found.readers, found.lists) == (1, 1)
        assert means == {"click_through": 0.5, "long_reads": 0.5, "r_score": 100, "visits": 1, "time_spent": 20}
        engine.remove_experiment("box")
        assert (engine.experiments(), engine.served_lists()) == ([], [])


@pytest.mark.parametrize(
    ("name", "methods", "options", "cause"),
    [
        ("box", ["latest", "auto"], {"on": "recommend"}, "already an experiment"),
        ("second", METHODS, {}, "'box' is running on next"),
        ("second", ["popular", "auto"], {}, "'popular' is not for an experiment on next"),
        ("second", METHODS, {"on": "page"}, "not one of next, recommend"),
        ("second", METHODS, {"design": "thesis", "goal": "visits"}, "goal"),
        ("second", METHODS, {"shares": [1, 0]}, "shares"),
        ("x" * 101, METHODS, {}, "limit of 100"),
    ],
)
def test_what_cannot_start(engine, name, methods, options, cause):
    running = engine.start_experiment("box", METHODS)
    with pytest.raises(InputError, match=cause):
        engine.start_experiment(name, methods, **options)
    assert engine.experiments() == [running]


def test_the_method_that_readers_click_wins(engine):
    """A simulation: four in five readers of `latest` click, and one in five of the others."""
    trial = stock(engine).start_experiment("front", ["popular", "latest"], on="recommend")
    random, clicks = Random(1), []
    for reader in map(str, range(400)):
        picks, id = experiments.recommend(engine, reader, limit=2)
        if random.random() < (0.2, 0.8)[experiments.assign(trial, reader)]:
            clicks.append({"reader": reader, "article": picks[0].id, "list": id})
    engine.record(clicks)
    report = experiments.report_on(engine, "front")
    assert report.summary == "On click through, latest is better than popular."
    assert report.arms[1].outcomes["visits"].finding == "not enough data"  # nobody has come back


def test_an_interleaved_pick_is_its_own_methods(engine):
    methods = ["more-like-this", "auto", "idf"]
    stock(engine).start_experiment("mix", methods, design="thesis")
    picks, id = experiments.read_next(engine, FIRST_READ, reader="ana")
    [served] = engine.served_lists()
    assert (served.id, list(served.articles)) == (id, ids(picks))
    assert {0, 1, 2} <= set(served.arms)
    for pick, arm in zip(picks, served.arms, strict=True):
        assert arm < 0 or pick in engine.read_next(FIRST_READ, reader="ana", method=methods[arm])


def test_a_click_on_the_front_page_is_not_the_lists(engine):
    stock(engine).start_experiment("box", ["auto", "auto"], design="team-draft")
    picks, _ = experiments.read_next(engine, FIRST_READ, reader="ana", limit=2)
    engine.record([{"reader": "ana", "article": picks[0].id, "row": "top"}, {"reader": "ana", "article": picks[1].id}])
    rates = [arm.outcomes["click_through"].mean.value for arm in experiments.report_on(engine, "box").arms]
    assert rates == [arm == engine.served_lists()[0].arms[1] for arm in (0, 1)]


def test_erasing_a_reader_takes_their_lists_and_judgments(target, tmp_path):
    with Engine.open(target) as engine:
        stock(engine).start_experiment("box", METHODS)
        for reader in ("forget-me-please", "ana"):  # neither has any event
            picks, _ = experiments.read_next(engine, FIRST_READ, reader=reader)
            judging.record(engine, reader, judging.Pair(FIRST_READ, *ids(picks)[:2]), ALL_FIRST)
        engine.erase("forget-me-please")
        assert not any(b"forget-me" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        engine.backup(tmp_path / "copy.db")
    with Engine.open(tmp_path / "copy.db") as copy:
        assert [kept.reader for kept in (*copy.served_lists(), *copy.judgments())] == ["ana", "ana"]
        assert copy.experiment("box").methods == tuple(METHODS)


def test_a_judgment_notes_what_each_method_preferred(engine):
    assert judging.next_pair(engine, "ana") is None
    pair = judging.next_pair(stock(engine), "ana", Random(0))
    judging.record(engine, "ana", pair, ALL_FIRST)
    assert judging.next_pair(engine, "ana", Random(0)) != pair

    best, worse = ids(engine.read_next(FIRST_READ, limit=judging.DEPTH))[:2]
    assert judging.record(engine, "bo", judging.Pair(FIRST_READ, best, worse), ALL_FIRST).methods["auto"] == "first"
    again = judging.record(engine, "bo", judging.Pair(FIRST_READ, worse, best), ALL_FIRST)
    assert (again.methods["auto"], engine.judgments("bo"), list(engine.export_events())) == ("second", [again], [])
    with pytest.raises(InputError, match="novelty"):
        judging.record(engine, "bo", pair, ALL_FIRST | {"novelty": "both"})
    with pytest.raises(InputError, match="three different"):
        judging.record(engine, "bo", pair._replace(first=pair.second), ALL_FIRST)
    with pytest.raises(NotFoundError):
        judging.record(engine, "bo", pair._replace(first="nowhere"), ALL_FIRST)


def test_two_copies_are_never_a_pair(engine):
    stock(engine)
    for seed in range(40):
        _, *pair = judging.next_pair(engine, "ana", Random(seed))
        assert {engine.novelty(a, read=[b]).verdict for a, b in (pair, pair[::-1])} != {"repeat"}


def test_agreement_by_hand():
    choices = {"relevance": "first", "novelty": "second", "interest": "neither", "read_next": "first"}
    sides = ["first"] * 18 + ["second"] * 6
    found = judging.agreement(
        Judgment(reader=f"r{n % 2}", article=f"a{n}", first="b", second="c", choices=choices, methods=methods)
        for n, methods in enumerate({"auto": side, "idf": "neither"} for side in sides)
    )
    relevance, novelty, interest, _ = found.questions.values()
    assert (found.comparisons, found.judges, relevance.choices, interest.choices) == (24, 2, 24, 0)
    assert (novelty.agreement["auto"].value, novelty.agreement["idf"].value) == (0.25, 0.5)
    assert relevance.agreement["auto"].low == pytest.approx(0.75 - 2.0687 * math.sqrt(0.75 * 0.25 / 23), abs=1e-4)
    assert math.isnan(interest.agreement["auto"].value)


def test_the_commands(tmp_path):
    def novinka(*arguments):
        return CliRunner().invoke(app, ["--db", str(tmp_path / "news.db"), *arguments], catch_exceptions=False).stdout

    with Engine.open(tmp_path / "news.db") as engine:
        stock(engine)
        assert "No pair has been judged" in novinka("judgments")
        novinka("experiments", "start", "box", *METHODS, "--share", "3", "--share", "1", "--goal", "long_reads")
        experiments.read_next(engine, FIRST_READ, reader="ana")
        judging.record(engine, "ana", judging.Pair(FIRST_READ, *ids(engine.read_next(FIRST_READ))[:2]), ALL_FIRST)
    assert "box (running)" in novinka("experiments", "list")
    novinka("experiments", "stop", "box")
    assert "Planned as 75% : 25%" in novinka("experiments", "report", "box")
    report = json.loads(novinka("experiments", "report", "box", "--json"))
    assert (sum(arm["lists"] for arm in report["arms"]), report["experiment"]["goal"]) == (1, "long_reads")
    assert "1 comparison by 1 judge." in novinka("judgments")
    assert json.loads(novinka("judgments", "--json"))["questions"]["novelty"]["agreement"]["auto"]["value"] == 1
    novinka("experiments", "remove", "box")
    assert json.loads(novinka("experiments", "list", "--json")) == []
