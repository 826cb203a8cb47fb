"""The paste-in box and the documentation page, in Chromium."""

import pytest
from playwright.sync_api import expect
from servers import eventually

from novinka.demo import FIRST_READ

expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 900, "height": 700}) as context:
        yield context.new_page()


@pytest.fixture
def publish(shared, site):
    """Puts the script, with a key of its own, on every article's page. Returns what gives that key's events."""

    def put(attributes="", head="", origin=site.url):
        key = shared.api.post("/v1/keys", json={"origins": [origin]}).json()
        script = f'<script async src="{shared.url}/read-next.js" data-key="{key["token"]}" {attributes}></script>'
        policy = f"default-src 'none'; script-src {shared.url}; connect-src {shared.url}"
        start = f'<!doctype html><meta http-equiv="Content-Security-Policy" content="{policy}">{head}'
        for id in [article.id for article in shared.engine.export_articles()] + ["elsewhere"]:
            site.pages[f"/{id}"] = "text/html", f"{start}<h1>{id}</h1>{'<br>' * 100}{script}"
        return lambda: [event for event in shared.engine.export_events() if key["id"] in event.reader]

    return put


def test_the_box_shows_picks_and_reports_what_was_seen_and_opened(page, publish, shared, site):
    events = publish()
    page.goto(f"{site.url}/{FIRST_READ}/?fbclid=1#top")
    picks = shared.engine.read_next(FIRST_READ, limit=4)
    expect(page.locator(".novinka a")).to_have_text([pick.title for pick in picks])
    assert page.locator(".novinka ol").evaluate("list => getComputedStyle(list).listStyleType") == "none"
    assert [(event.type, event.article) for event in eventually(events)] == [("click", FIRST_READ)]  # none seen yet

    page.locator(".novinka").scroll_into_view_if_needed()
    eventually(lambda: sorted(id for event in events() for id in event.shown) == sorted(pick.id for pick in picks))
    with page.expect_response(lambda r: r.url.endswith("/events") and page.url == picks[0].url):
        page.locator(".novinka a").first.click()
    expect(page.locator("h1")).to_have_text(picks[0].id)
    expect(page.locator(".novinka a")).to_have_count(4)
    page.wait_for_load_state("networkidle")
    clicks = [(event.article, event.list) for event in events() if event.type == "click"]
    assert clicks == [(FIRST_READ, ""), (picks[0].id, "read-next")]  # the click and the arrival count once
    assert len({event.reader for event in events()}) == 1
    assert shared.engine.article(FIRST_READ).title not in page.locator(".novinka a").all_inner_texts()


def test_markup_stays_text(page, publish, shared, site):
    title = "<img src=x onerror=alert(1)> Quokka census"
    rows = [
        {"id": "q1", "url": f"{site.url}/q1", "title": "Quokka census begins", "text": "The quokka census began."},
        {"id": "q2", "url": f"{site.url}/q2", "title": title, "text": "The quokka census found <b>9,000</b> joeys."},
        {
            "id": "q3",
            "url": "javascript:alert(1)",
            "title": "Quokka census",
            "text": "Rangers doubt the quokka census.",
        },
    ]
    shared.api.post("/v1/articles", json=[row | {"source": "<i>Q"} for row in rows])
    publish('data-source="<i>Q"')
    page.goto(f"{site.url}/q1")
    expect(page.locator(".novinka a")).to_have_text([title])
    expect(page.locator(".novinka :is(img, b, i)")).to_have_count(0)


def test_a_canonical_link_and_no_memory(page, publish, site):
    events = publish('data-remember="false" data-limit="2"', f'<link rel="canonical" href="/{FIRST_READ}">')
    page.goto(f"{site.url}/elsewhere", wait_until="networkidle")
    expect(page.locator(".novinka a")).to_have_count(2)
    assert (page.evaluate("localStorage.length"), events()) == (0, [])


@pytest.mark.parametrize(("path", "origin"), [("elsewhere", None), (FIRST_READ, "https://other.example")])
def test_on_failure_the_page_is_left_alone(page, publish, site, path, origin):
    events = publish('data-remember="false"', origin=origin or site.url)
    with page.expect_console_message(lambda message: message.text.startswith("Novinka:")):
        page.goto(f"{site.url}/{path}")
    assert (page.locator(".novinka").count(), events()) == (0, [])


def test_the_documentation_works_offline(page, shared):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{shared.url}/docs")
    page.locator('[data-path="/v1/next"]').click()
    expect(page.get_by_text("The id of the article just read.").first).to_be_visible()
    assert all(url.startswith((shared.url, "data:")) for url in asked)
