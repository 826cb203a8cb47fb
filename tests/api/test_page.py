import pytest


def whole(ask, **query):
    rows = []
    while True:
        page = ask(query).raise_for_status().json()
        rows += page["rows"]
        if not page["cursor"]:
            return rows
        query["cursor"] = page["cursor"]


def test_the_page_is_the_engines(api, engine):
    rows = whole(lambda query: api.get("/v1/page", params=query), reader="ana", cards=5)
    stories = [pick["story"] for row in rows for pick in row["picks"]]
    assert sorted(stories) == sorted(story.id for story in engine.stories(limit=1000, days=None))
    lead = engine.front_page("ana", cards=5).rows[0]
    assert [(pick["id"], pick["outlets"]) for pick in rows[0]["picks"]] == [(p.id, p.outlets) for p in lead.picks]


def test_a_visitors_own_rows_adapt_to_their_events(new_visitor):
    layout = [{"id": name, "categories": ["Business"], "fixed": True} for name in ("first", "second")]
    visitor, other = new_visitor(), new_visitor()

    def first_row(client):
        answer = client.post("/v1/page", params={"cards": 2}, json={"layout": layout}).raise_for_status().json()
        assert [row["id"] for row in answer["rows"]] == ["first", "second"]
        return [pick["id"] for pick in answer["rows"][0]["picks"]]

    shown = first_row(visitor)
    events = [{"type": "row", "row": "first", "scrolled": True, "shown": shown}, {"row": "first", "article": shown[0]}]
    visitor.post("/v1/events", json=events).raise_for_status()
    assert shown[0] not in first_row(visitor)
    assert first_row(other) == shown
    assert visitor.get("/v1/page", params={"reader": other.reader}).status_code == 403
    assert visitor.post("/v1/page", json={"layout": [{"id": str(i)} for i in range(21)]}).status_code == 400


@pytest.mark.parametrize(
    ("query", "layout", "field"),
    [({"cursor": "nonsense"}, [], "cursor"), ({"rows": 0}, [], "rows"), ({}, [{"kind": "tops"}], "kind")],
)
def test_a_bad_request_names_its_field(api, query, layout, field):
    answer = api.post("/v1/page", params=query, json={"layout": layout})
    assert answer.status_code == 400
    assert field in answer.text
