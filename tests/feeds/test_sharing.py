"""Nobody reads the words of a feed that they do not follow, unless it is the store's own."""

import io
import itertools
import random

import pytest

from novinka import Engine, NotFoundError
from novinka.formats import read_articles

LINK = "https://gazette.example/bridge"
TEASER = "The harbour bridge closed on Monday."
PAID = f"{TEASER} Engineers found cracks in two girders. Repairs will cost 4 million and take until summer."
CHOIR = {"link": "https://gazette.example/choir", "title": "Choir wins", "description": "Pupils sang."}


def item(text, link=LINK):
    return {"link": link, "title": "Harbour bridge closes", "description": text, "pubDate": "3 Mar 2025 09:00 GMT"}


def texts(engine):
    return [engine.article(pick.id).text for pick in engine.latest().picks]


@pytest.fixture
def ana(engine):
    account = engine.add_account("ana", None)
    return lambda: engine.as_account(account)


@pytest.fixture
def ben(engine):
    account = engine.add_account("ben", None)
    return lambda: engine.as_account(account)


@pytest.mark.parametrize("order", list(itertools.permutations(["ana", "ben", ""])))
def test_whoever_is_first_each_reads_and_revises_only_their_own(site, follower, engine, ana, ben, order):
    words = {"ana": PAID, "ben": "The harbour bridge has fallen down.", "": TEASER}
    for owner in order:
        follower.add(site.feed(f"/feed{owner}", item(words[owner]), name=owner or "Shared"), owner=owner)
    for suffix in ("", " More follows."):
        for owner in order:
            site.feed(f"/feed{owner}", item(words[owner] + suffix), name=owner or "Shared")
        follower.refresh()
        assert texts(engine.shared()) == [TEASER + suffix]
        for name, scoped in (("ana", ana()), ("ben", ben())):
            assert texts(scoped) == [words[min(name, "", key=order.index)] + suffix]
            assert sorted(scoped.stories(days=None)[0].sources) == ["Shared", name]
    assert engine.shared().story_of(engine.shared().article_at(LINK)).sources == ["Shared"]


def test_a_feed_on_the_links_own_host_takes_over_only_for_its_followers(site, follower, engine, ana, ben):
    link = site.url + "/bridge"
    follower.add(site.feed("/free", item(TEASER, link)))
    follower.add(site.feed("/paid", item(PAID, link)), owner="ana")
    assert (texts(ana()), texts(ben())) == ([PAID], [TEASER])
    with pytest.raises(NotFoundError):
        ben().article(ana().article_at(link))


@pytest.mark.parametrize("owner", ["", "ana"])
def test_one_url_in_three_feeds_is_one_card_with_three_sources_and_one_read_state(target, site, following, owner):
    with Engine.open(target) as engine:
        account = engine.add_account("ana", None)
        for name, link in zip("ABC", (LINK, LINK + "?utm_source=b", LINK + "/"), strict=True):
            following(engine).add(site.feed(f"/{name}", item(f"{TEASER} By {name}.", link), name=name), owner=owner)
            engine.record_as(account, [{"type": "read", "article": LINK}] * (name == "A"))
        two = [{"id": id, "source": id, "title": "Choir wins a prize", "text": "Forty pupils sang."} for id in "XY"]
        engine.add_articles(row | {"published": "2025-03-03T10:00:00Z"} for row in two)
    with Engine.open(target) as engine:
        scoped = engine.as_account(account)
        bridge, choir = scoped.stories(days=None)
        assert (bridge.articles, bridge.sources, choir.sources) == ([LINK], ["A", "B", "C"], ["X", "Y"])
        assert scoped.story_of(LINK) == scoped.story(bridge.id) == bridge
        assert [feed.title for feed in scoped.feeds_of(LINK, owner=owner)] == ["A", "B", "C"]
        assert {pick.id for pick in scoped.latest(account.reader, unread=True).picks} == {"X", "Y"}


def test_a_feed_that_is_no_longer_shared_revises_only_for_its_followers(site, follower, engine, ana):
    url = site.feed("/a", item(TEASER))
    follower.add(url)
    follower.add(site.feed("/b", item(TEASER)))
    follower.add(url, owner="ana")
    engine.remove_feed(url)
    for text in (PAID, PAID + " More follows."):
        site.feed("/a", item(text))
        follower.refresh()
        assert (texts(engine.shared()), texts(ana())) == ([TEASER], [text])


