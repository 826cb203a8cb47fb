"""A bad request gets a 4xx that names the field, and stores nothing."""

from itertools import product

import pytest

from novinka.api import limits
from novinka.demo import FIRST_READ

BAD_QUERIES = {
    "/v1/next": "article",
    "/v1/next?article=a&url=b": "article",
    "/v1/next?article=a%00": "article",
    "/v1/next?article=a&limit=ten": "limit",
    "/v1/next?article=a&limit=1001": "limit",
    "/v1/next?article=a&method=magic": "method",
    "/v1/next?article=a&at=noon": "at",
    "/v1/next?article=a&max_age=nan": "max_age",
    "/v1/next?article=a&max_age=old": "max_age",
    "/v1/next?article=a&sources=x": "sources",
    "/v1/next?article=a&reader=x&reader=y": "reader",
    "/v1/catch-up?article=a&words=-1": "words",
    "/v1/novelty?reader=ana": "article",
    "/v1/stories?days=nan": "days",
    "/v1/articles?id=a&at=noon": "at",
}
BAD_BODIES = [b"", b"[{", b"7", b"[7]", b'["\xff"]', b'[{"id": "\\ud800"}]', b'[{"x": 1e999}]']
BAD_BODIES.append(b"[" * 99_999 + b"]" * 99_999)


def refusal(response):
    return response.status_code, response.json().get("field")


def test_a_bad_parameter_is_named(api):
    assert {path: refusal(api.get(path)) for path in BAD_QUERIES} == {p: (400, f) for p, f in BAD_QUERIES.items()}


def test_deleting_needs_an_id(api):
    for path, query in product(("articles", "readers", "rules", "keys", "feeds"), ("", "?id=", "?id=%20")):
        assert refusal(api.delete(f"/v1/{path}{query}")) == (400, "id"), path


def test_a_body_that_is_no_use(api, engine):
    before = engine.size()
    for path, body in product(("articles", "events", "rules", "keys"), BAD_BODIES):
        assert refusal(api.post(f"/v1/{path}", content=body)) == (400, "body"), (path, body[:50])
    assert engine.size() == before


@pytest.mark.parametrize("good", [3, 3_000])
def test_one_bad_row_stores_none(api, engine, good):
    before = engine.size()
    events = [{"reader": "ana", "article": FIRST_READ, "id": n} for n in range(good)]
    problem = api.post("/v1/events", json=[*events, {"reader": "ana", "article": "a", "dwell": -1}, {}]).json()
    assert [(row["row"], row["field"]) for row in problem["rows"]] == [(good + 1, "dwell"), (good + 2, "reader")]
    response = api.post("/v1/articles", json=[*({"id": n} for n in range(good)), {"id": "x", "published": "Monday"}])
    assert (response.status_code, response.json()["field"]) == (400, "published")
    assert engine.size() == before


def test_limits_on_size(api, visitor):
    assert api.post("/v1/events", json=[{}] * (limits.SECRET.rows + 1)).status_code == 413
    assert api.post("/v1/articles", content=b" " * limits.SECRET.body + b"[]").status_code == 413
    assert visitor.post("/v1/events", json=[{}] * (limits.PUBLISHABLE.rows + 1)).status_code == 413
    assert visitor.post("/v1/events", content=b"[]".ljust(limits.PUBLISHABLE.body)).status_code == 200


def test_json_is_taken_as_people_send_it(api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # curl's default
    assert api.post("/v1/articles", content='\ufeff[{"id": 7}]\r\n'.encode(), headers=form).json()["new"] == 1
