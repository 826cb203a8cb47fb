"""What arrives as unread."""

import asyncio
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from novinka import Engine
from novinka.feeds import Poller
from novinka.model.feed import Subscription
from novinka.model.inbox import Selection, Stream

STATE = "user/-/state/com.google/"


def test_of_unread_copies_only_the_first_is_unread(app, covered):
    assert app.unread() == ["wire/0", "update/0", "farm/0"]
    assert len(app.items()) == 5
    counts = {row["id"]: row["count"] for row in app.get("unread-count")["unreadcounts"]}
    assert [counts[stream] for stream in (*covered.values(), STATE + "reading-list")] == [1, 0, 0, 1, 1, 3]


def test_reading_folds_later_copies_and_never_an_update(app, covered, outlets, news, engine):
    app.mark("wire/0", a="read")
    app.follow(outlets.publish("Late", news.title, news.text))
    app.follow(outlets.publish("Toll", news.title, news.corrected))
    assert app.unread() == ["update/0", "farm/0", "toll/0"]
    assert app.body("toll/0").startswith("<p><strong>New to you:</strong></p><ul><li>Police said 12 people")
    assert [event.type for event in engine.export_events()] == ["read"]  # neither the folded, nor any interest


def test_reading_the_fuller_report_folds_the_earlier_ones(app, covered):
    app.mark("update/0", a="read")
    assert app.unread() == ["farm/0"]


def test_a_digest_of_two_read_articles_is_folded(app, outlets, news):
    second = (
        f"{news.development} The Velmar harbour bridge barge had no licence to carry gravel, the port office said. "
        "Its owner faces a fine and the loss of three other vessels."
    )
    for outlet, text in (("Wire", news.text), ("Court", second)):
        app.follow(outlets.publish(outlet, news.title, text))
    app.write("mark-all-as-read", s=STATE + "reading-list")
    app.follow(outlets.publish("Digest", news.title, f"{news.text} {second}"))
    assert app.unread() == []


def test_bodies_lead_with_the_news_and_list_the_other_outlets(app, covered, news):
    assert app.body("update/0").startswith(
        f"<p><strong>New since earlier reports:</strong></p><ul><li>{news.development}</li></ul><hr>"
    )
    article, _, others = app.body("wire/0").partition("<hr><p>Also reported by ")
    assert article == news.text
    assert [link.split('"')[1] for link in others.split(", ")] == [
        f"https://{outlet}.example/0" for outlet in ("copy", "rewrite", "update")
    ]
    assert app.body("farm/0") == news.other[1]


def test_marking_unread_overrides_folding_until_it_is_read(app, covered):
    app.mark("copy/0", r="read")
    assert app.unread() == ["wire/0", "copy/0", "update/0", "farm/0"]
    app.mark("wire/0", a="read")
    assert app.unread() == ["copy/0", "update/0", "farm/0"]
    app.mark("copy/0", a="read")
    assert app.unread() == ["update/0", "farm/0"]


def test_folding_can_be_switched_off(app, covered, engine):
    app.mark("wire/0", a="read")
    engine.set_preferences("ana", fold=False)
    assert app.unread() == ["copy/0", "rewrite/0", "update/0", "farm/0"]


def test_clearing_a_feed_of_folded_copies_does_not_hide_the_original(app, covered):
    app.write("mark-all-as-read", s=covered["Copy"])
    assert "wire/0" in app.unread()


def test_a_copy_steps_in_when_the_original_goes(app, covered, engine):
    app.write("subscription/edit", ac="unsubscribe", s=covered["Wire"])
    assert app.unread() == ["copy/0", "update/0", "farm/0"]
    engine.take_down("https://copy.example/0")
    assert app.unread() == ["rewrite/0", "update/0", "farm/0"]
    assert "copy.example" not in app.body("rewrite/0")


@pytest.mark.parametrize("read_in_time", [True, False], ids=["read before", "read offline, synced after"])
def test_a_correction_returns_under_a_new_id(app, covered, outlets, news, poll, read_in_time):
    old = app.items()["wire/0"]["id"]
    app.mark("wire/0", a="starred")
    if read_in_time:
        app.write("edit-tag", i=old, a=STATE + "read")
    outlets.publish("Wire", news.title, news.corrected, guid="0")
    poll()
    app.write("edit-tag", i=old, a=STATE + "read")
    new = app.items()["wire/0"]
    assert new["id"] > old
    assert STATE + "starred" in new["categories"]
    assert app.unread() == ["update/0", "farm/0", "wire/0"]
    assert app.body("wire/0").startswith("<p><strong>Changed since you read it:</strong></p><ul><li>Police said 12")
    app.mark("wire/0", a="read")
    assert app.unread() == ["update/0", "farm/0"]


def test_a_correction_that_overtakes_a_read_mark_stays_unread(app, covered, outlets, news, poll, monkeypatch):
    def after_a_correction(*arguments):
        outlets.publish("Wire", news.title, news.corrected, guid="0")
        with ThreadPoolExecutor(1) as thread:
            thread.submit(poll).result()
        return record(*arguments)

    record = Engine.record_as
    monkeypatch.setattr(Engine, "record_as", after_a_correction)
    app.mark("wire/0", a="read")
    assert app.unread() == ["update/0", "farm/0", "wire/0"]
    assert "Changed since you read it" in app.body("wire/0")


