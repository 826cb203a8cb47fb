"""Atom feeds for apps that lack the API, read back with feedparser."""

import io
import re
from html import unescape

import feedparser
import pytest

from novinka.errors import FieldError, NotFoundError


def entries(http, path):
    answer = http.get(path).raise_for_status()
    parsed = feedparser.parse(io.BytesIO(answer.content))
    assert (parsed.version, parsed.bozo) == ("atom10", False)
    assert path.rpartition("/")[2] not in answer.text
    return parsed.entries


def outlets_in(http, feed):
    return [entry.author for entry in entries(http, f"/atom/{feed.token}")]


def test_each_kind_keeps_repeats_out(app, covered, engine, http):
    for outlet in ("Copy", "Rewrite"):
        app.write("subscription/edit", ac="edit", s=covered[outlet], a="user/-/label/Town")
    new, folder, search = (
        engine.add_private_feed("ana", *wish) for wish in (["new"], ["folder", "Town"], ["search", "barge"])
    )
    assert outlets_in(http, new) == ["Farm", "Update", "Wire"]
    assert outlets_in(http, folder) == ["Copy"]
    assert outlets_in(http, search) == ["Update", "Wire"]
    assert list(engine.export_events()) == []
    app.mark("wire/0", a="read")
    assert [outlets_in(http, feed) for feed in (new, folder, search)] == [["Farm", "Update"], [], ["Update"]]
    assert entries(http, f"/atom/{search.token}")[0].content[0].value.startswith("<p><strong>New to you")


def test_a_muted_original_does_not_take_its_copies_with_it(covered, engine, http):
    engine.record_as(engine.account("ana"), [{"type": "mute", "source": "Wire"}])
    assert outlets_in(http, engine.add_private_feed("ana", "new")) == ["Farm", "Update", "Copy"]


def test_a_folder_carries_what_a_feed_outside_it_listed_first(app, covered, outlets, news, engine, http):
    links = app.follow(outlets.publish("Links", *news.other, link="https://farm.example/0"))
    app.write("subscription/edit", ac="edit", s=links, a="user/-/label/Blogs")
    assert outlets_in(http, engine.add_private_feed("ana", "folder", "Blogs")) == ["Farm"]


def test_a_feed_is_private(app, covered, engine, http):
    engine.add_account("ben", None)
    assert outlets_in(http, engine.add_private_feed("ben", "search", "barge")) == []
    assert http.get(f"/atom/{engine.issue_pass('ana', 'app').token}").status_code == 404
    with pytest.raises(NotFoundError, match="no folder"):
        engine.add_private_feed("ben", "folder", "Town")
    with pytest.raises(FieldError, match="choose"):
        engine.add_private_feed("ben", "search", " ")


def test_an_articles_text_stays_text(app, engine, http):
    text = "Quince <script>alert(1)</script> jam \x0b is ]]> back."
    engine.add_articles([{"id": "q", "title": "A <b> & \x01quince", "text": text, "url": "javascript:alert(1)"}])
    path = f"/atom/{engine.add_private_feed('ana', 'search', 'quince').token}"
    [entry] = entries(http, path)
    assert "&lt;script&gt;" in entry.content[0].value
    assert entry.title_detail.type == "text/plain"
    assert "javascript:" not in http.get(path).text


def test_the_profile_page_makes_lists_and_revokes_them(app, covered, engine, http):
    engine.set_preferences("ana", searches=["cider <i>"])
    http.get("/welcome", params={"token": engine.issue_pass("ana", "link").token})
    page = http.get("/profile").text
    csrf = re.search(r'name="csrf" value="(\w+)"', page)[1]
    choice = unescape(re.search(r'<option value="(search:[^"]*)"', page)[1])
    made = http.post("/add-private-feed", data={"csrf": csrf, "feed": choice}).text
    path = re.search(r"http://localhost(/atom/\w+)", made)[1]
    assert [entry.author for entry in entries(http, path)] == ["Farm"]
    page, [feed] = http.get("/profile").text, engine.private_feeds("ana")
    assert (feed.id in page, path in page, "cider <i>" in page) == (True, False, False)
    http.post("/revoke-private-feed", data={"csrf": csrf, "id": feed.id})
    assert http.get(path).status_code == 404
