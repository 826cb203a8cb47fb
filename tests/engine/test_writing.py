import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta, timezone

import pytest

from novinka import Article, BadRowsError, Engine, InputError, NotFoundError, StoreError
from novinka.model import Added, Recorded
from novinka.model.article import MAX_TEXT
from novinka.store import Writer

FIRST = {"id": "a", "title": "Ferry fares rise", "text": "Fares rise by 4 percent.", "desk": {"editors": [1, 2]}}
CORRECTED = FIRST | {"text": "Fares rise by 14 percent."}


@pytest.fixture
def engine(target):
    with Engine.open(target) as engine:
        yield engine


def test_an_id_is_the_identity(engine):
    assert engine.add_articles([FIRST, FIRST | {"id": "b"}, FIRST]) == Added(new=2, unchanged=1)
    assert engine.add_articles([CORRECTED]) == Added(revised=1)
    assert engine.article("a") == Article(
        id="a", title=FIRST["title"], text=CORRECTED["text"], metadata={"desk": FIRST["desk"]}
    )
    assert [article.id for article in engine.export_articles()] == ["b", "a"]
    assert [article.id for article in engine.export_articles(revisions=True)] == ["a", "b", "a"]


@pytest.mark.parametrize("rows", [[FIRST, CORRECTED], [FIRST, CORRECTED, FIRST], [{"text": "No id."}, {"url": "u"}]])
def test_adding_the_same_rows_again_changes_nothing(engine, rows):
    engine.add_articles(rows)
    before = list(engine.export_articles(revisions=True))
    assert engine.add_articles(rows) == Added(unchanged=len(rows))
    assert list(engine.export_articles(revisions=True)) == before


def test_an_article_can_be_reverted(engine):
    engine.add_articles([FIRST, CORRECTED])
    assert engine.add_articles([FIRST]) == Added(revised=1)
    assert engine.article("a").text == FIRST["text"]


def test_a_missing_or_future_date_is_the_time_first_seen_and_stays(engine):
    before = datetime.now(UTC).replace(microsecond=0)
    engine.add_articles([FIRST, {"id": "b", "published": before + timedelta(days=400)}])
    first_seen = engine.story_of("a").started
    assert before <= first_seen == engine.story_of("b").started <= datetime.now(UTC)
    engine.add_articles([CORRECTED])
    assert engine.story_of("a").started == first_seen


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({}, "needs an id"),
        ("text", "named fields"),
        ({"id": "a\nb"}, "id: holds a line break"),
        ({"id": "x", "published": "soon"}, "published: 'soon' is not a time"),
        ({"id": "x", "title": ["a"]}, "title: expected text"),
        ({"id": "x", "text": "\ud800"}, "text: holds half"),
        ({"id": "x", "text": "a" * (MAX_TEXT + 1)}, "text: 2,000,001 characters"),
        ({"id": "x", "extra": object()}, "extra: cannot be kept"),
    ],
)
def test_a_bad_row_is_named_and_the_good_ones_are_kept(row, cause):
    with Engine.open(":memory:") as engine:
        with pytest.raises(BadRowsError, match=f"row 2: .*{cause}"):
            engine.add_articles([{"id": 1}, row, {"id": 3.0, "text": float("nan")}])
        assert [article.id for article in engine.export_articles()] == ["1", "3"]


def test_one_row_is_not_a_list_of_rows(engine):
    with pytest.raises(InputError, match="a list of rows"):
        engine.add_articles(FIRST)


def test_rows_given_before_the_source_failed_are_kept(engine):
    def rows():
        yield FIRST
        raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        engine.add_articles(rows())
    assert engine.article("a").title == FIRST["title"]


def test_a_failed_write_leaves_no_trace_in_memory(engine, monkeypatch):
    engine.add_articles([FIRST])
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "append", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            engine.add_articles([FIRST | {"id": "lost"}])
    with pytest.raises(NotFoundError):
        engine.story_of("lost")
    assert engine.add_articles([FIRST, FIRST | {"id": "lost"}]) == Added(new=1, unchanged=1)


def test_a_retry_counts_once(engine):
    click = {"reader": 7, "article": "not-here-yet", "time": "2025-03-01T12:00:00Z"}
    respelled = click | {
        "reader": "7",
        "type": "click",
        "time": datetime(2025, 3, 1, 13, tzinfo=timezone(timedelta(hours=1))),
    }
    named = {"reader": "ana", "article": "a", "id": "e1"}
    assert engine.record([click, respelled, named]) == Recorded(new=2, duplicates=1)
    assert engine.record([click, named, named | {"reader": "ben"}]) == Recorded(new=1, duplicates=2)
    assert [event.reader for event in engine.export_events()] == ["7", "ana", "ben"]


def test_another_engines_writes_show_at_once(engine, target):
    assert engine.stories() == []
    with Engine.open(target) as other:
        other.add_articles([FIRST])
        assert engine.stories() == other.stories() != []


@pytest.mark.parametrize("in_memory", [False, True])
def test_threads_share_an_engine(tmp_path, in_memory):
    def work(number):
        for i in range(15):
            id = f"{number}-{i}"
            engine.add_articles([FIRST | {"id": id}])
            engine.record([{"reader": "ana", "article": id}])
            found.append(engine.article(id).id in engine.story_of(id).articles)

    with Engine.open(":memory:" if in_memory else tmp_path / "news.db") as engine:
        found, threads = [], [threading.Thread(target=work, args=(n,)) for n in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert found == [True] * 60
        assert len(list(engine.export_events())) == 60


def test_a_closed_engine_says_so(engine):
    engine.close()
    for call in (engine.stories, lambda: engine.add_articles([FIRST]), lambda: list(engine.export_events())):
        with pytest.raises(StoreError, match="closed"):
            call()


@pytest.mark.parametrize("fails", ["the rows", "the store"])
def test_a_failure_after_many_batches_keeps_just_what_came_before(target, monkeypatch, fails):
    monkeypatch.setattr("novinka.engine.calls.writing.BATCH_ROWS", 130)  # more than one statement inserts
    append = Writer.append

    def until_the_fourth(writer, facts):
        if fails == "the store" and writer.head == 390:
            raise OSError("broken")
        append(writer, facts)

    def clicks():
        yield from ({"reader": "ana", "article": f"a{n}"} for n in range(700))
        if fails == "the rows":
            raise OSError("broken")

    monkeypatch.setattr(Writer, "append", until_the_fourth)
    with Engine.open(target) as engine:
        with pytest.raises(OSError, match="broken"):
            engine.record(clicks())
        stored = [event.article for event in engine.export_events()]
    assert stored == [f"a{n}" for n in range(700 if fails == "the rows" else 390)]


AFTER_MAIN = """
import atexit, sys, threading
from novinka import Engine

def work():
    threading.main_thread().join()
    print(engine.record({"reader": "ana", "article": f"a{n}"} for n in range(25_000)).new, len(engine.topics()) > 0)

engine = Engine.open(sys.argv[1])
engine.add_articles([{"title": "Ferry fares rise", "language": "en"}])
atexit.register(engine.close)
threading.Thread(target=work).start()
"""


def test_an_engine_works_and_closes_after_the_main_thread_has_ended(tmp_path):
    done = subprocess.run([sys.executable, "-c", AFTER_MAIN, tmp_path / "news.db"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("25000 True\n", "")
    assert (tmp_path / "news.db.index/manifest").exists()
