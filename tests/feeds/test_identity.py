"""An item is one article, whatever its feed does to it, and belongs to the feed that supplied it."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from novinka import Engine
from novinka.store.feeds import FeedTables

MONDAY, TUESDAY = "Mon, 03 Mar 2025 09:00:00 GMT", "Tue, 04 Mar 2025 09:00:00 GMT"
BRIDGE = {
    "guid": "http://gazette.example/?p=1",
    "link": "https://gazette.example/bridge",
    "title": "Harbour bridge closes for repairs",
    "description": "The harbour bridge closed on Monday after engineers found cracks. Repairs will cost 4 million.",
    "pubDate": MONDAY,
}
CHOIR = {
    "guid": "http://gazette.example/?p=2",
    "link": "https://gazette.example/choir",
    "title": "School choir wins national prize",
    "description": "Forty pupils sang their way to a golden trophy. Their teacher thanked every parent.",
    "pubDate": TUESDAY,
}


def read(engine, article):
    engine.record([{"reader": "ana", "type": "click", "article": article}])


def test_a_guid_that_turns_to_https_is_the_same_article_and_stays_read(site, follower, engine):
    follower.add(site.feed("/rss", BRIDGE))
    read(engine, BRIDGE["link"])
    site.feed("/rss", BRIDGE | {"guid": "https://gazette.example/?p=1"})
    assert follower.refresh() == (0, 0)
    assert [article.id for article in follower.articles] == [BRIDGE["link"]]
    assert engine.novelty(BRIDGE["link"], reader="ana").verdict == "repeat"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"guid": ""}, {"guid": ""}),
        ({}, {"guid": "another"}),
        ({"guid": "", "pubDate": ""}, {"guid": "", "pubDate": ""}),
        ({"description": ""}, {"guid": "another", "description": ""}),
        ({}, {"link": "https://gazette.example/bridge-shut"}),
        ({}, {"guid": "another", "link": "https://gazette.example/bridge-shut"}),
        ({}, {"pubDate": TUESDAY}),
    ],
)
def test_an_edited_headline_revises_the_article(site, follower, before, after):
    follower.add(site.feed("/rss", BRIDGE | before, CHOIR))
    site.feed("/rss", BRIDGE | after | {"title": "Cracks shut the crossing"}, CHOIR)
    assert follower.refresh() == (0, 1)
    assert {article.title for article in follower.articles} == {"Cracks shut the crossing", CHOIR["title"]}


@pytest.mark.parametrize("dates", ["true", "missing", "now"])
@pytest.mark.parametrize("links", ["stable", "missing", "constant", "random"])
@pytest.mark.parametrize("guids", ["stable", "missing", "constant", "random", "position"])
def test_no_rerun_and_no_loss_however_items_are_named(site, follower, guids, links, dates):
    chance = random.Random(1)
    texts = [" ".join("".join(chance.choices("abcdefghij", k=6)) for _ in range(20)) for _ in range(6)]

    def item(number, place, poll):
        names = {"stable": f"n{number}", "constant": "same", "random": f"r{chance.random()}", "position": f"p{place}"}
        day = {"true": number + 1, "now": poll + 10}.get(dates)
        return {
            "guid": names.get(guids),
            "link": links in names and f"https://gazette.example/{names[links]}",
            "title": "Notice",
            "description": texts[number],
            "pubDate": day and f"{day} Mar 2025 09:00:00 GMT",
        }

    follower.subscribe(site.url + "/rss")
    for poll, (window, new) in enumerate([([2, 1, 0], 3), ([3, 2, 1], 1), ([5, 4, 3], 2), ([5, 0, 4], 0)]):
        site.feed("/rss", *[item(number, place, poll) for place, number in enumerate(window)])
        assert follower.refresh() == (new, 0)
    assert sorted(article.text for article in follower.articles) == sorted(texts)


@pytest.mark.parametrize("names", [{"guid": "", "link": ""}, {"guid": "1", "link": "https://gazette.example/latest"}])
@pytest.mark.parametrize("together", [True, False])
def test_two_posts_with_one_generic_title_are_both_kept(site, follower, names, together):
    first, second = (item | names | {"title": "Update"} for item in (BRIDGE, CHOIR))
    follower.add(site.feed("/rss", first))
    site.feed("/rss", second, *[first] * together)
    assert follower.refresh() == (1, 0)
    assert [article.text for article in follower.articles] == [BRIDGE["description"], CHOIR["description"]]


def test_one_url_in_three_feeds_is_one_article_with_three_sources(site, follower, engine):
    follower.add(site.feed("/a", BRIDGE, name="A"))
    follower.add(site.feed("/b", BRIDGE | {"guid": "b", "link": BRIDGE["link"] + "?utm_source=b"}, name="B"))
    follower.add(site.feed("/c", BRIDGE | {"link": "http://www.gazette.example/bridge/", "title": "Shut"}, name="C"))
    [article] = follower.articles
    assert (article.id, article.title, article.source) == (BRIDGE["link"], BRIDGE["title"], "A")
    assert [feed.title for feed in engine.feeds_of(article.id)] == ["A", "B", "C"]


def test_a_correction_returns_as_an_update_that_quotes_the_change(site, follower, engine):
    follower.add(site.feed("/rss", BRIDGE))
    read(engine, BRIDGE["link"])
    site.feed("/rss", BRIDGE | {"description": BRIDGE["description"].replace("4 million", "9 million")})
    assert follower.refresh() == (0, 1)
    novelty = engine.novelty(BRIDGE["link"], reader="ana")
    assert (novelty.verdict, novelty.new_sentences) == ("update", ["Repairs will cost 9 million."])


def test_future_and_missing_dates_become_the_time_first_seen_which_never_moves(site, follower):
    next_year = (datetime.now(UTC) + timedelta(days=365)).isoformat()
    items = [BRIDGE | {"pubDate": next_year}, CHOIR | {"pubDate": ""}]
    follower.now -= 7200
    first_seen = datetime.fromtimestamp(int(follower.now), UTC)
    follower.add(site.feed("/rss", *items))
    site.feed("/rss", *[item | {"description": item["description"] + " More follows."} for item in items])
    assert follower.refresh(after=7200) == (0, 2)
    assert [article.published for article in follower.articles] == [first_seen, first_seen]


def test_only_the_feed_that_supplied_a_text_revises_it(site, follower, engine):
    follower.add(site.feed("/a", BRIDGE))
    follower.add(site.feed("/b", BRIDGE))
    site.feed("/b", BRIDGE | {"description": "The harbour bridge is open, engineers found."})
    assert follower.refresh() == (0, 0)
    assert engine.article(BRIDGE["link"]).text == BRIDGE["description"]


@pytest.mark.parametrize("impostor_first", [True, False])
def test_a_guessed_link_neither_replaces_an_article_nor_gives_access_to_it(site, follower, engine, impostor_first):
    urls = [site.feed("/real", BRIDGE, name="Real"), site.feed("/fake", BRIDGE | CHOIR | {"link": BRIDGE["link"]})]
    for url in urls[:: -1 if impostor_first else 1]:
        follower.add(url)
    carried = {article.text: [feed.url for feed in engine.feeds_of(article.id)] for article in follower.articles}
    assert carried == {BRIDGE["description"]: urls[:1], CHOIR["description"]: urls[1:]}


@pytest.mark.parametrize("posted_first", [True, False])
def test_a_feed_never_revises_a_publishers_own_article(site, follower, engine, posted_first):
    own = {"id": BRIDGE["link"], "title": BRIDGE["title"], "text": "Our own words."}
    engine.add_articles([own] * posted_first)
    follower.add(site.feed("/rss", BRIDGE))
    engine.add_articles([own] * (not posted_first))
    site.feed("/rss", BRIDGE | {"description": BRIDGE["description"] + " More follows."})
    assert follower.refresh() == (0, 0)
    assert [article.text for article in follower.articles] == ["Our own words."]


def test_a_sites_own_feed_takes_over_from_an_aggregator(site, follower):
    item = BRIDGE | {"link": site.url + "/bridge"}
    aggregator = site.feed("/links", item | {"description": "Comments"}).replace("127.0.0.1", "localhost")
    follower.add(aggregator)
    follower.add(site.feed("/rss", item))
    site.feed("/links", item | {"description": "12 comments"})
    assert follower.refresh() == (0, 0)
    assert [article.text for article in follower.articles] == [BRIDGE["description"]]


def test_a_crash_while_storing_neither_loses_nor_reruns_items(target, site, following, monkeypatch):
    def crash(*_):
        raise KeyboardInterrupt

    with Engine.open(target) as engine, monkeypatch.context() as patch:
        following(engine).subscribe(site.feed("/rss", BRIDGE, CHOIR, ETag='"1"'))
        patch.setattr(FeedTables, "save", crash)  # the articles have been written by then
        with pytest.raises(KeyboardInterrupt):
            following(engine).refresh()
    with Engine.open(target) as engine:
        follower = following(engine)
        assert follower.articles == []
        assert follower.refresh(after=60) == (2, 0)
    with Engine.open(target) as engine:
        site.feed("/rss", BRIDGE | {"title": "Bridge shut"}, CHOIR)
        assert following(engine).refresh() == (0, 1)
        assert [feed.articles for feed in engine.feeds_of(CHOIR["link"])] == [2]


def test_a_feed_added_back_brings_nothing_again(site, follower, engine):
    url = follower.add(site.feed("/rss", BRIDGE | {"link": "", "guid": ""})).url
    engine.remove_feed(url)
    assert (engine.feeds(), follower.refresh(), len(site.requests)) == ([], (0, 0), 1)
    follower.add(url)
    assert len(follower.articles) == 1


def test_owners_keep_their_own_titles_and_folders(site, follower, engine):
    url = site.feed("/rss", BRIDGE, CHOIR | {"category": "Schools"})
    follower.add(url, folder="Local")
    follower.add(url, owner="ana", folder="Secret", title="Mine")
    assert [(feed.title, feed.folder) for feed in engine.feeds() + engine.feeds(owner="ana")] == [
        ("The Gazette", "Local"),
        ("Mine", "Secret"),
    ]
    assert [article.category for article in follower.articles] == ["Local", "Schools"]
    assert engine.folders(owner="ana") == {"Secret": [engine.feed(url).id]}
    engine.remove_feed(url)
    assert [feed.title for feed in engine.feeds_of(BRIDGE["link"], owner="ana")] == ["Mine"]
