def test_recommend_and_rank_answer_as_the_engine_does(api, engine):
    first = engine.recommend(None)[0].id
    api.post("/v1/events", json=[{"reader": "ana", "article": first}])
    ids = [item["id"] for item in api.get("/v1/recommend?reader=ana&limit=5&method=latest").json()["items"]]
    assert ids == [pick.id for pick in engine.recommend("ana", limit=5, method="latest")]
    ranked = api.post("/v1/rank", json={"reader": "ana", "articles": [*ids[::-1], "nowhere"], "method": "latest"})
    assert [item["id"] for item in ranked.json()["items"]] == ids
    assert api.get("/v1/interests/reader?reader=ana").json()["clicks"] == api.get("/v1/interests").json()["clicks"] == 1
    assert api.get("/v1/recommend?method=best").status_code == api.post("/v1/rank", json={}).status_code == 400


def test_a_visitor_is_answered_only_for_themselves(visitor):
    first = visitor.get("/v1/recommend").json()["items"][0]["id"]
    visitor.post("/v1/events", json=[{"article": first}])
    assert first not in [item["id"] for item in visitor.get("/v1/recommend").json()["items"]]
    assert visitor.post("/v1/rank", json={"reader": "ana", "articles": [first]}).status_code == 403
    assert visitor.get("/v1/recommend?reader=ana").status_code == visitor.get("/v1/interests").status_code == 403


def test_a_visitor_may_name_no_method_but_auto(visitor):
    answers = [visitor.post("/v1/rank", json={"articles": ["a"], "method": method}) for method in ("auto", "cf")]
    assert [answer.status_code for answer in answers] == [200, 403]
