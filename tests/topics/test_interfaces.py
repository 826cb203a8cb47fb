"""The command line and HTTP give what the engine gives."""

import json

import msgspec
import pytest
from servers import serving
from typer.testing import CliRunner

from novinka import Engine
from novinka.cli import app
from novinka.demo import FIRST_READ, load_sample


def as_json(answer):
    return json.loads(msgspec.json.encode(answer))


@pytest.fixture
def engine(tmp_path):
    with Engine.open(tmp_path / "news.db") as engine:
        load_sample(engine)
        yield engine


@pytest.fixture
def novinka(engine, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, ["--db", str(tmp_path / "news.db"), *arguments], catch_exceptions=False).stdout

    return run


def test_topics_and_dynamics_commands(engine, novinka, tmp_path):
    assert json.loads(novinka("topics", "--json", "-n", "4")) == as_json(engine.topics(limit=4))
    assert engine.topics()[0].label in novinka("topics")
    found, report = engine.dynamics(threshold=0.3), tmp_path / "report.html"
    options = "--from", str(found.start), "--to", str(found.end), "--threshold", "0.3"
    assert json.loads(novinka("dynamics", *options, "--json", "--html", str(report))) == as_json(found)
    assert 'id="storyline-0"' in report.read_text()
    assert found.storylines[0].label in novinka("dynamics", *options)
    assert "0 articles" in novinka("dynamics", "--to", "2001-01-01", "--html", str(report))


def test_methods_side_by_side(engine, novinka):
    compared = json.loads(novinka("next", FIRST_READ, "--compare", "--candidates", "stories", "--json"))
    assert len(compared) == 7
    assert compared["idf"] == as_json(engine.read_next(FIRST_READ, method="idf", candidates="stories"))
    assert "shannon" in novinka("next", FIRST_READ, "--compare")


def test_http(engine, tmp_path):
    with serving(tmp_path / "news.db", tmp_path) as server, server.client(engine.create_key().token) as api:

        def get(path, **parameters):
            return api.get(f"/v1/{path}", params=parameters).json()

        assert get("topics", limit=3) == {"items": as_json(engine.topics(limit=3))}
        assert get("dynamics", threshold=0.3) == as_json(engine.dynamics(threshold=0.3))
        options = {"method": "topic-rank", "candidates": "spreading-activation"}
        picks = engine.read_next(FIRST_READ, **options)
        assert get("next", article=FIRST_READ, **options)["items"] == as_json(picks)
        assert get("novelty", article=picks[0].id, read=FIRST_READ, method="topic-rank")["score"] == picks[0].score
        assert api.get("/v1/dynamics", params={"start": "March"}).status_code == 400
