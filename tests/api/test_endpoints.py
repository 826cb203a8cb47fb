"""Each endpoint answers as the engine does."""

import json
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from novinka.demo import FIRST_READ


def plain(answer):
    return json.loads(msgspec.json.encode(answer))


def ids(response):
    assert response.status_code == 200, response.text
    return [item["id"] for item in response.json()["items"]]


def test_reading_endpoints_mirror_the_engine(api, engine):
    assert api.post("/v1/events", json=[{"reader": "ana", "article": FIRST_READ}]).json() == {"new": 1, "duplicates": 0}
    asked = {"article": FIRST_READ, "reader": "ana"}
    picks = engine.read_next(FIRST_READ, reader="ana", limit=3)
    assert len(picks) == 3
    assert api.get("/v1/next", params=asked | {"limit": 3}).json() == {"items": plain(picks), "article": FIRST_READ}
    quotes = engine.catch_up(FIRST_READ, reader="ana", words=60)
    assert quotes
    assert api.get("/v1/catch-up", params=asked | {"words": 60}).json() == {"items": plain(quotes)}
    assert api.get("/v1/novelty", params=asked).json()["verdict"] == "repeat"
    compared = api.get("/v1/novelty", params={"article": picks[0].id, "read": [FIRST_READ, picks[1].id]})
    assert compared.json() == plain(engine.novelty(picks[0].id, read=[FIRST_READ, picks[1].id]))
    assert api.get("/v1/stories?limit=2&days=0").json() == {"items": plain(engine.stories(limit=2, days=None))}
    story = engine.story_of(FIRST_READ)
    assert api.get("/v1/story", params={"article": FIRST_READ}).json() == plain(story)
    assert api.get("/v1/story", params={"id": story.id}).json() == plain(story)


def test_an_article_goes_in_and_comes_out(api):
    row = {"id": "https://x.example/a?b=1&c=ž+%20#d", "title": "Žltý kôň <b>", "desk": {"floor": 3}}
    assert api.post("/v1/articles", json=[row]).json() == {"new": 1, "revised": 0, "unchanged": 0}
    assert api.post("/v1/articles", json=[row]).json() == {"new": 0, "revised": 0, "unchanged": 1}
    assert api.get("/v1/articles", params={"id": row["id"]}).json() == row
    assert json.loads(api.get("/v1/export/articles").text.splitlines()[-1]) == row


def test_a_retried_event_counts_once(api):
    event = {"reader": "ana", "type": "click", "article": "a1", "time": "2025-03-31T09:30:00Z"}
    assert api.post("/v1/events", json=[event, event]).json() == {"new": 1, "duplicates": 1}
    assert api.post("/v1/events", json=[event]).json() == {"new": 0, "duplicates": 1}
    assert [json.loads(line) for line in api.get("/v1/export/events").text.splitlines()] == [event]


@pytest.mark.parametrize(
    "url",
    [
        "https://paper.example/2025/k%C3%B4%C5%88?id=7&part=1",
        "http://WWW.paper.example:80/2025/kôň/?part=1&id=7#comments",
        "https://paper.example/2025/k%c3%b4%c5%88?utm_source=x&id=7&fbclid=1&part=1",
    ],
)
def test_a_page_finds_its_article(api, url):
    rows = [{"id": n, "url": f"https://www.paper.example/2025/kôň?id={n}&part=1&utm_medium=rss"} for n in (6, 7, 8)]
    api.post("/v1/articles", json=rows)
    assert api.get("/v1/next", params={"url": url}).json()["article"] == "7"


def test_an_address_leads_to_the_first_article_that_still_has_it(api):
    def found(url):
        return api.get("/v1/next", params={"url": url}).json().get("article")

    api.post("/v1/articles", json=[{"id": id, "url": "https://p.example/a"} for id in "xy"])
    assert found("https://p.example/a") == found("https://p.example/a?from=newsletter") == "x"
    api.post("/v1/articles", json=[{"id": "x", "url": "https://p.example/moved"}, {"id": "no url"}])
    assert (found("https://p.example/a"), found("https://p.example/moved")) == ("y", "x")
    assert [found(url) for url in ("https://p.example/A", "https://q.example/a", "nonsense", "http://[")] == [None] * 4


