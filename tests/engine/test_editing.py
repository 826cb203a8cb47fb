from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest

from novinka import Engine, InputError, NotFoundError
from novinka.demo import FIRST_READ, sample_articles

NOW = datetime(2026, 3, 8, tzinfo=UTC)
HOUR = timedelta(hours=1)
ARTICLES = {article.id: article for article in sample_articles(NOW)}


@pytest.fixture
def engine(engine):
    engine.add_articles(ARTICLES.values())
    return engine


def offered(engine, at=NOW):
    """Every article that any call names."""
    return {
        *(id for story in engine.stories(limit=200, days=None, at=at) for id in story.articles),
        *(pick.id for pick in engine.read_next(FIRST_READ, at=at)),
        *(pick.id for pick in engine.read_next(FIRST_READ, method="more-like-this", at=at)),
        *(quote.article for quote in engine.catch_up(FIRST_READ, at=at)),
    }


def ids(test):
    return {id for id, article in ARTICLES.items() if test(article)}


def test_a_takedown_holds_until_it_is_removed(engine):
    best = engine.read_next(FIRST_READ, at=NOW)[0].id
    rule = engine.take_down(best)
    engine.add_articles([{"id": best, "text": ARTICLES[best].text + " Sent again.", "published": NOW}])
    assert offered(engine) == ARTICLES.keys() - {best}
    for call in (engine.article, engine.story_of, engine.read_next, engine.catch_up, partial(engine.novelty, read=[])):
        with pytest.raises(NotFoundError):
            call(best)
    engine.remove_rule(rule.id)
    assert offered(engine) == ARTICLES.keys()


@pytest.mark.parametrize("as_rules", [False, True])
def test_embargo_and_expiry_go_by_the_clock(engine, as_rules):
    if as_rules:
        engine.set_rule({"action": "takedown", "article": "x", "until": NOW})
        engine.set_rule({"action": "takedown", "article": "x", "since": NOW + HOUR})
    times = {} if as_rules else {"embargo": NOW, "expires": NOW + HOUR}
    engine.add_articles([{"id": "x", "text": ARTICLES[FIRST_READ].text, "published": NOW - HOUR, **times}])
    assert ["x" in offered(engine, NOW + n * HOUR / 2) for n in (-1, 0, 1, 2, 0)] == [False, True, True, False, True]


@pytest.mark.parametrize(
    ("rule", "where", "kept"),
    [
        ({"source": "Daily Beacon"}, None, lambda a: a.source != "Daily Beacon"),
        (
            {"category": "Transport", "source": "Daily Beacon"},
            None,
            lambda a: (a.category, a.source) != ("Transport", "Daily Beacon"),
        ),
        ({"older_than": 72.01}, None, lambda a: a.published >= NOW - 72 * HOUR),
        ({"language": "de"}, None, lambda a: True),
        (None, {"sources": ["Daily Beacon"]}, lambda a: a.source == "Daily Beacon"),
        (None, {"max_age": 72.01, "languages": "EN-gb"}, lambda a: a.published >= NOW - 72 * HOUR),
        (None, {"categories": ["None such"]}, lambda a: False),
    ],
)
def test_filters_hide_articles_but_a_request_may_start_from_one(engine, rule, where, kept):
    if rule:
        engine.set_rule({"action": "block", **rule})
    assert offered(engine.within(**where or {})) - {FIRST_READ} == ids(kept) - {FIRST_READ}
    assert rule or offered(engine) == ARTICLES.keys()


def test_pins_lead_and_boosts_lift(engine):
    before = [pick.id for pick in engine.read_next(FIRST_READ, at=NOW)]
    engine.set_rule({"action": "boost", "article": before[2], "factor": 100})
    assert engine.read_next(FIRST_READ, at=NOW)[0].id == before[2]
    unrelated = min(ids(lambda article: article.category != "Transport"))
    engine.set_rule({"action": "pin", "article": unrelated, "until": NOW + HOUR})
    assert [pick.id for pick in engine.read_next(FIRST_READ, limit=2, at=NOW)] == [unrelated, before[2]]
    assert unrelated not in [pick.id for pick in engine.read_next(FIRST_READ, at=NOW + HOUR)]
    engine.record([{"reader": "ana", "article": unrelated}])
    assert unrelated not in [pick.id for pick in engine.read_next(FIRST_READ, reader="ana", at=NOW)]


def test_a_takedown_survives_export_and_import(engine):
    engine.take_down("bridge-cause-wire")
    with Engine.open(":memory:") as other:
        other.add_articles(engine.export_articles())
        assert offered(other, None) == ARTICLES.keys() - {"bridge-cause-wire"}


@pytest.mark.parametrize(
    ("rule", "field"),
    [
        ({"action": "hide", "article": "a"}, "action"),
        ({"action": "block"}, "article, source"),
        ({"action": "block", "sorce": "a"}, "rule: 'sorce'"),
        ({"action": "boost", "source": "a"}, "factor"),
        ({"action": "boost", "source": "a", "factor": float("nan")}, "factor"),
        ({"action": "pin", "source": "a"}, "article"),
        ({"action": "pin", "article": "a", "since": NOW, "until": NOW}, "until"),
    ],
)
def test_a_bad_rule_names_its_field(engine, rule, field):
    with pytest.raises(InputError, match=f"^{field}"):
        engine.set_rule(rule)
    assert engine.rules() == []


@pytest.mark.parametrize("wait", [True, False])
def test_erasure_leaves_no_trace(target, tmp_path, wait):
    reader, copy = "reader-to-forget", "bridge-closed-courier"
    with Engine.open(target) as engine:
        engine.add_articles(ARTICLES.values())
        engine.record({"reader": name, "article": FIRST_READ} for name in (reader, "ben"))
        folder = engine._replica.log.database.index_folder
    with Engine.open(target) as engine, Engine.open(target) as follower:
        assert follower.novelty(copy, reader=reader).verdict == "repeat"
        assert engine.erase(reader, wait=wait) == 1
        for each in (engine, follower):
            assert [each.novelty(copy, reader=name).verdict for name in (reader, "ben")] == ["new", "repeat"]
        if not wait:
            engine.maintain()
        follower.follow()
        assert follower._replica.current().history.readers.find(reader) == -1
        assert [event.reader for event in engine.export_events()] == ["ben"]
        files = [*filter(Path.is_file, folder.rglob("*")), *tmp_path.glob("news.db-wal"), *tmp_path.glob("news.db")]
        assert not [path for path in files if reader.encode() in path.read_bytes()]


def test_a_rule_on_a_misspelt_language_is_refused(engine):
    with pytest.raises(InputError, match="'Germn' is unknown"):
        engine.set_rule({"action": "takedown", "language": "Germn"})
    assert engine.rules() == []