@pytest.mark.parametrize("ben_first", [True, False])
def test_a_feed_that_moves_keeps_its_archive_for_its_own_followers(site, follower, engine, ana, ben, ben_first):
    paid, free = follower.add(site.feed("/paid", item(PAID)), owner="ana"), site.feed("/free", CHOIR)
    if ben_first:
        follower.add(free, owner="ben")
    site.serve("/paid", status=301, Location="/free")
    follower.refresh()
    follower.add(free, owner="ben")
    assert (set(texts(ana())), texts(ben())) == ({PAID, "Pupils sang."}, ["Pupils sang."])
    assert [follower.add(url, owner="ana").id for url in (free, paid.url)] == [paid.id] * 2


def test_feeds_that_come_to_one_address_are_listed_and_removed_as_one(target, site, following):
    with Engine.open(target) as engine:
        follower = following(engine)
        follower.add(site.feed("/old", item(PAID)))
        new = follower.add(site.feed("/new", CHOIR)).url
        site.serve("/old", status=301, Location="/new")
        assert follower.refresh() == (0, 0)
        assert ([feed.url for feed in engine.feeds()], set(texts(engine.shared()))) == ([new], {PAID, "Pupils sang."})
        engine.remove_feed(new)
        assert engine.feeds() == []


@pytest.mark.parametrize("seed", range(3))
def test_however_subscriptions_change_no_private_word_reaches_another(site, follower, engine, ana, ben, seed):
    chance, public = random.Random(seed), set()
    views = {"": engine.shared, "ana": ana, "ben": ben}
    words = {name: f"{TEASER} From {name} at first." for name in "abcd"}
    urls = {name: site.feed(f"/{name}", item(words[name])) for name in words}

    def follows(owner):
        return {feed.url[-1] for feed in engine.feeds(owner=owner)}

    for step in range(25):
        name, owner = chance.choice("abcd"), chance.choice(list(views))
        if name in follows(owner) and chance.random() < 0.5:
            engine.remove_feed(urls[name], owner=owner)
        else:
            words[name] = f"{TEASER} From {name} at step {step}."
            follower.add(site.feed(f"/{name}", item(words[name])), owner=owner)
            public |= {words[name]} if name in follows("") else set()
        for owner, view in views.items():
            followed, read = follows(owner) | follows(""), texts(view())
            assert len(read) == bool(followed)
            assert all(text in public or text.split("From ")[1][0] in followed for text in read)


@pytest.mark.parametrize("saved_first", [True, False])
def test_a_feed_revises_what_was_imported_from_a_saved_copy_of_it(site, follower, engine, saved_first):
    def import_saved(times):
        engine.add_articles(list(read_articles(io.BytesIO(site.rss(item(TEASER)).encode()))) * times)

    import_saved(saved_first)
    follower.add(site.feed("/rss", item(TEASER)), folder="Local", title="Ours")
    follower.add(site.feed("/links", item(TEASER), name="Aggregator"))
    import_saved(not saved_first)
    site.feed("/links", item(f"{TEASER} 12 comments."), name="Aggregator")
    assert follower.refresh() == (0, 0)
    site.feed("/rss", item(PAID))
    assert follower.refresh() == (0, 1)
    assert texts(engine) == [PAID]


@pytest.mark.parametrize("owner", ["", "ana"])
def test_an_item_joins_the_article_that_was_imported_under_another_id(site, follower, engine, ana, owner):
    engine.add_articles([{"id": "17", "url": LINK, "title": "Harbour bridge closes", "text": PAID}])
    engine.add_articles([{"id": "18", "url": CHOIR["link"], "title": "Rates rise", "text": "Loans cost more."}])
    follower.add(site.feed("/rss", item(TEASER, LINK + "?utm_source=rss"), CHOIR), owner=owner)
    assert sorted(texts(ana())) == ["Loans cost more.", "Pupils sang.", PAID]
    assert len(engine.feeds_of("17", owner=owner)) == 1


def test_a_private_edit_of_an_imported_article_takes_its_place_for_followers(site, follower, engine, ana, ben):
    engine.add_articles(read_articles(io.BytesIO(site.rss(item(TEASER)).encode())))
    follower.add(site.feed("/rss", item(TEASER)), owner="ana")
    site.feed("/rss", item(PAID))
    follower.refresh()
    assert (texts(ana()), texts(ben())) == ([PAID], [TEASER])