def test_a_touched_up_copy_stays_folded_except_for_whoever_read_it(app, covered, sign_up, outlets, news, poll):
    ben = sign_up("ben")
    ben.follow(outlets.url("Copy"))
    ben.mark("copy/0", a="read")
    app.mark("wire/0", a="read")
    outlets.publish("Copy", "Harbour bridge shut after barge strike", news.text, guid="0")
    poll()
    assert (app.unread(), ben.unread()) == (["update/0", "farm/0"], ["copy/0"])


def test_a_retraction_is_not_folded_into_a_copy_that_still_says_it(app, outlets, news, poll):
    for outlet in ("Wire", "Copy"):
        app.follow(outlets.publish(outlet, news.title, news.update))
    outlets.publish("Wire", news.title, news.text, guid="0")
    poll()
    assert app.unread() == ["copy/0", "wire/0"]


def test_a_feed_has_its_item_though_the_version_read_is_a_shared_feeds(app, engine, outlets, news, poll):
    engine.subscribe([Subscription(outlets.publish("Wire", news.title, news.text))])
    poll()
    feed = app.follow(outlets.publish("Links", news.title, news.text, link="https://wire.example/0"))
    assert app.unread() == list(app.items(s=feed)) == ["wire/0"]
    assert app.items()["wire/0"]["origin"]["streamId"] == feed
    assert app.body("wire/0") == news.text


def test_an_item_in_two_feeds_is_one_and_stays_read_when_the_first_is_dropped(app, outlets, news):
    first = app.follow(outlets.publish("Wire", news.title, news.text))
    app.follow(outlets.publish("Links", news.title, news.rewrite, link="https://wire.example/0"))
    assert len(app.ids()) == 1
    assert app.body("wire/0").endswith('by <a href="https://wire.example/0" rel="noopener noreferrer">Links</a></p>')
    app.mark("wire/0", a="read")
    app.write("subscription/edit", ac="unsubscribe", s=first)
    assert (app.body("wire/0"), app.unread()) == (news.rewrite, [])


def test_a_correction_that_becomes_a_version_returns(app, engine, outlets, news, poll):
    """The store has stopped following the feed, so its edit is not for those who share the old text."""
    wire = outlets.publish("Wire", news.title, news.update)
    for url in (wire, outlets.publish("Links", news.title, news.update, link="https://wire.example/0")):
        engine.subscribe([Subscription(url)])
        poll()
    app.follow(wire)
    app.mark("wire/0", a="read")
    engine.remove_feed(wire)
    outlets.publish("Wire", news.title, news.text, guid="0")
    poll()
    assert (app.unread(), app.body("wire/0")) == (["wire/0"], news.text)


def test_todays_edition_is_news_though_it_equals_an_older_one(app, outlets, poll):
    text = "The central bank fixed the crown at {} against the dollar. Dealers in Velmar reported thin trading."
    for age, rate in ((3, 301), (2, 305), (1, 301)):
        date = datetime.now(UTC) - timedelta(days=age)
        app.follow(outlets.publish("Bank", "Exchange rate of the crown", text.format(rate), date=date))
        assert app.unread() == [f"bank/{3 - age}"]
        app.write("mark-all-as-read", s=STATE + "reading-list")


def test_copies_fold_however_many_lie_between_them(engine, sign_up, outlets, news, poll):
    ana = sign_up("ana")
    for n in range(150):
        outlets.publish(f"Paper{n // 50}", news.title, news.text)
    ana.follow(outlets.publish("First", news.title, news.text))
    engine.subscribe([Subscription(outlets.url(f"Paper{n}")) for n in range(3)], owner="others")
    poll()
    ana.follow(outlets.publish("Last", news.title, news.text))
    assert ana.unread() == ["first/0"]


def test_any_process_gives_the_same_unread_list(target, outlets, news, tmp_path):
    """Whatever it was asked before, and whether it starts from a checkpoint or from the log."""
    chance, unread = random.Random(9), Selection(Stream(state="unread"))
    texts = [news.text, news.rewrite, news.update, news.corrected, news.other[1]]
    with Engine.open(target) as engine, Engine.open(target) as follower:
        ana = engine.add_account("ana", None)
        for step in range(20):
            url = outlets.publish(f"Paper{step % 4}", news.title, chance.choice(texts), guid=str(chance.randrange(4)))
            asyncio.run(Poller(engine, allow_hosts="127.0.0.1", gap=0).add(url, owner="ana"))
            chosen = chance.choice(engine.item_ids(ana, Selection(), limit=99).ids)
            mark = chance.choice(["read", "unread", "star"])
            engine.mark_items(ana, [chosen], [mark])
            expected = engine.item_ids(ana, unread, limit=99).ids
            assert mark == "star" or (chosen in expected) == (mark == "unread")
            assert follower.item_ids(ana, unread, limit=99).ids == expected
        assert 0 < len(expected) < len(engine.item_ids(ana, Selection(), limit=99).ids)
    for _ in range(2):
        with Engine.open(target) as fresh:
            assert [item.id for item in fresh.items(ana, expected) if item.unread] == expected
            assert fresh.item_ids(ana, unread, limit=99).ids == expected
            shutil.rmtree(fresh._replica.log.database.index_folder, ignore_errors=True)