def everything_shown(api, **params):
    asked = {"article": FIRST_READ, **params}
    answers = [
        api.get("/v1/next", params=asked | {"limit": 100}),
        api.get("/v1/catch-up", params=asked | {"words": 1000}),
        api.get("/v1/stories", params=params | {"limit": 100, "days": 0}),
    ]
    assert [answer.status_code for answer in answers] == [200] * 3
    return [answer.text for answer in answers]


def test_a_takedown_holds_at_once_and_everywhere(api):
    before = everything_shown(api)
    quoted = next(id for id in ids(api.get("/v1/next", params={"article": FIRST_READ})) if f'"{id}"' in before[1])
    assert all(f'"{quoted}"' in text for text in before)
    rule = api.delete("/v1/articles", params={"id": quoted}).json()
    assert not any(f'"{quoted}"' in text for text in everything_shown(api))
    assert api.get("/v1/articles", params={"id": quoted}).status_code == 404
    assert api.get("/v1/next", params={"url": f"https://news.example/{quoted}"}).status_code == 404
    assert api.get("/v1/rules").json() == {"items": [rule]}
    assert api.delete("/v1/rules", params={"id": rule["id"]}).status_code == 204
    assert everything_shown(api) == before


def test_an_embargo_ends_by_the_clock(api):
    first, noon = ids(api.get("/v1/next", params={"article": FIRST_READ}))[0], datetime.now(UTC) + timedelta(hours=1)
    api.post("/v1/rules", json={"action": "takedown", "article": first, "until": noon.isoformat()})
    assert not any(f'"{first}"' in text for text in everything_shown(api))
    assert first in ids(api.get("/v1/next", params={"article": FIRST_READ, "at": noon.isoformat()}))


def test_a_pin_leads_the_picks(api):
    last = ids(api.get("/v1/next", params={"article": FIRST_READ}))[-1]
    api.post("/v1/rules", json={"action": "pin", "article": last})
    assert ids(api.get("/v1/next", params={"article": FIRST_READ}))[0] == last


def test_filters_narrow_picks_and_quotes(api, engine):
    asked = {"article": FIRST_READ, "limit": 100}
    picks = api.get("/v1/next", params=asked).json()["items"]
    sources = sorted({pick["source"] for pick in picks} - {engine.article(FIRST_READ).source})[:2]
    assert {pick["source"] for pick in api.get("/v1/next", params=asked | {"source": sources}).json()["items"]} == set(
        sources
    )
    quotes = api.get("/v1/catch-up", params={"article": FIRST_READ, "source": sources[0]}).json()["items"]
    assert {quote["source"] for quote in quotes} == {sources[0]}
    assert ids(api.get("/v1/next", params=asked | {"language": "sk"})) == []
    assert ids(api.get("/v1/next", params=asked | {"category": "none such"})) == []
    recent = api.get("/v1/next", params=asked | {"max_age": 48}).json()["items"]
    oldest = [min(datetime.fromisoformat(pick["published"]) for pick in found) for found in (picks, recent)]
    assert oldest[0] < datetime.now(UTC) - timedelta(hours=48) < oldest[1]


def test_an_erased_reader_knows_nothing(api):
    api.post("/v1/events", json=[{"reader": reader, "article": FIRST_READ} for reader in ("ana", "bob")])
    assert api.delete("/v1/readers?id=ana").json() == {"events": 1}
    verdicts = [api.get("/v1/novelty", params={"article": FIRST_READ, "reader": r}).json() for r in ("ana", "bob")]
    assert [found["verdict"] for found in verdicts] == ["new", "repeat"]
    assert "ana" not in api.get("/v1/export/events").text


def test_metrics_count_by_route_and_take_no_label_from_the_caller(api, engine):
    for path in ("/v1/rules", "/v1/rules", "/made-up"):
        api.get(path)
    text = api.get("/metrics").text
    assert 'novinka_request_seconds_count{method="GET",route="/v1/rules",status="200"} 2.0' in text
    assert f"novinka_articles {len(list(engine.export_articles()))}.0" in text
    assert "made-up" not in text
