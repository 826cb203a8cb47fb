"""Caching, pauses, redirects, failures, discovery and full text."""

import asyncio
from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import pytest

from novinka import Engine
from novinka.feeds import FetchError
from novinka.feeds.door import Limits
from novinka.feeds.hosts import pause_asked

HOUR, DAY = 3600, 86_400
LAST_YEAR = "Mon, 03 Mar 2025 09:00:00 GMT"


def post(name):
    return {"link": f"https://gazette.example/{name}", "title": f"About {name}", "description": f"{name} happened."}


def test_a_new_etag_is_sent_though_the_body_is_the_same(site, follower):
    follower.add(site.feed("/rss", post("a"), ETag='"1"', Last_Modified=LAST_YEAR))
    site.feed("/rss", post("a"), ETag='"2"', Last_Modified=LAST_YEAR)
    follower.refresh()
    follower.refresh()
    sent = [(headers["If-None-Match"], headers["If-Modified-Since"]) for _, headers in site.requests]
    assert sent == [(None, None), ('"1"', LAST_YEAR), ('"2"', LAST_YEAR)]


@pytest.mark.parametrize(("modified", "wait"), [("Fri, 01 Jan 2100 00:00:00 GMT", HOUR), (LAST_YEAR, DAY)])
def test_a_server_that_says_304_for_ever_is_recovered(site, follower, modified, wait):
    posts = [post("a")]

    def stuck(request):
        status = 304 if request.headers["If-Modified-Since"] else 200
        request.answer(site.rss(*posts) * (status == 200), status, {"Last-Modified": modified})

    follower.add(site.serve("/rss", stuck))
    posts.append(post("b"))
    if wait == DAY:
        assert follower.refresh(after=HOUR) == (0, 0)
    assert follower.refresh(after=wait) == (1, 0)


def test_retry_after_leaves_the_whole_host_alone_and_then_resumes(site, new_site, follower, engine):
    other = new_site()
    follower.subscribe(*[site.feed(f"/{name}", post(name)) for name in "abc"], other.feed("/d", post("d")))
    site.serve("/a", status=429, Retry_After="7200")
    assert follower.refresh() == (1, 0)
    assert sorted(feed.health for feed in engine.feeds()) == ["ok", "paused", "paused", "paused"]
    site.feed("/a", post("a"))
    follower.refresh(after=7100)
    follower.refresh()
    assert site.paths == ["/a"]
    assert follower.refresh(after=101) == (3, 0)
    assert {(feed.health, feed.error) for feed in engine.feeds()} == {("ok", "")}


@pytest.mark.parametrize(
    ("header", "seconds"), [("120", 120), (formatdate(4000, usegmt=True), 3000), ("soon", 900), ("9" * 5000, 7 * DAY)]
)
def test_retry_after_is_a_number_or_a_date(header, seconds):
    assert pause_asked(header, now=1000) == seconds


@pytest.mark.parametrize(
    ("status", "to", "stored", "health"),
    [(302, "/mirror", "/rss", "ok"), (301, "/closed", "/rss", "failing"), (301, "/mirror", "/mirror", "ok")],
)
def test_only_a_permanent_redirect_to_a_feed_moves_it(site, follower, engine, status, to, stored, health):
    follower.add(site.feed("/rss", post("a")))
    site.feed("/mirror", post("b"), post("a"))
    site.serve("/closed", "<!DOCTYPE html><html><body>Back soon</body></html>")
    site.serve("/rss", status=status, Location=to)
    assert follower.refresh() == (health == "ok", 0)
    assert [(feed.url, feed.health) for feed in engine.feeds()] == [(site.url + stored, health)]


def test_a_feed_that_moves_to_one_already_followed_joins_it(site, follower, engine):
    new = follower.add(site.feed("/new", post("a")))
    follower.subscribe(site.serve("/old", status=301, Location="/new"))
    follower.refresh()
    assert [feed.id for feed in engine.feeds()] == [new.id]
    assert follower.add(site.url + "/old").id == new.id
    assert len(follower.articles) == 1


def test_a_hanging_and_a_dripping_feed_delay_no_other(site, follower, engine):
    def drip(request):
        request.answer("<rss>")
        while not site.closing.wait(0.05):
            request.wfile.write(b" ")

    stuck = site.serve("/drip", drip), site.serve("/hang", lambda _: site.closing.wait())
    follower.subscribe(site.feed("/first", post("a")), *stuck, site.feed("/last", post("b")))

    async def until_both_are_read():
        stop = asyncio.Event()
        running = asyncio.create_task(follower.poller().run(stop))
        while len(follower.articles) < 2:
            await asyncio.sleep(0.02)
        stop.set()
        await running

    follower.options["limits"] = Limits(seconds=600)
    asyncio.run(asyncio.wait_for(until_both_are_read(), 60))
    assert [engine.feed(url).health for url in stuck] == ["new", "new"]
    follower.options["limits"] = Limits(seconds=0.3)
    follower.refresh(after=0)  # stopping gave up their leases
    assert {engine.feed(url).error for url in stuck} == {"gave no whole answer within 0.3 seconds"}


