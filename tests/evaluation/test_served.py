"""Experiments and judging on a real server: the API, the paste-in box and the reader's pages."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from servers import eventually, serving

from novinka import Engine
from novinka.demo import FIRST_READ, sample_articles
from novinka.evaluation import experiments

NEXT = f"/v1/next?article={FIRST_READ}"
METHODS = ["more-like-this", "auto"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def running(tmp_path_factory, site):
    folder = tmp_path_factory.mktemp("experiments")
    with Engine.open(folder / "news.db") as engine:
        articles = sample_articles(datetime.now(UTC).replace(microsecond=0))
        for article in articles:
            article.url = f"{site.url}/{article.id}"
        engine.add_articles(articles)
        engine.add_account("owner", None, owner=True)
        engine.maintain()
        with serving(folder / "news.db", folder) as server, server.client(engine.create_key().token) as api:
            yield SimpleNamespace(url=server.url, api=api, engine=engine, db=folder / "news.db")


@pytest.fixture
def paper(running):
    yield running
    for experiment in running.engine.experiments():
        running.api.post("/v1/experiments/stop", params={"name": experiment.name})
        assert running.api.delete("/v1/experiments", params={"name": experiment.name}).status_code == 204


@pytest.fixture
def page(browser, paper):
    faults = []
    with browser.new_context(viewport={"width": 1100, "height": 800}, base_url=paper.url) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        yield page
    assert faults == []


def sign_in(page, paper):
    page.goto(f"/welcome?token={paper.engine.issue_pass('owner', 'link').token}")


def events_of(paper, served):
    return [event for event in paper.engine.export_events() if event.list == served.id]


def test_only_a_readers_request_that_names_no_method_is_served(paper):
    api = paper.api
    assert "list" not in api.get(f"{NEXT}&reader=ana").json()
    assert (
        api.post("/v1/experiments", json={"name": "box", "methods": ["popular", "auto"]}).json()["field"] == "methods"
    )
    api.post("/v1/experiments", json={"name": "box", "methods": METHODS})
    for query in ("", "&reader=ana&method=auto", "&reader=ana&candidates=stories", "&reader=ana&limit=0"):
        assert set(api.get(NEXT + query).json()) == {"items", "article"}
    assert set(api.get("/v1/recommend?reader=ana").json()) == {"items"}

    answer = api.get(f"{NEXT}&reader=ana&limit=2").json()
    arm = experiments.assign(paper.engine.experiment("box"), "ana")
    assert answer["items"] == api.get(f"{NEXT}&reader=ana&limit=2&method={METHODS[arm]}").json()["items"]
    api.post("/v1/events", json=[{"reader": "ana", "article": answer["items"][1]["id"], "list": answer["list"]}])
    outcome = api.get("/v1/experiments/report?name=box").json()["arms"][arm]["outcomes"]["click_through"]
    assert outcome["mean"] == {"value": 0.5, "low": None, "high": None}

    paper.engine.start_experiment("front", ["latest", "auto"], on="recommend", design="team-draft")  # from outside
    id = eventually(lambda: api.get("/v1/recommend?reader=ana").json().get("list"))
    assert [(s.id, s.experiment) for s in paper.engine.served_lists()] == [(answer["list"], "box"), (id, "front")]
    api.delete("/v1/readers?id=ana")
    assert paper.engine.served_lists() == []
    assert api.post("/v1/experiments/stop?name=box").json()["stopped"]
    assert "list" not in api.get(f"{NEXT}&reader=ana").json()
    assert api.get("/v1/experiments/report?name=none").status_code == 404


def test_lists_that_wait_for_a_commit_hold_up_no_other_request(paper):
    paper.api.post("/v1/experiments", json={"name": "box", "methods": METHODS})
    with ThreadPoolExecutor(8) as threads, closing(sqlite3.connect(paper.db, timeout=60)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        waiting = [threads.submit(paper.api.get, f"{NEXT}&reader=r{n}") for n in range(8)]
        assert all(paper.api.get(NEXT).json()["items"] for _ in range(20))
        assert not any(answer.done() for answer in waiting)
        writer.rollback()
    assert {answer.result().json()["list"] for answer in waiting} == {s.id for s in paper.engine.served_lists()}


def test_the_box_sends_its_list_back(paper, page, site):
    paper.api.post("/v1/experiments", json={"name": "box", "methods": METHODS})
    key = paper.api.post("/v1/keys", json={"origins": [site.url]}).json()["token"]
    for article in paper.engine.export_articles():
        html = f'<!doctype html><h1>{article.id}</h1><script src="{paper.url}/read-next.js" data-key="{key}"></script>'
        site.pages[f"/{article.id}"] = "text/html", html
    page.goto(f"{site.url}/{FIRST_READ}")
    [served] = eventually(paper.engine.served_lists)
    eventually(lambda: sorted(id for e in events_of(paper, served) for id in e.shown) == sorted(served.articles))
    page.locator(".novinka a").first.click()
    expect(page.locator("h1")).to_have_text(served.articles[0])
    page.wait_for_load_state("networkidle")
    page.goto(f"{site.url}/{FIRST_READ}")
    eventually(lambda: any(event.dwell is not None for event in events_of(paper, served)))
    clicks = [(e.article, e.dwell is None) for e in events_of(paper, served) if e.type == "click"]
    assert clicks == [(served.articles[0], True), (served.articles[0], False)]


def test_an_owner_runs_an_experiment_in_the_reader(paper, page):
    sign_in(page, paper)
    page.get_by_role("link", name="Experiments").click()
    page.get_by_label("Name").fill("<b>box</b> & co")
    page.get_by_label("Design").select_option("team-draft")
    page.get_by_label("Goal").select_option("visits")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_contain_text("'visits' is not one of")
    page.get_by_label("Goal").select_option("click_through")  # the rest of the form was kept
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".ledger")).to_contain_text("more-like-this against auto · team draft")

    page.goto(f"/article?id={FIRST_READ}")
    [served] = paper.engine.served_lists()
    page.locator(".next").scroll_into_view_if_needed()
    eventually(lambda: sorted(id for e in events_of(paper, served) for id in e.shown) == sorted(served.articles))
    page.locator(".next [data-open]").first.click()
    expect(page.locator("h1")).to_have_text(paper.engine.article(served.articles[0]).title)
    page.wait_for_load_state("networkidle")
    page.get_by_role("link", name="Experiments").click()
    eventually(lambda: any(event.dwell is not None for event in events_of(paper, served)))
    assert len({(e.article, e.time) for e in events_of(paper, served) if e.type == "click"}) == 1

    page.get_by_role("link", name="<b>box</b> & co").click()
    expect(page.locator(".finding")).to_contain_text("Not enough data")
    page.get_by_role("button", name="Stop the experiment").click()
    page.get_by_label("Remove this experiment").check()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("None has been started.")).to_be_visible()


def test_judging_a_pair(paper, page):
    sign_in(page, paper)
    page.goto("/judge")
    titles = page.locator(".judged > h2").all_inner_texts()
    for group, label in zip(page.get_by_role("radiogroup").all(), ("A", "B", "Neither", "B"), strict=True):
        group.get_by_label(label, exact=True).check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".kicker")).to_contain_text("1 pair so far")
    [judgment] = paper.engine.judgments()
    assert [paper.engine.article(id).title for id in (judgment.article, judgment.first, judgment.second)] == titles
    assert judgment.choices == {"relevance": "first", "novelty": "second", "interest": "neither", "read_next": "second"}
    page.goto("/experiments")
    expect(page.locator("#judging")).to_contain_text("1 comparison by 1 judge.")
    assert paper.api.get("/v1/judgments").json()["questions"]["interest"]["choices"] == 0
