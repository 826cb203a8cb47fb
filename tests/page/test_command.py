"""The page as the command line shows it."""

import json

import pytest
from typer.testing import CliRunner

from novinka import Engine
from novinka.cli import app


@pytest.fixture
def page(tmp_path, open_paper):
    with Engine.open(tmp_path / "news.db") as engine:
        engine.add_articles(open_paper(engine).articles(3))
        engine.add_articles([{"id": "odd", "title": "[bold]Odd\x1b[2J", "published": "2025-03-31T11:59:00Z"}])
    return lambda *arguments: CliRunner().invoke(app, ["--db", str(tmp_path / "news.db"), "page", *map(str, arguments)])


def test_the_command_pages_to_the_end_and_shows_titles_as_text(page):
    shown = page("ana", "--rows", 1).stdout
    assert shown.startswith("Top stories")
    rest = page("ana", shown.split("add ")[-1].strip()).stdout
    assert rest.strip().endswith("You are caught up.")
    assert (shown + rest).count(" NEW ") == 13
    assert "[bold]Odd [2J" in shown + rest


def test_the_reader_may_be_named_by_the_option_too(page, tmp_path):
    with Engine.open(tmp_path / "news.db") as engine:
        engine.record([{"reader": "ana", "type": "dismiss", "article": "odd"}])
    assert "Odd" in page().stdout
    assert "Odd" not in page("ana").stdout + page("--reader", "ana").stdout
    assert page("ana", "--reader", "bob").exit_code == 2


def test_the_command_takes_a_layout_as_an_editor_saves_it(page, tmp_path):
    layout = tmp_path / "layout.json"
    layout.write_text('[{"title": "Peniaze €", "categories": ["Banks"]}]', encoding="utf-8-sig")
    (row,) = json.loads(page("--layout", layout, "--json").stdout)["rows"]
    assert (row["title"], sorted(pick["id"] for pick in row["picks"])) == (
        "Peniaze €",
        ["Banks-0", "Banks-1", "Banks-2"],
    )
    layout.write_text("[{")
    assert "layout.json: is not JSON" in str(page("--layout", layout).exception)
