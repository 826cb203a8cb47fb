import random

import pytest

from novinka.novelty import Readers


def act(engine, kind, article, **fields):
    engine.record([{"reader": "ana", "type": kind, "article": article, **fields}])


def verdict(engine, article):
    return engine.novelty(article, reader="ana").verdict


@pytest.fixture(autouse=True)
def _versions(engine, report):
    engine.add_articles([{"id": "copy", "text": report}, {"id": "update", "text": report.replace("12", "14")}])


@pytest.mark.parametrize("kind", ["click", "read"])
def test_reading_folds_copies_but_no_update_until_it_is_taken_back(engine, kind):
    assert verdict(engine, "copy") == "new"
    act(engine, kind, "first")
    assert (verdict(engine, "copy"), verdict(engine, "update")) == ("repeat", "update")
    assert engine.novelty("copy", reader="ben").verdict == "new"
    act(engine, "unread", "first")
    assert verdict(engine, "copy") == "new"


def test_seeing_a_headline_teaches_nothing(engine):
    engine.record([{"reader": "ana", "type": "impression", "shown": ["first"]}])
    assert verdict(engine, "copy") == "new"


def test_late_events_count_in_the_order_that_they_happened(engine):
    act(engine, "unread", "first", time="2024-03-02")
    act(engine, "read", "first", time="2024-03-01")
    assert verdict(engine, "copy") == "new"
    act(engine, "read", "first", time="2024-03-03")
    assert verdict(engine, "copy") == "repeat"


def test_a_click_may_come_before_its_article(engine, report):
    act(engine, "click", "slow")
    assert verdict(engine, "copy") == "new"
    engine.add_articles([{"id": "slow", "text": report}])
    assert verdict(engine, "copy") == "repeat"


def test_a_correction_that_is_taken_back_is_news_again(engine, report):
    for text in (report.replace("19", "21"), report):
        act(engine, "click", "copy")
        engine.add_articles([{"id": "copy", "text": text}])
        assert engine.novelty("copy", reader="ana").new_sentences == [text.split("\n")[0]]


def test_a_catch_up_teaches_its_quotes_and_no_more(engine, report):
    lines = report.split("\n\n")
    engine.record(
        [{"reader": "ana", "type": "catch_up", "quotes": [{"text": line, "article": "first"} for line in lines[:2]]}]
    )
    found = engine.novelty("copy", reader="ana")
    assert (found.verdict, found.new_sentences) == ("update", lines[2:])
    assert engine.novelty("copy", reader="ana", read=["first"]).verdict == "repeat"


@pytest.mark.parametrize(("kind", "corrected"), [("not_a_repeat", "update"), ("not_same_story", "new")])
def test_the_reader_may_overrule_a_verdict(engine, kind, corrected):
    act(engine, "click", "first")
    act(engine, kind, "copy")
    assert verdict(engine, "copy") == corrected
    act(engine, "click", "copy")
    assert verdict(engine, "copy") == "repeat"


def test_a_reader_who_is_kept_up_to_date_is_the_one_that_their_whole_history_gives(engine, report):
    rng, lines, ids = random.Random(0), report.split("\n\n"), ["first", "copy", "update", *"abcdef"]
    for _ in range(400):
        article, kind = rng.choice(ids), rng.choice(["click", "read"] * 4 + ["unread", "star", "quote", "revise"])
        when = f"2024-03-{rng.randint(1, 28):02}" if rng.random() < 0.3 else None
        if rng.random() < 0.05:
            engine.erase("ana")
        if kind == "revise":
            engine.add_articles([{"id": article, "text": "\n\n".join(rng.sample(lines, 3))}])
        elif kind == "quote":
            quotes = [{"text": rng.choice(lines), "article": article}]
            engine.record([{"reader": "ana", "type": "catch_up", "quotes": quotes, "time": when}])
        else:
            act(engine, kind, article, time=when)
        with engine._replica.lock:
            state = engine._replica.current()
            assert repr(state.readers["ana"]) == repr(Readers(state.history, state.corpus)["ana"])
