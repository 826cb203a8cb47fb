import json
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from novinka import Engine
from novinka.cli import app

NOW = datetime(2025, 3, 20, 12, tzinfo=UTC)
MARKUP = "<script>alert(1)</script>[bold]"


@pytest.fixture
def novinka(tmp_path):
    with Engine.open(tmp_path / "news.db") as engine:
        engine.add_articles(
            {"id": n, "category": MARKUP if n % 2 else "sport", "published": NOW - timedelta(hours=n)}
            for n in range(60)
        )
        engine.record(
            {"reader": reader, "region": region, "article": 2 * n + side, "time": NOW - timedelta(n // 10)}
            for reader, region, side in (("ana", MARKUP, 1), ("bob", MARKUP, 1), ("cy", "south", 0), ("di", "south", 0))
            for n in range(20)
        )

    def run(*arguments):
        result = CliRunner().invoke(app, ["--db", str(tmp_path / "news.db"), *arguments], catch_exceptions=False)
        assert result.exit_code == 0
        return result

    return run


def test_recommend_and_rank(novinka):
    picks = json.loads(novinka("recommend", "ana", "-n", "2", "--method", "interest", "--json").stdout)
    assert [pick["id"] for pick in picks] == ["41", "43"]
    assert f"From “{MARKUP}”" in novinka("recommend", "--reader", "ana", "--method", "interest").stdout
    ranked = novinka("rank", "ana", "50", "99", "44", "--method", "latest", "--json")
    assert [pick["id"] for pick in json.loads(ranked.stdout)] == ["44", "50"]
    assert "unknown or withdrawn: 99" in ranked.stderr


def test_interests(novinka, tmp_path):
    found = json.loads(novinka("interests", "--json").stdout)
    assert found["drift"] == [{"periods": 1, "d1": 0, "d_infinity": 0, "pairs": 4}]
    assert [(region["to_own"], region["to_others"]) for region in found["regions"][1:]] == [(0, 2), (0, 2)]
    for options in ([], ["--reader", "ana"]):
        assert "sport" in novinka("interests", *options, "--html", str(tmp_path / "report.html")).stdout
        page = (tmp_path / "report.html").read_text()
        assert "alert(1)" in page
        assert "<script>alert(1)" not in page
    assert "No clicks by this reader" in novinka("interests", "--reader", "nobody").stdout
