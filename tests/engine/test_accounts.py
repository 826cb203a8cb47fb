from datetime import timedelta

import pytest

from novinka import Article, Engine, InputError, NotFoundError
from novinka.engine.calls import accounts
from novinka.engine.decisions import sign_in
from novinka.errors import SignInError, ThrottledError
from novinka.model import account as model
from novinka.model.feed import Item, Listing, Subscription

PASSWORD = "correct horse"
TEXT = "The harbour bridge was closed overnight after inspectors found cracks in two steel girders."


@pytest.fixture
def engine(target, monkeypatch):
    from argon2 import PasswordHasher, profiles

    monkeypatch.setattr(sign_in, "_argon2", lambda: PasswordHasher.from_parameters(profiles.CHEAPEST))
    with Engine.open(target) as engine:
        yield engine


def test_the_first_run_link_makes_one_owner(engine):
    link, spare = engine.first_run_link(), engine.first_run_link()
    with pytest.raises(SignInError):
        engine.add_account("eve", PASSWORD, link="guess")
    assert engine.add_account("Ana", PASSWORD, link=link).is_owner
    for used in (link, spare, engine.issue_pass("ana", "link").token):
        with pytest.raises(SignInError):
            engine.add_account("eve", PASSWORD, link=used)
    assert engine.first_run_link() is None
    assert not engine.add_account("ben", PASSWORD).is_owner
    assert engine.sign_in("ANA ", PASSWORD).name == "ana"


@pytest.mark.parametrize(
    ("name", "password"), [("a b", PASSWORD), ("", PASSWORD), ("ａｎａ", PASSWORD), ("ben", "short")]
)
def test_bad_names_and_passwords(engine, name, password):
    engine.add_account("ana", None)
    with pytest.raises(InputError):
        engine.add_account(name, password)


def test_guessing_is_slowed_without_locking_the_owner_out(engine, monkeypatch):
    engine.add_account("ana", PASSWORD)
    for _ in range(5):
        with pytest.raises(SignInError, match="wrong"):
            engine.sign_in("ana", "guess", address="stranger")
    with pytest.raises(ThrottledError):
        engine.sign_in("ana", PASSWORD, address="stranger")
    for _ in range(40):
        assert engine.sign_in("ana", PASSWORD, address="home")
    later = accounts.clock(None) + 6_000_000
    monkeypatch.setattr(accounts, "clock", lambda _: later)
    assert engine.sign_in("ana", PASSWORD, address="stranger")


def test_passes(engine, monkeypatch):
    engine.add_account("ana", PASSWORD)
    engine.add_account("ben", PASSWORD)
    app, session, link = (engine.issue_pass("ana", kind) for kind in ("app", "session", "link"))
    assert engine.find_pass(app.token, "session") is None
    assert [bool(engine.find_pass(link.token, "link", spend=True)) for _ in range(2)] == [True, False]
    engine.set_password("ana", "another password")
    assert engine.find_pass(session.token, "session") is None
    assert engine.find_pass(app.token, "app").account == "ana"
    with pytest.raises(NotFoundError):
        engine.revoke_pass("ben", app.id)
    engine.revoke_pass("ana", app.id)
    assert engine.passes("ana", "app") == []
    monkeypatch.setitem(model.LIFETIMES, "session", timedelta(microseconds=1))
    assert engine.find_pass(engine.issue_pass("ana", "session").token, "session") is None


def bring(engine, owner, name):
    """A feed of one article. Returns the ids of both."""
    (feed,) = engine.subscribe([Subscription(f"https://{name}.example/feed")], owner=owner)
    (poll,) = engine.feed_schedule.claim(1, 2, force=True, only=[feed])
    before = {article.id for article in engine.export_articles()}
    article = Article(title=f"Bridge closed, says {name}", text=TEXT, url=f"https://{name}.example/1")
    engine.deliver(poll, Listing(name, "", [Item(name, article)]))
    (id,) = {article.id for article in engine.export_articles()} - before
    return feed, id


def seen(engine):
    return {id for story in engine.stories(days=None) for id in story.articles}


def test_an_account_sees_only_shared_articles_and_its_own_feeds(engine):
    ana, ben = engine.add_account("ana", None), engine.add_account("ben", None)
    engine.add_articles([{"id": "imported", "text": TEXT}])
    (_, common), (feed, private) = bring(engine, "", "common"), bring(engine, "ana", "private")
    assert seen(engine) == seen(engine.as_account(ana)) == {"imported", common, private}
    assert seen(engine.as_account(ben).within(max_age=10**6)) == seen(engine.shared()) == {"imported", common}
    with pytest.raises(NotFoundError):
        engine.as_account(ben).article(private)
    with pytest.raises(NotFoundError):
        engine.record_as(ben, [{"type": "star", "article": private}])

    engine.record_as(ana, [{"type": "star", "article": private}])
    engine.remove_feed(feed, owner="ana")
    assert engine.as_account(ana).starred(ana.reader) == [private]
    engine.record_as(ana, [{"type": "unstar", "article": private}])
    assert seen(engine.as_account(ana)) == {"imported", common}


def test_a_removed_accounts_name_inherits_nothing(engine):
    engine.add_account("ana", None)
    ben = engine.add_account("ben", PASSWORD)
    _, private = bring(engine, "ben", "private")
    engine.record_as(ben, [{"type": "star", "article": private}])
    token = engine.issue_pass("ben", "app").token
    with pytest.raises(InputError, match="only owner"):
        engine.remove_account("ana")
    engine.remove_account("ben")
    assert seen(engine.as_account(engine.add_account("ben", None))) == set()
    assert engine.find_pass(token, "app") is None
    assert list(engine.export_events()) == []