def test_a_feed_that_fails_for_a_week_backs_off_shows_why_and_recovers(site, follower, engine):
    follower.subscribe(site.serve("/rss", status=500))
    for _ in range(7 * 24):
        follower.refresh(after=HOUR)
    [feed] = engine.feeds()
    assert (feed.health, feed.error) == ("failing", "the server answered 500 Internal Server Error")
    assert 14 <= feed.failures == len(site.requests) <= 22
    site.feed("/rss", post("a"))
    assert follower.refresh(after=12 * HOUR) == (1, 0)
    assert [(feed.health, feed.failures) for feed in engine.feeds()] == [("ok", 0)]


@pytest.mark.parametrize(("hours_apart", "minutes"), [(0.01, 5), (2, 50), (200, 360)])
def test_polling_follows_the_feeds_rhythm(site, follower, hours_apart, minutes):
    dates = [datetime.now(UTC) - timedelta(hours=hours_apart * (n + 0.5)) for n in range(10)]
    feed = follower.add(site.feed("/rss", *[post(n) | {"pubDate": date.isoformat()} for n, date in enumerate(dates)]))
    assert (feed.due - feed.checked).total_seconds() == pytest.approx(60 * minutes, rel=0.1)
    follower.refresh(after=50 * minutes)
    assert len(site.requests) == 1


def test_running_pollers_notice_a_feed_added_elsewhere_and_fetch_it_once(target, site, following):
    async def scenario(first, second):
        stop = asyncio.Event()
        running = [asyncio.create_task(following(engine).poller().run(stop)) for engine in (first, second)]
        await asyncio.sleep(0.05)
        following(second).subscribe(site.feed("/rss", post("a")))
        while first.feeds()[0].health != "ok":
            await asyncio.sleep(0.02)
        stop.set()
        await asyncio.gather(*running)

    with Engine.open(target) as first, Engine.open(target) as second:
        asyncio.run(asyncio.wait_for(scenario(first, second), 60))
        assert first.article("https://gazette.example/a").text == "a happened."
    assert site.paths == ["/rss"]


def test_a_home_page_leads_to_its_feed(site, follower):
    site.feed("/blog/comments.xml", post("comment"))
    site.feed("/blog/posts.xml?a=1&b=2", post("a"))
    page = """<!doctype html><head><base href="/blog/">
        <link rel="alternate" type="application/rss+xml" title="Comments" href="comments.xml">
        <link rel=alternate type='application/rss+xml' href="posts.xml?a=1&amp;b=2">"""
    assert follower.add(site.serve("/", page)).url == site.url + "/blog/posts.xml?a=1&b=2"
    assert [article.title for article in follower.articles] == ["About a"]


def test_a_page_with_no_feed_is_refused_unless_one_is_in_a_usual_place(site, follower, engine):
    with pytest.raises(FetchError, match="advertises none"):
        follower.add(site.serve("/", "<html><body>Hello</body></html>"))
    assert engine.feeds() == []
    site.feed("/index.xml", post("a"))
    assert follower.add(site.url).url == site.url + "/index.xml"


def test_bad_markup_and_relative_links_are_mended(site, follower):
    items = """<item><title>Fish & chips</title><link>/blog/post/</link>
        <description>&lt;img src="pic.png"></description></item>
        <item><title>Form\x0c feed</title><description>&lt;img src="pic.png"></description></item>"""
    follower.add(site.serve("/feeds/rss", f"<rss><channel>{items}</channel></rss>"))
    assert {(article.title, article.url, article.html) for article in follower.articles} == {
        ("Fish & chips", f"{site.url}/blog/post/", f'<img src="{site.url}/blog/post/pic.png">'),
        ("Form feed", "", f'<img src="{site.url}/feeds/pic.png">'),
    }


PARAGRAPHS = [
    f"The council met on day {n} to discuss the new tram line, and heard from residents of the northern district "
    f"who fear that {n + 2} years of building work will close their shops."
    for n in range(5)
]
PAGE = (
    f"<html><body><nav><a href='/'>Home</a></nav><article><p>{'</p><p>'.join(PARAGRAPHS)}</p></article></body></html>"
)


@pytest.mark.parametrize("from_the_start", [True, False])
def test_full_text_replaces_teasers_where_it_can_and_may(site, follower, engine, from_the_start):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private")
    site.serve("/open", PAGE, Content_Type="text/html")
    site.serve("/private", PAGE, Content_Type="text/html")
    site.serve("/detour", status=302, Location="/private")
    names = "open", "private", "detour", "gone"
    url = site.feed("/rss", *[post(name) | {"link": f"/{name}"} for name in names], ETag='"1"')
    follower.add(url, full_text=from_the_start)
    if not from_the_start:
        assert site.paths == ["/rss"]
        engine.edit_feed(url, full_text=True)
        assert follower.refresh(after=0) == (0, 1)
    texts = [engine.article(f"{site.url}/{name}").text for name in names]
    assert texts == ["\n\n".join(PARAGRAPHS), "private happened.", "detour happened.", "gone happened."]
    site.feed("/rss", *[post(name) | {"link": f"/{name}"} for name in names], name="Renamed")
    assert follower.refresh() == (0, 0)
    assert [path for path in site.paths if path != "/rss"] == ["/robots.txt", "/open", "/detour", "/gone"]
