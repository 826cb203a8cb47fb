"""The report, in a real browser with no network."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from novinka import InputError
from novinka.reports import dynamics, page

TITLE = '</script><script>window.ran = 1</script><a href="https://example.org/">Otters</a> & <b>rivers</b>'


@pytest.fixture
def report(engine, tmp_path):
    engine.add_articles(
        {
            "id": f"{day}-{number}",
            "title": TITLE,
            "text": f"Otters swim in rivers, and otters eat {food}.",
            "url": url,
            "source": "<i>Herald</i>",
            "published": f"2025-03-0{day}T10:00:00Z",
        }
        for day, food in enumerate(("fish", "crabs", "eels"), 1)
        for number, url in enumerate(("https://news.example/?a=1&b=2", "javascript:window.ran=1"))
    )
    page.save(dynamics.render(engine.dynamics("2025-03-01", "2025-03-04")), tmp_path / "report.html")
    return (tmp_path / "report.html").as_uri()


def test_it_opens_offline_leads_to_articles_and_keeps_text_as_text(report, missing):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or missing("chromium"))
        tab, problems, requests = browser.new_page(offline=True), [], []
        tab.set_default_timeout(120_000)
        tab.on("pageerror", problems.append)
        tab.on("console", lambda message: problems.append(message.text))
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(report)
        tab.wait_for_function("() => document.querySelectorAll('.chart .cartesianlayer').length == 4")

        dot = tab.locator(".chart .point").first
        dot.hover(force=True)
        assert "<b>rivers</b>" in tab.locator(".hovertext").text_content()
        dot.click(force=True)
        links = tab.locator("#storyline-0[open] a")
        links.first.wait_for()
        assert links.all_text_contents() == [TITLE] * 3
        assert {link.get_attribute("href") for link in tab.locator("a").all()} == {"https://news.example/?a=1&b=2"}
        assert tab.evaluate("window.ran") is None

        tab.emulate_media(color_scheme="dark")
        tab.wait_for_function("() => document.querySelector('.main-svg').style.background == 'rgb(23, 23, 22)'")
        assert problems == []
        assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [report]


def test_a_path_that_cannot_be_written(tmp_path):
    with pytest.raises(InputError, match=r"cannot write the report to .*No such file"):
        page.save("", tmp_path / "missing" / "report.html")
