"""Signing in, keeping accounts apart, subscriptions, and bad requests."""

from urllib.parse import quote

import pytest

STATE, LABEL = "user/-/state/com.google/", "user/-/label/"


def test_only_the_accounts_own_app_password_signs_in(engine, http):
    engine.add_account("ana", "her web password")
    engine.add_account("ben", None)
    ours, bens = (engine.issue_pass(name, "app").token for name in ("ana", "ben"))
    others = [bens, "her web password", *[engine.issue_pass("ana", kind).token for kind in ("session", "feed")]]

    def login(**fields):
        return http.post("/accounts/ClientLogin", data=fields).status_code

    assert login(Email="Ana", Passwd=ours) == 200
    assert [login(Email="ana", Passwd=password) for password in others] == [401] * 4
    assert login(Email="ana") == 400
    assert http.get("/reader/api/0/user-info", headers={"Cookie": f"novinka={others[2]}"}).status_code == 401


def test_revoking_the_password_signs_the_app_out(app, engine):
    engine.revoke_pass("ana", engine.passes("ana", "app")[0].id)
    answer = app.send("GET", "subscription/list")
    assert (answer.status_code, answer.headers["X-Reader-Google-Bad-Token"]) == (401, "true")


def test_accounts_stay_apart(app, covered, sign_up, outlets):
    ben, hers = sign_up("ben"), app.ids()
    assert ben.ids() == ben.ids(covered["Wire"]) == ben.post("stream/items/contents", i=hers).json()["items"] == []
    ben.write("edit-tag", i=hers, a=[STATE + "read", STATE + "starred"])
    assert ben.ids(STATE + "starred") == []
    assert ben.post("subscription/edit", ac="unsubscribe", s=covered["Wire"]).status_code == 404
    assert ben.post("subscription/edit", ac="subscribe", s=covered["Wire"]).status_code == 404
    ben.follow(outlets.url("Copy"))
    assert ben.unread() == ["copy/0"]  # its original is in no feed of his
    assert "Also reported" not in ben.body("copy/0")
    ben.mark("copy/0", a="read")
    assert app.unread() == ["wire/0", "update/0", "farm/0"]


def test_state_goes_both_ways(app, covered, engine):
    ana = engine.account("ana")
    engine.record_as(ana, [{"type": kind, "article": "https://farm.example/0"} for kind in ("click", "star")])
    assert app.unread() == ["wire/0", "update/0"]
    app.mark("wire/0", a="starred")
    app.mark("farm/0", r="starred")
    assert engine.starred(ana.reader) == ["https://wire.example/0"]
    app.mark("wire/0", a="read")
    assert engine.novelty("https://copy.example/0", reader=ana.reader).verdict == "repeat"
    app.write("subscription/edit", ac="unsubscribe", s=covered["Wire"])
    assert list(app.items(s=STATE + "starred")) == ["wire/0"]


def test_folders(app, outlets, news, engine):
    def followed():
        return [(feed.title, feed.folder) for feed in engine.feeds(owner="ana")]

    name, feed = "R&D + more//50% čaj", "feed/" + outlets.publish("Farm", *news.other)
    app.write("subscription/edit", ac="subscribe", s=feed, t="My farm", a=LABEL + name)
    assert followed() == [("My farm", name)]
    for stream in (quote(LABEL + name, safe=""), quote(LABEL + name), feed):
        assert len(app.get(f"stream/contents/{stream}")["items"]) == 1
    app.write("rename-tag", s=LABEL + name, dest=LABEL + "Food")
    app.write("subscription/edit", ac="edit", s=feed, r=LABEL + "Another")
    assert followed() == [("My farm", "Food")]
    app.write("subscription/edit", ac="edit", s=feed, r=LABEL + "Food", a=LABEL + "Drink")
    assert (len(app.ids(LABEL + "Drink")), app.ids(LABEL + "Food")) == (1, [])
    app.write("disable-tag", s=LABEL + "Drink")
    assert followed() == [("My farm", "")]
    assert app.get("subscription/list")["subscriptions"][0]["categories"] == []


def test_opml_goes_in_and_out(app, sign_up, outlets, news, poll):
    url = outlets.publish("Farm", *news.other)
    opml = f'<opml><body><outline text="A&amp;B"><outline text="Cider" xmlUrl="{url}"/></outline></body></opml>'
    assert app.send("POST", "subscription/import", content=opml).status_code == 200
    ben = sign_up("ben")
    ben.send("POST", "subscription/import", content=app.send("GET", "subscription/export").content)
    poll()
    assert ben.items(s=LABEL + "A&B")["farm/0"]["origin"]["title"] == "Cider"


def test_a_feed_that_cannot_be_had_is_not_added(app, outlets):
    assert app.post("subscription/quickadd", quickadd=outlets.url("Nothing")).json()["numResults"] == 0
    assert app.get("subscription/list") == {"subscriptions": []}
    assert app.get("unread-count")["max"] == 0


def test_bad_requests_name_their_cause(app, covered):
    for path, fields, status, cause in [
        ("edit-tag", {"i": [app.ids()[0], "twelve"], "a": STATE + "read"}, 400, "i: 'twelve' is not an item id"),
        ("stream/items/ids", {"n": "many"}, 400, "n: 'many' is not a number"),
        ("stream/items/ids", {"xt": [f"feed/{n}" for n in range(501)]}, 400, "xt: name at most 500 streams"),
        ("mark-all-as-read", {}, 400, "s: is missing"),
        ("subscription/edit", {"ac": "drop", "s": "feed/1"}, 400, "ac: 'drop' is not one of"),
        ("rename-tag", {"s": LABEL + "A", "dest": LABEL}, 400, "is not a folder"),
        ("subscription/import", {"not": "opml"}, 400, "is not OPML"),
        ("friend/list", {}, 404, "is not part of"),
    ]:
        answer = app.post(path, **fields)
        assert (answer.status_code, cause in answer.text) == (status, True), answer.text
    assert app.send("GET", "mark-all-as-read", params={"s": STATE + "reading-list"}).status_code == 405
    assert len(app.unread()) == 3


@pytest.mark.parametrize("huge", [10**15, 10**19])
def test_no_number_is_too_large(app, covered, huge):
    assert len(app.ids(n=huge, nt=huge, c=huge)) == 5
    assert app.ids(ot=huge) == app.post("stream/items/contents", i=[huge, -1, "f" * 16]).json()["items"] == []
