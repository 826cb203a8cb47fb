"""The reader as people use it, in Chromium."""

import random
import re

import pytest
from playwright.sync_api import expect
from servers import eventually, serving

from novinka.demo import FIRST_READ

expect.set_options(timeout=60_000)

FLOOD = (
    "<p>The Orrin river burst its banks at Millbrook on Tuesday and flooded 240 homes, the fire service said.</p>"
    "<p>Rescue crews in boats moved stranded residents to the Millbrook sports hall during the night.</p>"
)
INQUIRY = "A blocked sluice gate at Harrow weir caused the Millbrook flood, and its operator faces prosecution."
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'"


def waiting(page, check):
    """Playwright delivers the page's events only while it is being asked something."""
    return eventually(lambda: page.evaluate("1") and check())


def to_the_end(page):
    def has_ended():
        page.mouse.wheel(0, 600)
        return page.locator(".ending").count()

    eventually(has_ended)


def ids(cards):
    return cards.evaluate_all("cards => cards.map(card => card.dataset.id)")


def test_first_run_to_first_read(tmp_path, window, site, publish):
    valley = publish("Valley News", [("Orrin floods Millbrook", FLOOD)])
    stars = publish("Stars", [("Comet sighted", "A faint comet is visible at dawn this week.")])
    site.pages["/home"] = "text/html", f'<link rel="alternate" type="application/rss+xml" href="{valley}">'
    opml = f'<opml><body><outline text="Science"><outline text="Stars" xmlUrl="{stars}"/></outline></body></opml>'
    (tmp_path / "settings.toml").write_text('allow_hosts = "127.0.0.1"')
    with serving(tmp_path / "new.db", tmp_path, config=tmp_path / "settings.toml") as server:
        link = eventually(lambda: re.search(r"\S+/welcome\S+", server.log.read_text()))[0]
        page = window(server.url)
        page.goto(link)
        page.get_by_label("Name").fill("Ana")
        page.get_by_label("Password").fill("correct horse")
        page.get_by_role("button", name="Create my account").click()

        page.get_by_label("A site or a feed").fill(f"{site.url}/home")
        page.get_by_role("button", name="Follow").click()
        expect(page.locator(".progress")).to_contain_text("1 of 1 feed fetched")
        page.get_by_label("OPML").set_input_files({"name": "f.opml", "mimeType": "text/xml", "buffer": opml.encode()})
        page.get_by_role("button", name="Import").click()
        expect(page.locator(".progress")).to_contain_text("2 of 2 feeds fetched, with 2 articles")
        page.get_by_role("link", name="Start reading").click()
        page.get_by_role("link", name="Orrin floods Millbrook").click()
        expect(page.locator(".prose")).to_contain_text("flooded 240 homes")

        stranger = window(server.url)
        assert stranger.goto(link).status == 400
        expect(stranger.get_by_role("alert")).to_contain_text("has been used")


def test_a_repeat_folds_and_an_update_returns(ana, open_as, publish):
    ana.follow(publish("Valley News", [("Orrin floods Millbrook", FLOOD)]))
    page = open_as(ana)
    page.goto("/search?q=Millbrook")
    page.get_by_role("link", name="Orrin floods Millbrook").click()

    ana.follow(publish("County Post", [("Millbrook flooded by the Orrin", FLOOD)]))
    page.goto("/")
    to_the_end(page)
    expect(page.locator(".ending")).to_contain_text("You are caught up")
    expect(page.locator(".card", has_text="Millbrook")).to_have_count(0)

    ana.follow(publish("The Ledger", [("Sluice blamed as Orrin floods Millbrook", f"{FLOOD}<p>{INQUIRY}</p>")]))
    page.goto("/")
    card = page.get_by_role("region", name="Updates to stories you have read").locator(".card")
    expect(card.locator(".badge")).to_have_text("Update")
    expect(card.locator(".teaser")).to_have_text(INQUIRY)
    card.get_by_role("link", name="Sluice blamed").click()
    expect(page.locator(".prose mark")).to_have_text([INQUIRY])
    page.reload()
    expect(page.locator(".prose mark")).to_have_text([INQUIRY])
    assert len(ana.events("click")) == 2

    page.get_by_role("link", name="The story, in 3 articles").click()
    page.get_by_text("1 repeat folded").click()
    expect(page.locator(".repeats li")).to_contain_text(re.compile("Repeats “.*(Orrin|Millbrook).*” from"))
    page.get_by_role("button", name="Not a repeat").click()
    expect(page.locator(".report")).to_have_count(3)
    page.locator(".report", has_text="The Ledger").get_by_role("button", name="Not the same story").click()
    expect(page.locator(".report")).to_have_count(2)


