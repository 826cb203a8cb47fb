"""What retention has removed stays away, though feeds go on listing it."""

from datetime import UTC, datetime, timedelta

import pytest

from novinka import Engine
from novinka.model.inbox import Selection, Stream

NOW, DAY = datetime.now(UTC), timedelta(days=1)
LATER = {"keep_articles": 30, "keep_events": 30, "at": NOW + 31 * DAY}
TEXT = "The harbour bridge closed on Monday. Engineers found cracks in two girders. Repairs will take until summer."
BRIDGE = {"link": "https://gazette.example/bridge", "title": "Bridge closes", "description": TEXT}
DATED = BRIDGE | {"pubDate": "3 Mar 2025 09:00 GMT"}
CHOIR = {"link": "https://gazette.example/choir", "title": "Choir wins", "description": "Pupils sang."}


@pytest.fixture
def engine(target):
    with Engine.open(target) as engine:
        yield engine


@pytest.mark.parametrize("item", [BRIDGE, DATED], ids=["undated", "dated"])
def test_an_item_that_is_still_listed_or_edited_does_not_come_back(site, follower, engine, item):
    follower.add(site.feed("/feed", item))
    assert engine.prune(keep_articles=30).articles == 0  # whatever its date, it has only just come
    assert engine.prune(**LATER).articles == 1
    site.feed("/feed", CHOIR, item)
    assert follower.refresh() == (1, 0)
    site.feed("/feed", CHOIR, item | {"description": TEXT + " More follows."})
    assert follower.refresh() == (0, 0)
    assert [article.title for article in follower.articles] == ["Choir wins"]


def test_nor_does_it_through_another_feed(site, follower, engine):
    follower.add(site.feed("/feed", DATED))
    engine.prune(**LATER)
    follower.add(site.feed("/other", DATED, name="Other"))
    assert follower.articles == []


def test_an_address_that_is_used_again_for_news_is_new(site, follower, engine):
    follower.add(site.feed("/feed", DATED))
    engine.prune(**LATER)
    site.feed("/feed", BRIDGE | {"description": "It has closed again.", "pubDate": (NOW + 9 * DAY).isoformat()})
    assert follower.refresh() == (1, 0)
    assert [article.text for article in follower.articles] == ["It has closed again."]


def test_an_app_sees_the_same_ids_and_a_starred_copy_of_what_was_read_stays_folded(site, follower, engine):
    def listed(state=None):
        return engine.item_ids(ana, Selection(Stream(state=state)), limit=9, oldest_first=True).ids

    ana = engine.add_account("ana", None)
    follower.add(site.feed("/feed", BRIDGE), owner="ana")
    follower.add(site.feed("/other", BRIDGE | {"link": "https://courier.example/1"}, name="Courier"), owner="ana")
    first, copy = listed()
    engine.mark_items(ana, [first], ["read"])
    engine.mark_items(ana, [copy], ["star"])
    assert engine.prune(**LATER).articles == 1
    assert (listed(), listed("starred"), listed("unread")) == ([copy], [copy], [])
    assert [item.id for item in engine.items(ana, [first, copy])] == [copy]
