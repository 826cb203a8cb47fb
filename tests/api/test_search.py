"""GET /v1/search."""


def test_search_mirrors_the_engine(api, engine):
    word = max(engine.stories()[0].title.split(), key=len)
    expected = engine.search(word, model="vector", limit=4, snippets=True)
    first = api.get("/v1/search", params={"q": word, "model": "vector", "limit": 2}).json()
    second = api.get("/v1/search", params={"q": word, "model": "vector", "limit": 2, "offset": first["next_offset"]})
    items = first["items"] + second.json()["items"]
    assert [(item["id"], item["snippet"]["text"]) for item in items] == [(h.id, h.snippet.text) for h in expected]
    explained = api.get("/v1/search", params={"q": "x AND NOT y", "explain": True}).json()
    assert explained == {"items": [], "next_offset": None, "normal_form": ["x AND NOT y"]}


def test_a_malformed_query(api):
    refused = api.get("/v1/search", params={"q": "tea AND ("})
    assert refused.status_code == 400
    assert "at character 9" in refused.text
    assert api.get("/v1/search", params={"q": "tea AND (", "syntax": "lenient"}).status_code == 200


def test_a_visitor_has_the_quick_models_and_only_their_own_history(new_visitor):
    visitor = new_visitor()
    assert visitor.get("/v1/search", params={"q": "tea", "only_new": True}).status_code == 200
    for beyond in ({"model": "gvsm"}, {"reader": "someone"}, {"offset": 1000}, {"q": "tea " * 100}):
        assert visitor.get("/v1/search", params={"q": "tea"} | beyond).status_code == 403


def test_paging_ends_where_the_key_does(api, engine, new_visitor):
    engine.add_articles({"id": f"q{n}", "title": f"Quokka {n}", "language": "en"} for n in range(1002))
    last = {"q": "quokka", "limit": 5, "offset": 995}
    assert [client.get("/v1/search", params=last).json()["next_offset"] for client in (api, new_visitor())] == [
        1000,
        None,
    ]
