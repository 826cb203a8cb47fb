"""Who may do what."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from novinka import Engine, InputError, NotFoundError
from novinka.api.board import Board
from novinka.api.rates import Proxies, Rate
from novinka.demo import FIRST_READ
from novinka.model.key import origin_of
from novinka.settings import Settings

SITE = "https://news.example"
NEXT = f"/v1/next?article={FIRST_READ}"


def operations(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [(method, path, spec) for path in paths if path != "/health" for method, spec in paths[path].items()]


def test_keys_are_kept_listed_and_revoked(target):
    with Engine.open(target) as engine:
        secret, public = engine.create_key("cms"), engine.create_key(origins=["HTTPS://News.example:443/page"])
        engine.revoke_key(secret.token)
        with pytest.raises(NotFoundError):
            engine.revoke_key("none such")
    with Engine.open(target) as engine:
        kept = engine.keys()
        listed = [(key.id, key.kind, key.name, key.origins, key.token, bool(key.revoked)) for key in kept]
        assert listed == [
            (secret.id, "secret", "cms", (), None, True),
            (public.id, "publishable", "", (SITE,), public.token, False),
        ]
        assert [credential.key for credential in engine.credentials()] == [public]


def test_a_secret_key_is_nowhere_on_disk(engine, tmp_path):
    token = engine.create_key("findable name").token
    stored = b"".join(path.read_bytes() for path in Path(tmp_path).glob("news.db*") if path.is_file())
    assert b"findable name" in stored
    assert token[-32:].encode() not in stored


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ("http://localhost:3000/", "http://localhost:3000"),
        ("https://správy.example", "https://xn--sprvy-zqa.example"),
        ("http://[::1]:80", "http://[::1]"),
    ],
)
def test_origins_are_written_as_browsers_do(given, origin):
    assert origin_of(given) == origin


@pytest.mark.parametrize("given", ["", "*", "null", "news.example", "https://*.example", "ftp://x", "http://x:y"])
def test_what_is_no_origin(engine, given):
    with pytest.raises(InputError, match="origins"):
        engine.create_key(origins=[given])


@pytest.mark.parametrize("token", [None, "sk_novinka_wrong"])
def test_everything_is_closed_without_a_key(connect, token):
    client = connect(token)
    assert {client.request(method, path).status_code for method, path, _ in operations(client)} == {401}
    assert client.get("/health").json() == {"status": "ok"}


def test_a_revoked_key_fails_from_the_next_request(api, connect):
    key = api.post("/v1/keys", json={"name": "cms"}).json()
    assert connect(key["token"]).get(NEXT).status_code == 200
    assert api.delete("/v1/keys", params={"id": key["id"]}).status_code == 204
    assert connect(key["token"]).get(NEXT).status_code == 401


def test_a_slip_does_not_make_a_publishable_key_secret(api):
    for body in ({"origins": []}, {"origin": SITE}, {"origins": None}):
        assert api.post("/v1/keys", json=body).status_code == 400


def test_a_publishable_key_stores_only_events_and_names_no_reader(visitor):
    for method, path, spec in operations(visitor):
        if {"publishable": []} not in spec["security"]:
            assert visitor.request(method, path).status_code == 403, path
            continue
        assert method == "get" or path in ("/v1/events", "/v1/visitors", "/v1/rank", "/v1/page")
        for name in ("reader", "read", "at", "method"):
            assert visitor.request(method, path, params={name: "ana"}).status_code == 403, path


def test_a_publishable_key_works_from_its_own_origins_only(engine, connect):
    token = engine.create_key(origins=[SITE]).token
    engine.create_key(origins=["https://other.example"])
    allowed = connect(token, Origin=SITE).get(NEXT)
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, SITE)
    assert connect(token, Referer=f"{SITE}/page").get(NEXT).status_code == 200
    for origin in ("https://other.example", "http://news.example", f"{SITE}.example", "null"):
        assert connect(token, Origin=origin, Referer=SITE).get(NEXT).json()["field"] == "Origin"
    assert connect(token).get(NEXT).status_code == 403
    assert "Novinka-Visitor" in connect(None, Origin=SITE).options(NEXT).headers["access-control-allow-headers"]
    assert "access-control-allow-origin" not in connect(None, Origin="https://x.example").options(NEXT).headers


def test_visitors_have_histories_of_their_own(api, new_visitor):
    one, other = new_visitor(), new_visitor()
    assert one.post("/v1/events", json=[{"article": FIRST_READ}]).json()["new"] == 1

    def verdict(client, **params):
        return client.get("/v1/novelty", params={"article": FIRST_READ, **params}).json().get("verdict")

    assert (verdict(one), verdict(other), verdict(other, reader=one.reader)) == ("repeat", "new", None)
    assert other.post("/v1/events", json=[{"reader": one.reader, "article": FIRST_READ}]).status_code == 403
    assert verdict(api, reader=one.reader) == "repeat"
    api.delete("/v1/readers", params={"id": one.reader})
    assert verdict(one) == "new"


def test_a_token_must_be_this_keys_own(engine, connect, visitor):
    token, other_key = visitor.headers["Novinka-Visitor"], engine.create_key(origins=[SITE]).token
    assert connect(other_key, Origin=SITE, **{"Novinka-Visitor": token}).get(NEXT).status_code == 403
    for forged in ("ana", "ana." + token.partition(".")[2], token[:-5], b"\xff.\xff"):
        assert visitor.get(NEXT, headers={"Novinka-Visitor": forged}).json()["field"] == "Novinka-Visitor"
    del visitor.headers["Novinka-Visitor"]
    assert visitor.get(NEXT).json()["items"]
    assert visitor.post("/v1/events", json=[{"article": FIRST_READ}]).json()["field"] == "Novinka-Visitor"


def test_a_visitor_cannot_choose_the_time_or_inflate_an_event(api, visitor):
    event = {"article": FIRST_READ, "time": "2999-01-01T00:00:00Z", "dwell": 1e9, "session": "s"}
    assert [visitor.post("/v1/events", json=[event]).json()["new"] for _ in range(2)] == [1, 0]
    visitor.post("/v1/events", json=[{"shown": [FIRST_READ] * 100}])
    click, impression = map(json.loads, api.get("/v1/export/events").text.splitlines())
    assert abs(datetime.fromisoformat(click["time"]) + timedelta(seconds=1800) - datetime.now(UTC)) < timedelta(
        minutes=5
    )
    assert (click["dwell"], click["session"], impression["shown"]) == (1800, f"{visitor.reader}:s", [FIRST_READ])


@pytest.mark.parametrize(
    ("event", "field"),
    [
        ({"article": "not published yet"}, "article"),
        ({"shown": [FIRST_READ, "made up"]}, "shown"),
        ({"type": "catch_up", "quotes": [{"text": "x", "article": "made up"}]}, "quotes"),
        ({"type": "not_same_story", "article": FIRST_READ}, "type"),
        ({"article": FIRST_READ, "ballast": "x"}, "ballast"),
    ],
)
def test_what_a_visitor_may_not_report(visitor, engine, event, field):
    assert visitor.post("/v1/events", json=[{"article": FIRST_READ}, event]).json()["field"] == field
    assert not list(engine.export_events())


def test_a_visitor_gets_short_lists_only(visitor):
    assert [visitor.get(f"{NEXT}&limit={limit}").status_code for limit in ("50", "51", "1e3")] == [200, 400, 400]


@pytest.mark.parametrize("settings", [Settings(visitor_rate=2, secret_rate=1)])
def test_rates_count_by_address_and_by_key(engine, connect, api):
    token = engine.create_key(origins=[SITE]).token
    one, other = (connect(token, Origin=SITE, **{"X-Forwarded-For": f"192.0.2.{n}"}) for n in (1, 2))
    answers = [client.get(NEXT) for client in (one, one, one, other, api, api)]
    assert [answer.status_code for answer in answers] == [200, 200, 429, 200, 200, 429]
    assert 0 < int(answers[2].headers["Retry-After"]) <= 30


def test_an_allowance_comes_back_evenly():
    rate = Rate(60, Board.open())
    assert [rate.wait("a", 20, now=100) for _ in range(4)] == pytest.approx([0, 0, 0, 20])
    assert rate.wait("a", 1, now=100.5) == pytest.approx(0.5)
    assert rate.wait("a", 1, now=101) == rate.wait("b", 1, now=101) == 0


def test_only_a_trusted_proxy_says_who_is_calling():
    client = Proxies("127.0.0.1, 10.0.0.0/8").client
    assert client("192.0.2.1", "192.0.2.9") == client("192.0.2.1", "") != client("192.0.2.9", "")
    assert client("127.0.0.1", "192.0.2.9, 192.0.2.1:5000, 10.1.1.1") == client("192.0.2.1", "")
    assert client("2001:db8::1", "") == client("127.0.0.1", "[2001:db8::2]:80") != client("2001:db8:1::1", "")
    assert client("::ffff:192.0.2.1", "") == client("192.0.2.1", "")
