import pytest

from novinka.errors import FieldError


@pytest.fixture(autouse=True)
def _read(engine):
    engine.record([{"reader": "ana", "article": "fire"}])


def told(engine, **arguments):
    return " ".join(quote.text for quote in engine.catch_up("fire", reader="ana", **arguments))


def test_each_missed_sentence_is_quoted_once_oldest_first(engine, texts):
    assert told(engine) == f"{texts['arrest']} {texts['wheat']}"
    assert all(quote.text in texts[quote.article] for quote in engine.catch_up("fire", reader="ana"))


@pytest.mark.parametrize("words", [0, 4, 12, 25])
def test_the_budget_holds(engine, words):
    length = len(told(engine, words=words).split())
    assert length <= words
    assert bool(length) == (words >= 12)


def test_a_recorded_catch_up_is_not_told_again(engine):
    engine.record([{"reader": "ana", "type": "catch_up", "quotes": engine.catch_up("fire", reader="ana")}])
    assert told(engine) == ""


def test_a_correction_comes_before_all_else(engine, texts):
    engine.add_articles([{"id": "fire", "text": texts["fire"].replace("12", "14")}])
    assert told(engine, words=12) == "A fire at the Lindholm grain terminal killed 14 workers on Monday."


def test_a_muted_source_is_not_quoted(engine, texts):
    engine.record([{"reader": "ana", "type": "mute", "source": "Ledger"}])
    assert told(engine) == texts["arrest"]


def test_the_budget_must_be_a_count(engine):
    with pytest.raises(FieldError, match="words"):
        told(engine, words="many")
