"""What each page says and does, over plain HTTP."""

import json
import re
from html import unescape
from urllib.parse import unquote_plus

import pytest
from servers import eventually

from novinka.demo import FIRST_READ
from novinka.model.feed import Subscription
from novinka.web.router import routes


def listed(answer):
    return list(map(unquote_plus, re.findall(r'href="article\?id=([^"&]+)[^"]*" data-open', answer.text)))


def test_latest_lists_everything_once_by_time(paper, ana):
    found, path = [], "latest"
    while path:
        answer = ana.get(f"/{path}")
        found += listed(answer)
        path = (older := re.search(r'rel="next" href="([^"]+)"', answer.text)) and unescape(older[1])
    shared = [article for article in paper.engine.export_articles() if not article.url]
    assert sorted(found) == sorted(article.id for article in shared)
    times = [paper.engine.article(id).published for id in found]
    assert times == sorted(times, reverse=True)

    ana.post("/mark", read_all="\r\n".join(found[:30]))
    assert listed(ana.get("/latest", unread=1)) == found[30:60]


@pytest.mark.parametrize("button", ["read", "read_all"])
def test_a_mark_from_a_stale_list_leaves_a_correction_unread(paper, ana, button):
    def form():
        return {"shown": re.search(r'name="shown" value="([^"]+)"', ana.get("/latest").text)[1], button: id}

    def is_read():
        return id in paper.engine.marks(ana.reader, [id]).read

    id = f"ferry-{button}"
    article = {"id": id, "url": f"https://ferry.example/{button}", "published": "2020-01-01"}
    paper.engine.add_articles([article | {"text": "The ferry carried 40 people."}])
    stale = form()
    paper.engine.add_articles([article | {"text": "The ferry carried 14 people."}])
    ana.post("/mark", **stale)
    assert not is_read()
    assert paper.engine.opened(id, reader=ana.reader).revised
    fresh = form()
    for sent, expected in ((fresh, True), ({"unread": id}, False), (fresh, True)):
        ana.post("/mark", **sent)
        assert is_read() == expected
    paper.engine.take_down(id)


def test_stars_outlast_their_feed(ana, publish):
    ana.follow(publish("Otters", [("Otters return", "Otters have returned to the canal.")]), folder="Nature")
    [id] = listed(ana.get("/latest", folder="Nature"))
    ana.post("/mark", star=id)
    assert "Nature" in ana.get("/export-feeds").text
    ana.post("/remove-feed", id=ana.engine.feeds(owner=ana.name)[0].id)
    assert listed(ana.get("/starred")) == [id]
    ana.post("/mark", unstar=id)
    assert listed(ana.get("/starred")) == []


def test_a_saved_search_becomes_a_row(ana):
    ana.post("/save-search", q="council OR school OR hospital")
    assert 'aria-label="council OR school OR hospital"' in ana.get("/").text
    ana.post("/save-search", q="council OR school OR hospital", forget="1")
    assert "Saved search" not in ana.get("/").text


def test_a_malformed_query_is_searched_as_words(ana):
    answer = ana.get("/search", q="(bridge AND")
    assert "read as plain words" in answer.text
    assert listed(answer)[0].startswith("bridge")


def test_a_catch_up_is_recorded_once_and_shown_again(ana):
    def quotes(**more):
        return re.findall(r'<blockquote><p dir="auto">(.*?)</p>', ana.get("/story", of=FIRST_READ, **more).text)

    first = quotes()
    assert first
    assert quotes(again=1) == first
    assert [[quote.text for quote in event.quotes] for event in ana.events("catch_up")] == [list(map(unescape, first))]
    assert not set(quotes()) & set(first)


def test_mutes_interests_export_and_erasure(ana, person):
    bob = person()
    bob.get("/article", id="bridge-cause-wire")
    ana.get("/article", id=FIRST_READ)
    assert re.search(r"Transport.*1 opened", ana.get("/profile").text)
    assert "Daily Beacon" in ana.get("/latest").text
    ana.post("/mute", source="daily beacon")
    assert "Daily Beacon" not in ana.get("/latest").text
    assert len(listed(ana.get("/latest"))) == 30
    ana.post("/mute", source="daily beacon", undo="1")
    assert "Daily Beacon" in ana.get("/latest").text

    exported = list(map(json.loads, ana.get("/export-history").text.splitlines()))
    assert [event["type"] for event in exported] == ["click", "mute", "unmute"]
    assert ana.post("/erase-history").status_code == 400
    ana.post("/erase-history", sure="1")
    assert ana.get("/export-history").text == ""
    assert "opened</small>" not in ana.get("/profile").text
    assert len(bob.events("click")) == 1


