from datetime import UTC, datetime

import pytest

from novinka.errors import FieldError, NotFoundError, UnknownChoiceError


def offered(engine, **arguments):
    """What the picks are about, whichever copy was chosen."""
    return sorted(pick.id.removesuffix("-copy") for pick in engine.read_next("fire", **arguments))


def test_picks_are_on_the_subject_and_repeat_neither_the_article_nor_each_other(engine):
    assert offered(engine) == offered(engine, reader="stranger") == ["arrest", "wheat"]


def test_a_pick_says_what_it_adds(engine, texts):
    pick = next(pick for pick in engine.read_next("fire") if pick.id == "wheat")
    assert (pick.source, pick.verdict, pick.reason) == ("Ledger", "update", "Adds to a story that you know")
    assert " ".join(pick.new_sentences) == texts["wheat"]
    assert pick.story == engine.story_of("wheat").id


def test_the_baseline_serves_the_copy_first(engine):
    picks = engine.read_next("fire", method="more-like-this")
    assert (picks[0].id, picks[0].verdict) == ("fire-copy", "repeat")
    assert offered(engine, method="more-like-this") == ["arrest", "arrest", "fire", "wheat"]


def test_what_was_read_is_left_out_with_its_copies(engine):
    engine.record([{"reader": "ana", "article": "arrest"}])
    assert offered(engine, reader="ana") == ["wheat"]


def test_a_correction_of_what_was_read_comes_first(engine, texts):
    engine.record([{"reader": "ana", "article": "wheat"}])
    engine.add_articles([{"id": "wheat", "text": texts["wheat"], "category": "markets"}])
    assert offered(engine, reader="ana") == ["arrest"]
    engine.add_articles([{"id": "wheat", "text": texts["wheat"].replace("jumped", "never jumped")}])
    pick = engine.read_next("fire", reader="ana")[0]
    assert (pick.id, pick.reason) == ("wheat", "Revised since you read it")
    assert pick.new_sentences == ["Wheat prices never jumped after the fire at the Lindholm grain terminal."]


@pytest.mark.parametrize("method", ["auto", "more-like-this"])
@pytest.mark.parametrize(
    "event",
    [
        {"type": "dismiss", "article": "wheat"},
        {"type": "mute", "source": "ledger"},
        {"type": "mute", "word": "Baker"},
        {"type": "mute", "word": "wheat price"},
    ],
)
def test_what_a_reader_turns_away_is_not_offered(engine, event, method):
    engine.record([{"reader": "ana", **event}])
    assert set(offered(engine, reader="ana", method=method)) - {"fire"} == {"arrest"}
    if event["type"] == "mute":
        engine.record([{"reader": "ana", **event, "type": "unmute"}])
        assert "wheat" in offered(engine, reader="ana", method=method)


def test_a_muted_phrase_needs_its_words_together(engine):
    engine.record({"reader": "ana", "type": "mute", "word": word} for word in ("wheat bread", "unheard", "!!"))
    assert offered(engine, reader="ana") == ["arrest", "wheat"]


@pytest.mark.parametrize("method", ["auto", "more-like-this"])
def test_an_embargo_holds(engine, texts, method):
    engine.add_articles([{"id": "wheat", "text": texts["wheat"], "embargo": "2030-01-01"}])
    assert "wheat" not in offered(engine, method=method, at=datetime(2029, 1, 1, tzinfo=UTC))
    assert "wheat" in offered(engine, method=method, at=datetime(2031, 1, 1, tzinfo=UTC))


@pytest.mark.parametrize("method", ["auto", "more-like-this"])
def test_limits_and_articles_with_nothing_like_them(engine, method):
    engine.add_articles([{"id": "empty"}])
    assert [len(offered(engine, limit=limit, method=method)) for limit in (0, 1, 2)] == [0, 1, 2]
    assert engine.read_next("empty", method=method) == engine.read_next("chess", method=method) == []


def test_a_flood_of_copies_does_not_crowd_out_the_news(engine, texts):
    engine.add_articles({"id": f"other-{n}", "text": f"Lottery draw {n + 100}."} for n in range(400))
    engine.add_articles({"id": n, "text": texts["fire"], "published": "2024-03-04T09:00:00Z"} for n in range(40))
    assert offered(engine) == ["arrest", "wheat"]


def test_bad_arguments_are_named(engine):
    with pytest.raises(NotFoundError, match="gone"):
        engine.read_next("gone")
    with pytest.raises(FieldError, match="limit"):
        engine.read_next("fire", limit=-1)
    with pytest.raises(UnknownChoiceError, match="more-like-this"):
        engine.read_next("fire", method="magic")


def test_the_first_quote_tells_the_headlines_news(engine):
    news = "The harbour master of Lindholm resigned over the fire at the grain terminal."
    asides = "Gulls circled above idle cranes all afternoon. Local cafes reported brisk trade in soup."
    engine.add_articles(
        [{"id": "quits", "title": "Harbour master resigns over grain fire", "text": f"{asides} {news}"}]
    )
    pick = next(pick for pick in engine.read_next("fire") if pick.id == "quits")
    assert pick.new_sentences[0] == news


@pytest.mark.parametrize("copy", ["arrest", "arrest-copy"])
def test_what_others_opened_next_settles_a_close_call(engine, copy):
    engine.record(
        {"reader": f"reader-{n}", "article": article, "time": f"2024-03-04T12:0{minute}:00Z"}
        for n in range(50)
        for minute, article in enumerate(("fire", copy))
    )
    picks = engine.read_next("fire", at=datetime(2024, 3, 4, 12, 5, tzinfo=UTC))
    assert {pick.id for pick in picks} == {copy, "wheat"}
