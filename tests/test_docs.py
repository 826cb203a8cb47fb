"""The manual agrees with the product. The API's quick start runs in `server/test_serving.py`."""

import gzip
import os
import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pytest
import typer
from typer.testing import CliRunner

from novinka import Engine
from novinka.cli import app
from novinka.demo import sample_articles
from novinka.formats import write_lines
from novinka.model.feed import Subscription
from novinka.settings import Settings, load_settings

ROOT = Path(__file__).parents[1]
PAGES = sorted(str(page.relative_to(ROOT)) for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
TOUR = "docs/researchers.md"
ARTICLE = "bridge-closed-wire"
# These need a server, a feed, a long log or a path of the user's own. Their options are still checked.
NOT_RUN = re.compile(r"://| /|\b(serve|feeds|users|behaviour|--mind|MIND\w+|ID)\b")


def read(page):
    return (ROOT / page).read_text()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


def examples(page):
    """The page's command lines. One with [brackets] is a synopsis."""
    lines = re.findall(r"^ *(?:NOVINKA_\w+=\S+ )*(novinka .*)", read(page), re.MULTILINE)
    return [line for line in lines if "[" not in line]


def runnable(page):
    return [] if page == TOUR else [line for line in examples(page) if not NOT_RUN.search(line.partition(" # ")[0])]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", read(page), flags=re.DOTALL), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def store(tmp_path, monkeypatch):
    """The sample in the default store, with the ids and the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    sample = list(sample_articles(datetime.now(UTC).replace(microsecond=0)))
    bridge = [article for article in sample if article.id.startswith("bridge-")]
    articles = sample + [msgspec.structs.replace(article, id=f"a{n}") for n, article in enumerate(bridge[:9], 1)]
    with gzip.open("articles.jsonl.gz", "wb") as file:
        write_lines(articles, file)
    clicks = [f"r{n % 5},{a.id},{a.published.isoformat()},r{n % 5},{a.id}" for n, a in enumerate(sample)]
    files = {
        "clicks.csv": ["reader,article,time,cookie,page", *clicks],
        "articles.csv": ["id,title,published", *(f'{a.id},"{a.title}",{a.published.isoformat()}' for a in sample)],
        "topics.tsv": ["q1\tharbour bridge"],
        "qrels.txt": ["q1 0 a1 1", "q2 0 a2 1"],
        "old.run": ["q1 Q0 a2 1 2.0 old", "q2 Q0 a2 1 2.0 old"],
        "new.run": ["q1 Q0 a1 1 2.0 new", "q2 Q0 a2 1 2.0 new"],
    }
    for name, lines in files.items():
        Path(name).write_text("\n".join(lines) + "\n")
    with Engine.open(load_settings().db) as engine:
        engine.add_articles(articles)
        engine.record({"reader": f"r{n % 5}", "article": a.id, "time": a.published} for n, a in enumerate(sample))
        yield engine


def test_the_researchers_tour_runs_as_typed(tmp_path):
    script = "\n".join(blocks(TOUR, "sh"))
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert {path.name for path in tmp_path.glob("*.html")} == set(re.findall(r"--html (\S+)", script))


@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)])
def test_commands_run(page, store):
    for line in runnable(page):
        result = CliRunner().invoke(app, shlex.split(line.replace("ARTICLE", ARTICLE), comments=True)[1:])
        assert result.exit_code == 0, (line, result.output, result.exception)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_runs(page, store):
    store.add_account("ana", None)
    store.subscribe([Subscription("http://127.0.0.1/never-fetched", folder="World")], owner="ana")
    for block in blocks(page, "python"):
        code = compile(block, page, "exec")
        if not {"Poller", "connect"} & set(code.co_names):  # these reach another host
            exec(code, {"engine": store})


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_option_named_exists(page):
    for mention in re.findall(r"(?:^ *|`|[|&] |=\S+ )novinka ([a-z][^`#|&\n]*)", read(page), re.MULTILINE):
        command, words = typer.main.get_command(app), mention.split()
        while hasattr(command, "commands") and words:
            command = command.commands[words.pop(0)]
        known = {"--db", "--help", *(name for each in command.params for name in each.opts + each.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", mention)) <= known, mention


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")])
def test_settings_load(page, tmp_path):
    for block in blocks(page, "toml"):
        (tmp_path / "novinka.toml").write_text(block)
        assert load_settings(tmp_path / "novinka.toml") != Settings()


def test_every_command_and_setting_is_listed():
    listed = set(re.findall(r"`([\w-]+)`", read("docs/cli.md")))
    assert {*typer.main.get_command(app).commands, *Settings.__struct_fields__} - listed == set()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|<img src=")(?!https?:)([^)"\s]+)', read(page)):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
