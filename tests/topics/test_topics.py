"""The model that `maintain` keeps."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from novinka import Engine, InputError
from novinka.engine import facts
from novinka.engine.calls import exploring
from novinka.topics import current, lda


def fits(engine):
    """How many topic models the log holds whole, which is two at most."""
    logged = (entry for entries in engine._replica.log.read(kind=facts.MODEL) for entry in entries)
    return sum(entry.body.startswith(b"topics.") for entry in logged)


def test_twenty_articles_need_no_maintain(engine, write, theme_of):
    engine.add_articles(write("vote", 8) + write("flood", 7) + write("bank", 5))
    topics = engine.topics(articles=20)
    assert {theme_of(topic.words[:3]) for topic in topics} == {"vote", "flood", "bank"}  # so as written, not stems
    assert [topic.size for topic in topics] == sorted((len(topic.articles) for topic in topics), reverse=True)
    assert sum(topic.size for topic in topics) == 20
    for topic in topics:
        assert {article.id.split("-")[0] for article in topic.articles} == {theme_of(topic.words[:3])}
        assert topic.headline in [article.title for article in topic.articles]
        assert topic.label == ", ".join(topic.words[:3])


@pytest.mark.parametrize(
    "rows", [[], [{"id": "bare"}], [{"title": "2025 17"}], [{"title": "and the", "language": "en"}]]
)
def test_no_words_no_topics(engine, rows):
    engine.add_articles(rows)
    engine.maintain()
    assert (engine.topics(), engine.dynamics().topics, fits(engine)) == ([], [], 0)


def test_one_word(engine):
    engine.add_articles([{"text": "Otters"}])
    assert [(topic.label, topic.headline) for topic in engine.topics()] == [("Otters", "Otters")]


def test_new_articles_fold_in_at_once_and_refits_are_rare(engine, write):
    engine.add_articles(write("vote", 20) + write("flood", 20))
    engine.maintain()
    engine.add_articles(write("flood", 5))
    engine.maintain()
    assert (fits(engine), sum(topic.size for topic in engine.topics())) == (1, 45)
    engine.add_articles(write("space", 10))
    engine.maintain()
    head = engine._replica.log.head()
    engine.maintain()
    assert (fits(engine), engine._replica.log.head()) == (2, head)
    assert any("rockets" in topic.words for topic in engine.topics())


def test_a_request_replaces_a_model_that_is_far_outgrown(engine, write):
    engine.add_articles(write("vote", 2))
    engine.topics()
    engine.add_articles(write("space", 30))
    assert any("rockets" in topic.words for topic in engine.topics())


def test_the_model_is_of_the_newest_articles(engine, write, theme_of, monkeypatch):
    monkeypatch.setattr(current, "RECENT", 12)
    engine.add_articles(write("flood", 12, day=9) + write("vote", 30, day=1))
    assert {theme_of(topic.words) for topic in engine.topics()} == {"flood"}


def test_every_process_and_restart_has_the_same_topics(target, write):
    with Engine.open(target) as writer, Engine.open(target) as follower:
        for theme in ("vote", "flood", "bank", "match"):
            writer.add_articles(write(theme, 12))
            writer.maintain()
        writer.add_articles(write("vote+bank", 3))
        expected = writer.topics()
        assert follower.topics() == expected
    with Engine.open(target) as engine:
        assert (engine.topics(), fits(engine)) == (expected, 2)


def test_requests_and_imports_go_on_during_a_refit(engine, write, monkeypatch):
    engine.add_articles(write("vote", 12))
    before = engine.topics()
    engine.add_articles(write("space", 120))
    started, may_end, fit = threading.Event(), threading.Event(), lda.fit

    def held(*arguments, **options):
        started.set()
        assert may_end.wait(120)
        return fit(*arguments, **options)

    monkeypatch.setattr(lda, "fit", held)
    refit = threading.Thread(target=engine.maintain)
    refit.start()
    assert started.wait(120)
    engine.add_articles(write("flood", 1))
    assert engine.topics() == before
    may_end.set()
    refit.join()
    assert "rockets" in engine.topics()[0].words


def test_of_two_engines_that_lack_a_model_one_fits_it(tmp_path, write, monkeypatch):
    fit, lease, turned_away = lda.fit, exploring.lease, threading.Event()

    @contextmanager
    def watched(*arguments):
        with lease(*arguments) as ours:
            if not ours:
                turned_away.set()
            yield ours

    monkeypatch.setattr(exploring, "lease", watched)
    monkeypatch.setattr(lda, "fit", lambda *given, **options: turned_away.wait(120) and fit(*given, **options))
    with Engine.open(tmp_path / "news.db") as one, Engine.open(tmp_path / "news.db") as other:
        one.add_articles(write("vote", 12))
        with ThreadPoolExecutor(2) as threads:
            first, second = threads.map(Engine.topics, (one, other))
        assert first == second != []
        assert fits(one) == 1


def test_what_the_gate_hides_names_nothing(engine, write):
    secret = write("vote", 1, source="leak")[0] | {"title": "Zebulon elections", "text": "Zebulon elections. " * 40}
    engine.add_articles([secret, *write("vote", 6, source="wire"), *write("flood", 6, source="herald")])
    assert "Zebulon" in repr(engine.topics())
    narrowed = repr(engine.within(sources=["wire"]).topics())
    assert "elections" in narrowed
    assert "Zebulon" not in narrowed
    assert "flood" not in narrowed
    engine.take_down(secret["id"])
    assert "Zebulon" not in repr(engine.topics())


def test_articles_count_once_their_embargo_lifts(engine, write):
    soon = datetime.now(UTC) + timedelta(hours=1)
    engine.add_articles(write("vote", 8) + write("space", 8, embargo=soon))
    engine.maintain()
    assert "rockets" not in repr(engine.topics())
    engine.maintain(at=soon)
    assert "rockets" in repr(engine.topics(at=soon))


def test_an_outlets_footer_is_no_topic(engine, write):
    footer = " Subscribe to our newsletter for exclusive offers."
    engine.add_articles(a | {"text": a["text"] + footer} for a in write("vote", 24, source="wire"))
    assert not {"Subscribe", "newsletter"} & {word for topic in engine.topics() for word in topic.words}


def test_a_bad_limit(engine):
    with pytest.raises(InputError, match="limit"):
        engine.topics(limit=-1)


def test_a_topic_whose_shown_articles_lack_its_words_is_named_by_a_headline(engine):
    common = " ".join(f"word{a}{b}" for a in "bcdfg" for b in "hjklmn")
    engine.add_articles({"id": str(n), "text": common, "language": "en"} for n in range(3))
    engine.add_articles([{"title": "Quokka", "source": "zoo", "language": "en"}])
    (topic,) = engine.within(sources=["zoo"]).topics()
    assert (topic.label, topic.words) == ("Quokka", [])
