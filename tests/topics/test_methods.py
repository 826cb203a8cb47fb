"""The published methods and collectors, by name."""

from math import log

import pytest

from novinka import InputError
from novinka.demo import FIRST_READ, READER, load_sample

METHODS = ["topic-rank", "topic-pairs", "jensen-shannon", "idf", "cosine"]
COLLECTORS = ["topic-pairs", "spreading-activation", "stories"]


@pytest.mark.parametrize("method", METHODS)
def test_another_subject_is_more_novel_than_a_copy(engine, write, method):
    votes, floods = write("vote", 4), write("flood", 4)
    engine.add_articles([*votes, *floods, votes[0] | {"id": "copy"}, {"id": "bare"}])  # and no `maintain`
    read = [article["id"] for article in votes]
    copy, other, bare = (engine.novelty(id, read=read, method=method) for id in ("copy", floods[0]["id"], "bare"))
    assert 0 == bare.score <= copy.score < 0.2 < 0.8 < other.score <= 1
    assert (copy.verdict, other.verdict) == ("repeat", "new")


def test_idf_and_cosine_from_text(engine):
    texts = {"a": "apple phone launch", "b": "apple phone price", "c": "apple patent court court"}
    engine.add_articles({"id": id, "text": text, "language": "en"} for id, text in texts.items())
    assert engine.novelty("c", read=["a", "b"], method="idf").score == pytest.approx(1.3894 / log(6), abs=1e-4)
    apple, phone, rare = (log(4 / (docs + 0.5)) ** 2 for docs in (3, 2, 1))
    cosine = (apple + phone) / (apple + phone + rare)
    assert engine.novelty("b", read=["a"], method="cosine").score == pytest.approx(1 - cosine, abs=1e-5)


@pytest.mark.parametrize("candidates", COLLECTORS)
@pytest.mark.parametrize("method", METHODS)
def test_picks_are_relevant_unread_and_ordered_by_novelty(engine, write, method, candidates):
    votes = write("vote", 12)
    first, read, dismissed, withdrawn = (article["id"] for article in votes[:4])
    copies = [article | {"id": f"copy-of-{article['id']}"} for article in (votes[0], *votes[4:])]
    engine.add_articles(votes + copies + write("flood", 12) + write("bank", 12))
    engine.maintain()
    engine.record({"reader": "ana", "type": t, "article": id} for t, id in (("click", read), ("dismiss", dismissed)))
    engine.take_down(withdrawn)
    picks = engine.read_next(first, reader="ana", method=method, candidates=candidates, limit=50)
    originals = [pick.id.removeprefix("copy-of-") for pick in picks]
    assert picks
    assert len(set(originals)) == len(picks)
    assert set(originals) <= {article["id"] for article in votes[4:]}
    scores = [engine.novelty(pick.id, read=[first, read], method=method).score for pick in picks]
    assert [pick.score for pick in picks] == sorted(scores, reverse=True)


@pytest.mark.parametrize("method", ["auto", "more-like-this", *METHODS])
def test_any_method_can_choose_within_the_story(engine, method):
    load_sample(engine)
    picks = engine.read_next(FIRST_READ, reader=READER, method=method, candidates="stories", limit=3)
    assert picks
    assert {pick.story for pick in picks} == {engine.story_of(FIRST_READ).id}


@pytest.mark.parametrize("candidates", COLLECTORS)
@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_a_store_with_no_words(engine, method, candidates):
    engine.add_articles([{"id": "a"}, {"id": "b"}])
    assert engine.read_next("a", method=method, candidates=candidates) == []
    assert engine.novelty("a", read=[], method=method).score == 0


def test_an_article_with_none_of_the_models_words(engine, write):
    engine.add_articles(write("vote", 12))
    engine.maintain()
    engine.add_articles([{"id": "otters", "title": "Otters return"}])
    for candidates in COLLECTORS:
        assert engine.read_next("otters", method="topic-rank", candidates=candidates) == []


def test_an_unknown_collector(engine):
    with pytest.raises(InputError, match="candidates: 'carrot' is not one of topic-pairs, spreading-activation"):
        engine.read_next("a", candidates="carrot")