def test_paging_has_each_story_once_moves_nothing_and_marks_nothing_read(ana, open_as, paper):
    page = open_as(ana)
    places = "cards => cards.map(card => [card.dataset.id, card.getBoundingClientRect().top + scrollY])"
    page.evaluate("document.fonts.ready")
    first = page.locator(".card").evaluate_all(places)
    to_the_end(page)
    assert page.locator(".card").evaluate_all(places)[: len(first)] == first
    stories = [paper.engine.story_of(id).id for id in ids(page.locator(".card"))]
    assert sorted(stories) == sorted(story.id for story in paper.engine.shared().stories(limit=1000, days=None))
    assert paper.engine.profile(ana.reader).read == 0


def test_only_what_was_on_screen_is_reported_and_back_restores_without_reporting(ana, open_as):
    page = open_as(ana)
    row = page.locator(".row").first
    cards = ids(row.locator(".card"))

    def shown():
        return [id for event in ana.events("impression") for id in event.shown]

    waiting(page, shown)
    assert cards[0] in shown()
    assert not {cards[-1], *ids(page.locator(".row").nth(2).locator(".card"))} & set(shown())
    assert ana.events("row") == []

    row.get_by_label("Scroll on").click()
    [told] = waiting(page, lambda: ana.events("row"))
    assert (told.row, told.scrolled) == (row.get_attribute("data-row"), True)

    to_the_end(page)
    everything, last = ids(page.locator(".card")), page.locator(".row").last.locator("[data-open]").first
    last.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    last.click()
    expect(page.locator(".prose")).to_be_visible()
    page.go_back()
    expect(page.locator(".card.read")).to_have_count(1)
    assert (ids(page.locator(".card")), page.evaluate("scrollY")) == (everything, top)
    assert row.locator(".cards").evaluate("cards => cards.scrollLeft") > 0

    page.evaluate("document.querySelectorAll('.card').forEach(card => delete card.dataset.seen)")
    reports = []
    page.on("request", lambda request: request.url.endswith("/seen") and reports.append(request))
    page.wait_for_timeout(3_000)  # the script's round of reports, and then some
    assert reports == []
    page.keyboard.press("Shift")
    waiting(page, lambda: reports)


def test_scrolling_one_row_changes_later_rows(person, open_as, publish):
    """Two new readers have the same rows, each from one of two feeds. One scrolls a row, and the other passes it by."""
    rng, tags, feeds = random.Random(0), [], []

    def words(count):
        return " ".join("".join(rng.choices("bcdfgklmnprtvz", k=7)) for _ in range(count))

    for source in ("Sailing", "Baking"):
        tags += words(4).split()
        feeds.append(publish(source, [(words(4), f"{words(20)} {tag}.") for _ in range(5) for tag in tags[-4:]]))

    def visit(scrolls):
        """The source of the second row, and of the first that is chosen afterwards."""
        who = person()
        for feed in feeds:
            who.follow(feed)
        who.engine.set_preferences(who.name, searches=tags)
        page = open_as(who, viewport={"width": 700, "height": 420})
        rows = page.locator(".row")
        name = rows.nth(1).evaluate("row => (row.scrollIntoView(), row.dataset.row)")
        waiting(page, lambda: any(event.row == name for event in who.events("impression")))
        if scrolls:
            rows.nth(1).get_by_label("Scroll on").click()
            waiting(page, lambda: any(event.scrolled for event in who.events("row")))
        assert rows.count() == 3  # nothing was fetched ahead of the evidence
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        return [rows.nth(n).locator(".byline b").first.inner_text() for n in (1, 3)]

    (passed, after_passing), (scrolled, after_scrolling) = visit(scrolls=False), visit(scrolls=True)
    assert passed == scrolled == after_scrolling
    assert {after_passing, after_scrolling} == {"Sailing", "Baking"}


