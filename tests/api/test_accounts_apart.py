"""Keys and accounts share a store, and nothing else."""

from datetime import UTC, datetime

import pytest

from novinka import Article, NotFoundError
from novinka.demo import FIRST_READ
from novinka.model.feed import Item, Listing, Subscription

URL = "https://paid.example/bridge"
TEXT = (
    "The harbour bridge was closed after inspectors found cracks in the steel girders. "
    "Zanzibar divers told the harbour bridge engineers that repairs to the cracks will cost 91 million."
)


def bring(engine, owner):
    (feed,) = engine.subscribe([Subscription("https://paid.example/feed")], owner=owner)
    (poll,) = engine.feed_schedule.claim(1, 2, force=True, only=[feed])
    title = f"{engine.article(FIRST_READ).title}: Zanzibar divers"
    article = Article(title=title, text=f"{engine.article(FIRST_READ).text} {TEXT}", url=URL, source="Zanzibar")
    article.published = datetime.now(UTC)
    poll = type(poll)(poll.id, poll.url, checked=int(article.published.timestamp()))
    engine.deliver(poll, Listing("Zanzibar", "", [Item("1", article)]))
    return feed


def answers(client):
    """Whether each endpoint of a publishable key gives the article away."""
    own_rows = {"layout": [{"title": "a", "sources": ["Zanzibar"]}, {"title": "b", "articles": [URL]}]}
    responses = [
        client.get("/v1/next", params={"article": FIRST_READ, "limit": 50}),
        client.get("/v1/next", params={"article": FIRST_READ, "source": "Zanzibar"}),
        client.get("/v1/catch-up", params={"article": FIRST_READ, "words": 500, "source": "Zanzibar"}),
        client.get("/v1/search?q=divers"),
        client.get("/v1/page?source=Zanzibar"),
        client.post("/v1/page", json=own_rows),
    ]
    starting = [
        client.get("/v1/next", params={"url": URL}),
        client.get("/v1/catch-up", params={"url": URL}),
        client.get("/v1/novelty", params={"article": URL}),
        client.post("/v1/events", json=[{"type": "star", "article": URL}]),
    ]
    assert {response.status_code for response in responses} == {200}
    return ["Zanzibar" in response.text for response in responses] + [r.status_code == 200 for r in starting]


def test_a_publishable_key_sees_a_feed_only_while_the_store_follows_it(engine, api, new_visitor):
    feed = bring(engine, "ana")
    assert answers(new_visitor()) == [False] * 10
    assert api.get("/v1/articles", params={"id": URL}).status_code == 200
    bring(engine, "")
    api.post("/v1/keys", json={})  # or a quarter of a second
    assert answers(new_visitor()) == [True] * 10
    api.delete("/v1/feeds", params={"id": feed})
    assert answers(new_visitor()) == [False] * 10


def test_a_visitors_catch_up_stands_only_for_what_they_could_be_told(engine, visitor):
    bring(engine, "ana")
    engine.set_rule({"action": "block", "older_than": 0.1})
    assert {quote.article for quote in engine.catch_up(FIRST_READ)} == {URL}
    assert visitor.post("/v1/events", json=[{"type": "catch_up", "article": FIRST_READ}]).json()["new"] == 1
    assert [event.quotes for event in engine.export_events()] == [()]


@pytest.mark.parametrize("client", ["api", "visitor"])
def test_no_key_speaks_for_an_account(engine, request, client):
    client, account = request.getfixturevalue(client), engine.add_account("ana", None)
    engine.record_as(account, [{"article": FIRST_READ}])
    for reader in (account.reader, f" {account.reader}"):
        for response in (
            client.get("/v1/next", params={"article": FIRST_READ, "reader": reader}),
            client.post("/v1/events", json=[{"reader": reader, "article": FIRST_READ}]),
            client.delete("/v1/readers", params={"id": reader}),
        ):
            assert response.status_code in (400, 403)
    assert len(list(engine.export_events())) == 1


def test_a_blocked_or_filtered_article_still_has_its_story(engine, api):
    whole = engine.story_of(FIRST_READ).articles
    assert api.get("/v1/story", params={"article": FIRST_READ, "source": "None"}).json()["articles"] == [FIRST_READ]
    engine.set_rule({"action": "block", "article": FIRST_READ})
    assert engine.story_of(FIRST_READ).articles == [id for id in whole if id != FIRST_READ]
    engine.take_down(FIRST_READ)
    assert api.get("/v1/story", params={"article": FIRST_READ}).status_code == 404


def test_novelty_compares_only_with_articles_that_the_caller_may_know(engine):
    ana, ben = engine.add_account("ana", None), engine.add_account("ben", None)
    bring(engine, "ana")
    private = engine.article_at(URL)
    engine.add_articles([{"id": "withdrawn", "text": engine.article(FIRST_READ).text, "expires": "2001-01-01"}])
    assert engine.as_account(ana).novelty(FIRST_READ, read=[private]).verdict == "repeat"
    assert engine.within(sources=["x"]).novelty(FIRST_READ, read=["withdrawn"]).score < 0.5
    for scoped in (engine.as_account(ben), engine.shared()):
        for id in (private, "withdrawn", "never there"):
            with pytest.raises(NotFoundError, match="read: there is no article"):
                scoped.novelty(FIRST_READ, read=[id])
