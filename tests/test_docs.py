"""The manual agrees with the product."""

import re
from pathlib import Path

import pytest
import typer

from novinka.cli import app
from novinka.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def test_the_library_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)[1]
    assert "assert" in example
    exec(example, {})


def test_every_command_and_setting_is_listed():
    listed = set(re.findall(r"`([\w-]+)`", (ROOT / "docs/cli.md").read_text()))
    assert {*typer.main.get_command(app).commands, *Settings.__struct_fields__} - listed == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