def test_app_passwords_and_the_fold_switch(ana):
    token = re.search(r'class="secret">(\w+)', ana.post("/add-app", label="Phone").text)[1]
    assert token not in ana.get("/profile").text
    ana.post("/revoke-app", id=ana.engine.find_pass(token, "app").id)
    assert ana.engine.find_pass(token, "app") is None
    ana.post("/preferences")
    assert not ana.engine.account(ana.name).preferences.fold


def test_a_mistyped_address_gets_a_page_in_a_browser(ana):
    page = ana.http.get("/fedes", headers={"Accept": "text/html"})
    assert (page.status_code, "To the front page" in page.text) == (404, True)
    assert "error" in ana.get("/fedes").json()
    assert "error" in ana.http.get("/v1/nxet", headers={"Accept": "text/html"}).json()


def test_feeds_say_what_is_wrong(ana, site):
    refused = ana.post("/add-feed", url=f"{site.url}/missing")
    assert (refused.status_code, "404" in refused.text) == (400, True)
    assert "is not OPML" in ana.post("/import-feeds", files={"opml": ("a.csv", b"a,b")}).text
    opml = f'<opml><outline text="Gone" xmlUrl="{site.url}/gone"/><outline text="Odd" xmlUrl="ftp://x"/></opml>'
    assert "not an http" in ana.post("/import-feeds", files={"opml": ("a.opml", opml.encode())}).text
    eventually(lambda: "1 feed is failing" in ana.get("/feeds").text)
    [feed] = ana.engine.feeds(owner=ana.name)
    ana.post("/edit-feed", id=feed.id, title="Mine", folder="Old")
    assert re.search(r"Mine.*404", ana.get("/feed", id=feed.id).text, re.S)


def test_an_owner_can_take_up_the_feeds_that_were_added_by_command(person, ana, publish):
    owner, url = person(owner=True), publish("Parish Notes", [])
    [shared] = ana.engine.subscribe([Subscription(url, folder="Local")])
    try:
        assert "1 feed for everyone" in owner.get("/feeds").text
        assert "for everyone" not in ana.get("/feeds").text
        assert ana.post("/follow-shared").status_code == 403
        owner.post("/follow-shared")
        assert ana.engine.folders(owner=owner.name) == {"Local": [shared]}
        assert "for everyone" not in owner.get("/feeds").text
    finally:
        ana.engine.remove_feed(shared)


@pytest.mark.parametrize(
    "odd", ["", "-1", "9" * 30, "\x00", 'é\n"<', "0001-01-01", "w" * 1_500], ids=lambda text: text[:10]
)
def test_odd_input_is_never_a_fault(person, odd):
    owner = person(owner=True)
    names = "id of q cursor skip feed folder end row next back seen star source word label title name origins token"
    for route in routes():
        if route.path not in ("/sign-out", "/sign-in", "/password", "/welcome", "/export-dynamics"):
            send = owner.get if route.method == "GET" else owner.post
            assert send(route.path, **dict.fromkeys(names.split(), odd)).status_code < 500, route.path
    assert owner.get("/").status_code == 200


def test_an_article_withdrawn_from_the_screen_costs_nothing_of_the_others(ana, person, publish):
    bob = person()
    bob.follow(publish("Private", [("Ocarina lessons", "<p>The ocarina lessons start on Monday.</p>")]))
    hidden = bob.engine.search("ocarina")[0].id
    seen = [
        {"type": "impression", "row": "top", "shown": [hidden, FIRST_READ]},
        {"type": "impression", "row": "quiet", "shown": ["gone"]},
        {"type": "row", "row": "top", "scrolled": True},
    ]
    assert ana.post("/seen", seen=json.dumps(seen)).status_code == 204
    assert [list(event.shown) for event in ana.events("impression")] == [[FIRST_READ]]
    assert [event.scrolled for event in ana.events("row")] == [True]
    for ids in ([hidden], [hidden, "gone", FIRST_READ]):
        assert ana.post("/mark", read_all="\r\n".join(ids)).status_code == 204
    assert [event.article for event in ana.events("read")] == [FIRST_READ]


def test_a_malformed_saved_search_is_a_row_of_its_words(ana):
    assert ana.post("/save-search", q='"' + "chess " * 70 + '"').status_code == 303
    row = ana.get("/").text.partition('data-row="search:')[2].partition("</section>")[0]
    assert re.search(r'data-id="(\w+)', row)[1] == "chess"
