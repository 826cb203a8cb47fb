"""The commands as a user runs them, in a process of their own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from novinka.cli import app

BRIDGE = "The harbour bridge in Averil was closed on Monday after engineers found cracks in two girders."
ARTICLES = f"""Headline;Body;Link;Date;Source
Harbour bridge closed;{BRIDGE};first;2025-03-03 08:00;wire
Harbour bridge closed;{BRIDGE};copy;2025-03-03 09:00;courier
[bold]Harbour bridge\x1b[2J closed until May;{BRIDGE} Repairs to the cracked girders will cost 48 million crowns and take until May, the port authority announced.;later;2025-03-04 09:00;beacon
Otters return;Otters were seen in the river for the first time in forty years.;otters;2025-03-04 10:00;weekly
"""  # noqa: E501


@pytest.fixture
def novinka(tmp_path):
    def run(*arguments, given=None, status=0, notes=False, **variables):
        command = [sys.executable, "-m", "novinka", *arguments]
        environment = os.environ | {"COLUMNS": "200"} | variables
        done = subprocess.run(command, input=given, capture_output=True, text=True, cwd=tmp_path, env=environment)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr if status or notes else done.stdout

    return run


def test_from_a_file_to_read_next(novinka, tmp_path):
    (tmp_path / "articles.csv").write_text(ARTICLES)
    assert novinka("import", "articles.csv") == "Articles: 4 new\n"
    assert novinka("import", "articles.csv") == "Articles: 0 new, 4 unchanged\n"
    assert "3 articles from wire, courier, beacon" in novinka("stories")
    problems = novinka("record", "-", given="user_id,item_id\nana,first\nben,\n", status=1)
    assert "line 3: article: is missing" in problems

    (pick,) = json.loads(novinka("next", "first", "--reader", "ana", "--json"))
    assert (pick["id"], pick["verdict"]) == ("later", "update")
    shown = novinka("next", "first", "--reader", "ana")
    assert "[bold]Harbour bridge [2J closed" in shown
    assert "“Repairs to the cracked girders" in shown
    assert "48 million crowns" in novinka("catch-up", "first", "--reader", "ana")

    for what, command in (("articles", "import"), ("events", "record")):
        exported = novinka("export", what)
        novinka("--db", "other.db", command, "-", given=exported)
        assert novinka("--db", "other.db", "export", what) == exported
    assert "no article 'missing'" in novinka("next", "missing", status=1)


def test_a_missing_file_makes_no_store(novinka, tmp_path):
    assert "typo.csv: No such file or directory" in novinka("--db", "new.db", "import", "typo.csv", status=1)
    assert not (tmp_path / "new.db").exists()


def test_filters_narrow_a_command(novinka):
    novinka("import", "-", given=ARTICLES)
    assert [pick["id"] for pick in json.loads(novinka("recommend", "--source", "weekly", "--json"))] == ["otters"]
    assert "2 articles from wire, beacon" in novinka("stories", "--source", "wire", "--source", "beacon")
    assert "Nothing related" in novinka("next", "first", "--language", "de")
    assert "Nothing has been missed" in novinka("catch-up", "first", "--category", "Sport")
    assert "caught up" in novinka("page", "--max-age", "1")


def test_a_flag_beats_a_variable_which_beats_the_file(novinka, tmp_path):
    (tmp_path / "settings.toml").write_text('db = "file.db"')
    start = ("--config", "settings.toml")
    assert "file.db" in novinka(*start, "stories", status=1)
    assert "variable.db" in novinka(*start, "stories", status=1, NOVINKA_DB="variable.db")
    assert "flag.db" in novinka(*start, "--db", "flag.db", "stories", status=1, NOVINKA_DB="variable.db")
    assert not list(tmp_path.glob("*.db"))


def test_the_store_may_be_named_after_the_command(novinka):
    assert "late.db" in novinka("keys", "list", "--db", "late.db", status=1)
    assert "late.db" in novinka("stories", "--db=late.db", "--limit", "3", status=1)
    assert "novinka.db" in novinka("next", "--", "--db", status=1)
    assert "requires an argument" in novinka("stories", "--db", status=2)


def test_help_lists_every_command_uncut(novinka):
    shown = novinka("--help")
    assert set(re.findall(r"^  (\w[\w-]+)  ", shown, re.MULTILINE)) == set(typer.main.get_command(app).commands)
    assert "..." not in shown.partition("\n")[2]


def test_a_name_that_matches_nothing_gets_a_note(novinka):
    novinka("import", "-", given=ARTICLES)
    assert "--password-stdin" in novinka("users", "add", "ana", given="", status=1)
    novinka("users", "add", "ana", "--password-stdin", given="a long password")
    assert "reads as account:ana" in novinka("erase", "ana", notes=True)
    novinka("record", "-", given="reader,article\nana,first\n")
    assert "note:" not in novinka("catch-up", "first", "--reader", "ana", notes=True)
    assert "note:" in novinka("rules", "add", "takedown", "--article", "frist", notes=True)
    assert "note:" in novinka("rules", "add", "block", "--source", "Wire", notes=True)
    assert "note:" not in novinka("rules", "add", "block", "--source", "wire", notes=True)


def test_the_demo_shows_repeats_only_on_the_side_of_similarity(novinka):
    found = json.loads(novinka("demo", "--json"))
    assert found["similar"][0]["verdict"] == "repeat"
    assert [pick["verdict"] for pick in found["novinka"]] == ["update"] * 4
    assert "fictional" in novinka("demo")


def test_help_loads_nothing_heavy():
    probe = "import sys, novinka.cli; print(*{'numpy', 'sqlalchemy', 'rich', 'litestar', 'aiohttp'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout == "\n"


def test_one_line_answers_come_as_json_too(novinka):
    novinka("record", "-", given="user_id,item_id\nana,first\n")
    assert json.loads(novinka("backup", "saved.db", "--json")) == {"rows": 1}
    assert json.loads(novinka("erase", "ana", "--json")) == {"erased": 1}
    assert json.loads(novinka("rules", "add", "block", "--source", "wire", "--json"))["source"] == "wire"


def test_output_that_cannot_be_written_is_no_crash(novinka, tmp_path):
    novinka("import", "-", given='{"id": "a", "title": "Žilina 東京"}')
    assert "?ilina ??" in novinka("stories", PYTHONIOENCODING="ascii")
    command = [sys.executable, "-m", "novinka", "export", "articles"]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as closed, Path("/dev/full").open("wb") as full:
        for out, message in ((closed, ""), (full, "error: No space left on device\n")):
            done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True, env=buffered)
            assert (done.returncode, done.stderr) == (1, message)
