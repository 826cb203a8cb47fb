"""The commands, as a user types them."""

import json

import pytest
from typer.testing import CliRunner

from novinka import NotFoundError
from novinka.cli import app, output

POST = {"title": "Hello", "link": "https://gazette.example/hello", "description": "<p>Some <b>news</b>.</p>"}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("NOVINKA_ALLOW_HOSTS", "127.0.0.1")

    def invoke(*arguments, db="news.db", status=0):
        output.console.cache_clear()
        result = CliRunner().invoke(app, ["--db", str(tmp_path / db), *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


def test_feeds_are_added_listed_exported_imported_and_removed(run, site, tmp_path):
    url = site.feed("/rss", POST)
    assert "Local / The Gazette" in run("feeds", "add", url, "--folder", "Local").stdout
    assert "none due" in run("feeds", "refresh").stdout
    site.serve("/rss", status=404)
    assert "404 Not Found" in run("feeds", "refresh", "--force").stderr
    assert "failing" in run("feeds", "list").stdout

    site.feed("/rss", POST)
    (opml := tmp_path / "subs.opml").write_text(run("export", "feeds").stdout)
    counts = json.loads(run("feeds", "import", opml, "--json", db="copy.db").stdout)
    assert (counts["added"], counts["new"], counts["failing"]) == (1, 1, 0)
    [feed] = json.loads(run("feeds", "list", "--json", db="copy.db").stdout)
    assert (feed["url"], feed["title"], feed["folder"], feed["health"]) == (url, "The Gazette", "Local", "ok")

    run("feeds", "remove", url)
    assert json.loads(run("feeds", "list", "--json").stdout) == []
    with pytest.raises(NotFoundError, match="no feed"):
        run("feeds", "remove", url)


def test_a_saved_feed_is_imported_once_and_polling_it_adds_nothing(run, site, tmp_path):
    (saved := tmp_path / "saved.xml").write_text(site.rss(POST))
    assert run("import", saved).stdout == "Articles: 1 new\n"
    assert run("import", saved).stdout == "Articles: 0 new, 1 unchanged\n"
    run("feeds", "add", site.feed("/rss", POST))
    (exported := tmp_path / "all.jsonl").write_text(run("export", "articles").stdout)
    assert json.loads(exported.read_text())["html"] == POST["description"]
    assert run("import", exported).stdout == "Articles: 0 new, 1 unchanged\n"


def test_only_the_first_bad_rows_are_printed(run, tmp_path):
    (file := tmp_path / "a.jsonl").write_text('{"title": "Good"}\n' + '{"title": []}\n' * 50)
    result = run("import", file, status=1)
    assert result.stderr.count("expected text") == 20
    assert "and 30 more" in result.stderr
    assert "50 refused" in result.stdout


def test_map_can_give_a_field_no_column(run, tmp_path):
    (file := tmp_path / "a.csv").write_text("id,title\n1,One\n1,Two\n")
    assert run("import", file, "--map", "id=").stdout == "Articles: 2 new\n"


@pytest.mark.parametrize(
    ("content", "notice"), [("id,title\n", "gave no rows"), ("id,nadpis\n1,Most\n", "no article has")]
)
def test_a_file_that_gives_nothing_to_read_points_to_map(run, tmp_path, content, notice):
    (file := tmp_path / "a.csv").write_text(content)
    said = run("import", file).stderr
    assert notice in said
    assert "--map" in said