def test_markup_in_a_title_feed_or_query_stays_text(ana, open_as, publish, site):
    html = f'<p onclick="alert(3)">Zebras cross {MARKUP} <a href="javascript:alert(4)">here</a>.</p>'
    html += f'<img src="{site.url}/z.png">'
    literal = MARKUP.replace("<", "&lt;")  # as a feed must write it, for a title to hold these very characters
    ana.follow(publish(f"Feed {literal}", [(f"Zebra {literal}", html)]), folder=MARKUP)
    ana.post("/save-search", q=f"zebra {MARKUP}")
    ana.post("/mute", word=f"unheard {MARKUP}")
    page = open_as(ana)

    def stays_text():
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main :is(img, script, [onclick], [href^=javascript])")).to_have_count(0)

    to_the_end(page)
    stays_text()
    for path in ("/feeds", "/search", "/profile", "/latest"):
        page.goto(path)
        stays_text()
    page.get_by_role("link", name="Zebra").click()
    expect(page.locator("h1")).to_have_text(f"Zebra {MARKUP}")
    stays_text()
    page.goto(page.url.replace("article?id", "story?of"))
    stays_text()
    page.keyboard.press("/")
    page.keyboard.type(f"{MARKUP} AND unheard\n")
    expect(page.get_by_label("Words to look for")).to_have_value(f"{MARKUP} AND unheard")
    stays_text()


def test_keys(ana, open_as):
    page = open_as(ana)
    second = page.locator(".card").nth(1)
    id = second.get_attribute("data-id")
    for key in "jjjks":
        page.keyboard.press(key)
    expect(second.get_by_label("Star")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("m")
    expect(second.get_by_label("Mark read")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("o")
    expect(page.locator("h1")).to_have_text(ana.engine.article(id).title)
    assert [[event.article for event in ana.events(type)] for type in ("star", "read", "click")] == [[id]] * 3
    page.keyboard.press("/")
    page.keyboard.type("jams\n")
    expect(page).to_have_url(re.compile("search.q=jams"))


def test_it_reads_without_javascript(ana, open_as):
    page = open_as(ana, java_script_enabled=False)
    page.locator(".card").first.get_by_label("Star").click()
    expect(page.locator(".card").first.get_by_label("Star")).to_have_attribute("aria-pressed", "true")
    while page.get_by_role("link", name="More rows").count():
        page.goto(page.get_by_role("link", name="More rows").get_attribute("href"))
    expect(page.locator(".ending")).to_contain_text("You are caught up")
    page.goto(f"/article?id={FIRST_READ}")
    page.locator(".article").get_by_label("Mark read").click()
    expect(page.locator(".article").get_by_label("Mark read")).to_have_attribute("aria-pressed", "false")


@pytest.mark.parametrize("width", [320, 1280])
def test_every_page_fits_and_names_its_controls(person, open_as, width):
    owner = person(owner=True)
    owner.studied()
    page = open_as(owner, viewport={"width": width, "height": 700})
    pages = ["", "latest", "starred", "search?q=bridge", "dynamics", "feeds", "accounts", "article?id=none"]
    for path in [*pages, f"article?id={FIRST_READ}", f"story?of={FIRST_READ}", "profile"]:
        page.goto(f"/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.locator("h1").count() == 1, path
        unnamed = re.findall(
            r"- (?:link|button|textbox|searchbox|checkbox):?$", page.locator("body").aria_snapshot(), re.M
        )
        assert unnamed == [], path
