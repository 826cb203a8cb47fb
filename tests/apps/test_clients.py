"""Each client's own sequence of requests."""

import time
from datetime import UTC, datetime
from urllib.parse import quote

import pytest

STATE = "user/-/state/com.google/"
ALL, READ, STARRED = STATE + "reading-list", STATE + "read", STATE + "starred"
LONG = "tag:google.com,2005:reader/item/"


def notices(outlets, outlet, numbers, **options):
    """Items with nothing in common."""
    for n in numbers:
        url = outlets.publish(outlet, f"Notice n{n}a n{n}b", f"W{n}c w{n}d w{n}e w{n}f.", **options)
    return url


def paged(app, **params):
    ids, continuation = [], {}
    while True:
        page = app.get("stream/items/ids", output="json", **params, **continuation)
        ids += [ref["id"] for ref in page["itemRefs"]]
        if "continuation" not in page:
            return ids
        continuation = {"c": page["continuation"]}


@pytest.mark.parametrize("base", ["", "/api/greader.php"])
def test_netnewswire(sign_up, outlets, poll, base):
    app = sign_up("ana", base=base)
    token = app.send("GET", "token").text
    feed = app.follow(notices(outlets, "Gazette", range(1010)))
    app.write("subscription/edit", T=token, ac="edit", s=feed, a="user/-/label/Local")

    folder = {"id": "user/-/label/Local", "label": "Local"}
    assert app.get("tag/list", output="json")["tags"] == [{"id": STARRED}, folder | {"type": "folder"}]
    [listed] = app.get("subscription/list", output="json")["subscriptions"]
    assert (listed["id"], listed["url"], listed["categories"]) == (feed, outlets.url("Gazette"), [folder])
    ids = paged(app, s=ALL, n=1000, ot=int(time.time()) - 90 * 86_400)
    assert len(set(ids)) == 1010
    assert paged(app, s=ALL, n=1000, xt=READ) == ids
    assert paged(app, s=STARRED, n=1000) == []

    names = [f"{LONG}{int(id):016x}" for id in ids]
    batches = [app.post("stream/items/contents", T=token, i=names[at : at + 150]).json() for at in range(0, 1010, 150)]
    assert [item["id"] for batch in batches for item in batch["items"]] == names
    assert (type(batches[0]["id"]), type(batches[0]["updated"])) == (str, int)
    item = batches[0]["items"][0]
    assert item["title"] == "Notice n1009a n1009b"
    assert item["summary"] == {"content": "W1009c w1009d w1009e w1009f."}
    assert item["alternate"] == [{"href": "https://gazette.example/1009", "type": "text/html"}]
    assert (item["origin"]["streamId"], item["categories"]) == (feed, [ALL, folder["id"]])
    assert item["crawlTimeMsec"] == item["timestampUsec"][:-3]

    app.write("edit-tag", T=token, i=names[:1000], a=READ)
    app.write("edit-tag", T=token, i=names[5], a=STARRED)
    assert paged(app, s=ALL, n=1000, xt=READ) == ids[1000:]
    assert paged(app, s=STARRED, n=1000) == [ids[5]]

    # The next sync asks from the time of the last. An item with an old date must not slip past it.
    arrived = int(item["timestampUsec"][:-6])
    assert len(paged(app, s=ALL, n=1000, ot=arrived)) == 1010
    assert app.ids(ot=arrived + 1) == app.ids(nt=arrived - 1) == []
    synced = int(time.time())
    notices(outlets, "Gazette", [2000], date=datetime(2020, 1, 1, tzinfo=UTC))
    poll()
    assert len(set(paged(app, s=ALL, n=1000, ot=synced)) - set(ids)) == 1
    assert len(paged(app, s=app.follow(notices(outlets, "Herald", range(3000, 3003))), n=1000)) == 3


def test_newsboat(app, covered):
    def contents():
        feeds = app.get("subscription/list", output="json")["subscriptions"]
        found = {feed["title"]: app.get(f"stream/contents/{quote(feed['id'], safe='')}", n=20) for feed in feeds}
        return {title: envelope["items"][0] for title, envelope in found.items()}

    def unread():
        return {title for title, item in contents().items() if READ not in item["categories"]}

    items, token = contents(), app.send("GET", "token").text
    assert items["Wire"]["canonical"] == [{"href": "https://wire.example/0"}]
    assert unread() == {"Wire", "Update", "Farm"}
    app.write("edit-tag", i=items["Wire"]["id"], a=READ, r=STATE + "kept-unread", ac="edit", T=token)
    assert unread() == {"Update", "Farm"}
    kept = [STATE + "kept-unread", STATE + "tracking-kept-unread"]
    app.write("edit-tag", i=items["Copy"]["id"], r=READ, a=kept, ac="edit", T=token)
    assert unread() == {"Copy", "Update", "Farm"}
    app.write("mark-all-as-read", s=covered["Farm"], T=token)
    assert unread() == {"Copy", "Update"}


def test_read_you(app, covered):
    assert len(app.send("GET", "token").text) == 57
    assert app.get("user-info") == dict.fromkeys(("userId", "userName", "userProfileId", "userEmail"), "ana")
    assert len(app.ids(xt=READ, n=10_000)) == 3
    assert app.ids(STARRED, n=10_000) == []
    assert {feed["id"] for feed in app.get("subscription/list")["subscriptions"]} == set(covered.values())


@pytest.mark.parametrize("form", [LONG + "{:016x}", LONG + "{:x}", "{:016x}", "{}"])
def test_reeder_liferea_and_others_write_ids_their_own_way(app, outlets, http, form):
    assert http.get("/api/greader.php").text == "OK"
    app.follow(notices(outlets, "Gazette", range(30)))
    app.write("edit-tag", T="x", i=[form.format(16), form.format(26)], a="user/1005/state/com.google/starred")
    assert app.ids(STARRED) == app.ids(it=STARRED) == ["26", "16"]


@pytest.mark.parametrize("order", ["o", "n"])
def test_paging_while_items_arrive_and_are_read(app, outlets, poll, order):
    app.follow(notices(outlets, "Gazette", range(25)))
    before, got, continuation = app.ids(r=order), [], ""
    for n in range(100, 120):
        page = app.get("stream/items/ids", s=ALL, xt=READ, n=7, r=order, c=continuation)
        got += [ref["id"] for ref in page["itemRefs"]]
        if not (continuation := page.get("continuation")):
            break
        app.write("edit-tag", i=got, a=READ)
        notices(outlets, "Gazette", [n])
        poll()
    assert got == (app.ids(r="o") if order == "o" else before)


def test_several_streams_are_taken_together(app, covered):
    both = [covered["Wire"], covered["Farm"]]
    assert list(app.items(s=both)) == ["wire/0", "farm/0"]
    app.write("mark-all-as-read", s=both)
    assert app.unread() == ["update/0"]


def test_mark_all_stops_at_its_time(app, outlets, poll, engine):
    app.follow(notices(outlets, "Gazette", range(3)))
    arrived = app.items()["gazette/2"]["timestampUsec"]
    notices(outlets, "Gazette", [3])
    poll()
    app.write("mark-all-as-read", s=ALL, ts=int(arrived[:-6]) - 1)
    assert len(app.unread()) == 4
    app.write("mark-all-as-read", s=ALL, ts=arrived)
    assert app.unread() == ["gazette/3"]
    assert [event.type for event in engine.export_events()] == ["read"] * 3
