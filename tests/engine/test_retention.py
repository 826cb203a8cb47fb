"""Removing old articles and events. The sample spans a week, of which three days are kept."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
import pytest
from typer.testing import CliRunner

from novinka import Engine, InputError, NotFoundError
from novinka.cli import app
from novinka.demo import sample_articles
from novinka.engine.calls import pruning
from novinka.model.answers import Pruned
from novinka.model.experiment import ServedList
from novinka.ranking.by_novelty import NEXT_METHODS
from novinka.ranking.recommend import RECOMMEND_METHODS
from novinka.search.models import MODELS
from novinka.store import log

NOW, DAY = datetime.now(UTC).replace(microsecond=0), timedelta(days=1)
SAMPLE = sample_articles(NOW)
IDS = {article.id for article in SAMPLE}
KEEP = {"keep_articles": 3, "keep_events": 3, "at": NOW}


def ids(engine):
    return {article.id for article in engine.export_articles()}


def event(kind, article="", days_ago=4, reader="ana", **more):
    return {"reader": reader, "type": kind, "article": article, "time": NOW - days_ago * DAY, **more}


def old(count, words=0):
    text = " ".join(f"word{n}" for n in range(words))
    return [{"id": f"old{n}", "title": f"Report {n}", "text": text, "published": NOW - 99 * DAY} for n in range(count)]


@pytest.fixture
def store(target):
    with Engine.open(target) as engine:
        engine.add_articles(SAMPLE)
        yield engine


def test_a_story_goes_once_all_of_it_is_old(store):
    dates = {article.id: article.published for article in SAMPLE}
    stories = [story.articles for story in store.stories(limit=200, days=None, at=NOW)]
    going = {id for story in stories if max(map(dates.get, story)) < NOW - 3 * DAY for id in story}
    assert "seagrass" in going
    assert "bridge-closed-wire" not in going
    assert store.prune(**KEEP, dry_run=True) == Pruned(articles=len(going))
    assert ids(store) == IDS
    assert store.prune(**KEEP) == Pruned(articles=len(going))
    assert ids(store) == {article.id for article in store.export_articles(revisions=True)} == IDS - going
    assert store.check().articles == len(IDS - going)
    assert store.prune(**KEEP) == Pruned()
    assert store.search("seagrass", at=NOW) == []
    with pytest.raises(NotFoundError):
        store.article("seagrass")


def test_stars_and_pins_keep_their_articles_while_they_stand(store):
    store.record([event("star", id) for id in ("seagrass", "dark-sky", "dentists")])
    store.record(
        [event("unstar", "dark-sky", 3.5), event("unstar", "dentists", 5), event("unstar", "seagrass", 1, "b")]
    )
    store.record([event("star", "night-train", reader="gone")])
    store.erase("gone")
    store.set_rule({"action": "pin", "article": "voting-age"})
    store.set_rule({"action": "pin", "article": "book-prize", "until": NOW})
    store.prune(**KEEP | {"at": NOW + 9 * DAY})
    assert ids(store) == {"seagrass", "dentists", "voting-age"}
    assert sorted(store.starred("ana")) == ["dentists", "seagrass"]
    assert store.article("seagrass") == next(article for article in SAMPLE if article.id == "seagrass")
    store.record([event("unstar", "seagrass", 0)])
    assert store.prune(**KEEP).articles == 1


def test_a_star_that_comes_during_a_run_is_in_time(target, monkeypatch):
    monkeypatch.setattr(pruning, "DOCS_AT_ONCE", 2)
    with Engine.open(target, lag=3600) as engine, Engine.open(target) as other:
        engine.add_articles(old(6))
        pruned = engine.prune(**KEEP, progress=lambda _: other.record([event("star", "old5")]))
        assert (pruned.articles, ids(engine)) == (5, {"old5"})


def test_what_is_left_of_old_events(store):
    store.record([
        event("click", "seagrass"), event("impression", shown=["seagrass", "old-mine"]), event("row", row="top"),
        event("click", "bridge-closed-wire", dwell=40, region="north"), event("mute", source="Daily Beacon"),
        event("read", "cup-upset-wire", 5), event("unread", "cup-upset-wire"), event("click", "old-mine", 1),
    ])  # fmt: skip
    assert store.prune(keep_articles=3, dry_run=True, at=NOW).events == 0
    supposed = store.prune(**KEEP, dry_run=True)
    assert (store.prune(**KEEP), supposed.events, supposed.clicks) == (supposed, 3, 1)
    left = list(store.export_events())
    assert [e.type for e in left] == ["read", "mute", "read", "unread", "click"]
    assert (left[0].dwell, left[0].region) == (None, "")
    assert store.marks("ana", ids(store), at=NOW).read == {"bridge-closed-wire", "old-mine"}
    assert "Daily Beacon" not in {pick.source for pick in store.recommend("ana", limit=200, at=NOW)}
    assert store.record([event("click", "bridge-closed-wire", dwell=40, region="north")]).new == 0


def test_old_served_lists_go_with_the_events(store, monkeypatch):
    monkeypatch.setattr(pruning, "LISTS_AT_ONCE", 2)
    store.start_experiment("box", ["auto", "more-like-this"], at=NOW - 30 * DAY)
    common = {"reader": "ana", "articles": ("seagrass",), "experiment": "box"}
    store.keep_lists([ServedList(id=str(n), time=NOW - n * DAY, **common) for n in range(9)])
    assert store.prune(keep_events=3.5, at=NOW) == Pruned(lists=5)
    assert [served.id for served in store.served_lists()] == ["3", "2", "1", "0"]


def test_importing_again_brings_back_only_what_has_changed(store):
    store.prune(**KEEP)
    before = ids(store)
    assert store.add_articles(SAMPLE).unchanged == len(SAMPLE)
    assert (
        store.add_articles([{"id": "seagrass", "title": "Seagrass thrives", "published": NOW - 7 * DAY}]).revised == 1
    )
    store.prune(**KEEP)
    assert ids(store) == before | {"seagrass"}
    assert [hit.id for hit in store.search("seagrass")] == ["seagrass"]


def random_events(rng, count):
    kinds = ["click"] * 6 + ["read", "unread", "star", "unstar", "dismiss", "catch_up", "not_a_repeat", "impression"]
    for article in rng.choices(SAMPLE, k=count):
        kind, age = rng.choice(kinds), (NOW - article.published) / DAY
        shown = [other.id for other in rng.sample(SAMPLE, 3)] if kind == "impression" else []
        yield event(kind, article.id, age * rng.uniform(0.8, 1), f"r{rng.randrange(8)}", shown=shown)


def answers(engine):
    start = "bridge-reopening-wire"
    return [
        engine.stories(limit=200, days=None, at=NOW),
        engine.topics(at=NOW),
        engine.dynamics(at=NOW),
        engine.profile("r1", at=NOW),
        engine.catch_up(start, reader="r1", at=NOW),
        engine.front_page("r2", at=NOW).rows,
        *(engine.read_next(start, reader="r3", method=method, at=NOW) for method in NEXT_METHODS),
        *(engine.recommend("r4", method=method, at=NOW) for method in RECOMMEND_METHODS),
        *(engine.search("bridge", model=model, reader="r5", at=NOW) for model in MODELS),
    ]


def test_everyone_ends_with_the_answers_of_a_rebuilt_engine(store, target, tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "DOCS_AT_ONCE", 7)
    monkeypatch.setattr(log, "BATCH_ENTRIES", 50)
    store.record(random_events(random.Random(0), 200))
    store.maintain(at=NOW)
    with Engine.open(target) as process, monkeypatch.context() as elsewhere:
        elsewhere.setenv("XDG_CACHE_HOME", str(tmp_path / "host"))  # for PostgreSQL, checkpoints of its own
        with Engine.open(target) as host:
            answers(process), answers(host)
            before = [store.marks(f"r{n}", IDS, at=NOW) for n in range(8)]
            assert store.prune(**KEEP).articles
            kept = ids(store)
            for other in (process, host):  # at once, before any rebuild
                assert {id for story in other.stories(limit=200, days=None, at=NOW) for id in story.articles} == kept
                assert {pick.id for pick in other.recommend("new", limit=200, at=NOW)} <= kept
                assert all({hit.id for hit in other.search("said", model=m, limit=200)} <= kept for m in MODELS)
            for n, marks in enumerate(before):
                after = store.marks(f"r{n}", kept, at=NOW)
                assert (after.read, after.starred) == (marks.read & kept, marks.starred)
            host.maintain(at=NOW)
            process.follow()
            store.backup(tmp_path / "rebuilt.db")
            with Engine.open(tmp_path / "rebuilt.db") as rebuilt:
                assert answers(rebuilt) == answers(store) == answers(process) == answers(host)


def test_a_store_emptied_of_all_that_its_models_knew_goes_on(engine):
    engine.add_articles(SAMPLE)
    engine.record(e for e in random_events(random.Random(1), 100) if e["type"] != "star")
    engine.maintain(at=NOW)
    engine.prune(**KEEP | {"at": NOW + 9 * DAY})
    assert engine.topics() == engine.stories(days=None) == engine.recommend("r1") == engine.front_page("r1").rows == []
    engine.add_articles([{"id": "new", "title": "Otters swim upstream"}, {"id": "next", "title": "Choirs sing"}])
    engine.maintain()
    assert all(engine.search("otters", model=model)[0].id == "new" for model in MODELS)
    assert {article.id for topic in engine.topics() for article in topic.articles} == {"new", "next"}


def test_a_run_that_is_cut_short_leaves_a_sound_store_and_is_finished_later(target, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pruning, "DOCS_AT_ONCE", 2)
    with Engine.open(target) as engine:
        engine.add_articles(old(6))
        with pytest.raises(KeyboardInterrupt):
            engine.prune(**KEEP, progress=interrupt)
    with Engine.open(target) as engine:
        assert engine.check().articles == 4
        engine.maintain(**KEEP)
        assert ids(engine) == set()


def test_maintain_prunes_only_if_asked_and_once_a_day(engine):
    engine.add_articles(old(1))
    left = []
    for count, options in enumerate([{}, KEEP, KEEP | {"at": NOW + DAY / 2}, KEEP | {"at": NOW + DAY}], 1):
        engine.add_articles(old(count))
        engine.maintain(**options)
        left.append(len(ids(engine)))
    assert left == [1, 0, 1, 0]


def test_the_space_is_freed_and_no_word_is_left_on_disk(target):
    def sizes():
        index = sum(file.stat().st_blocks * 512 for file in folder.rglob("*") if file.is_file())
        if "://" not in target:
            return Path(target).stat().st_size, index
        with psycopg.connect(target, autocommit=True) as connection:
            connection.execute("VACUUM FULL novinka_log")
            return connection.execute("SELECT pg_total_relation_size('novinka_log')").fetchone()[0], index

    with Engine.open(target) as engine:
        folder = engine._replica.log.database.index_folder
        engine.add_articles(old(600, 900))
        engine.check()
    before = sizes()
    with Engine.open(target) as engine:
        engine.prune(**KEEP)
    database, index = sizes()
    assert database < before[0] / 3
    assert before[1] - index > sum(len(article["text"]) for article in old(600, 900))
    files = [*folder.rglob("*"), *([] if "://" in target else Path(target).parent.iterdir())]
    assert not [file for file in files if file.is_file() and b"word899" in file.read_bytes()]


@pytest.mark.parametrize("days", [0, -1, float("nan"), 1e9, "30", True, None])
def test_days_that_make_no_sense_remove_nothing(engine, days):
    engine.add_articles(old(1))
    with pytest.raises(InputError, match="keep_articles"):
        engine.prune(keep_articles=days)
    assert ids(engine) == {"old0"}


def test_the_commands(tmp_path):
    def run(*arguments, **variables):
        return CliRunner().invoke(app, ["--db", str(tmp_path / "news.db"), *arguments], env=variables)

    with Engine.open(tmp_path / "news.db") as engine:
        engine.add_articles(old(2))
        assert "--keep-articles" in str(run("prune").exception)
        assert run("prune", "--keep-articles", "30", "--dry-run").stdout == "Would remove 2 articles.\n"
        assert json.loads(run("prune", "--dry-run", "--json", NOVINKA_KEEP_ARTICLES="100").stdout)["articles"] == 0
        assert (run("maintain").exit_code, len(ids(engine))) == (0, 2)
        assert (run("maintain", NOVINKA_KEEP_ARTICLES="30").exit_code, len(ids(engine))) == (0, 0)
        engine.add_articles(old(3))
        assert run("prune", "--keep-articles", "30").stdout == "Removed 1 article.\n"
