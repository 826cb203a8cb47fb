"""The mixed load of the scale benchmark, briefly and on a small store."""

from drills.harness import SAMPLE
from servers import serving

from benchmarks import load, years
from novinka import Engine


def test_a_mixed_load_meets_no_errors(tmp_path, size):
    real = [{"title": each.title, "text": each.text, "source": each.source} for each in SAMPLE]
    with Engine.open(tmp_path / "news.db") as engine:
        years.fill(engine, real, 400)
        key = engine.create_key().token
    with serving(tmp_path / "news.db", tmp_path) as server:
        endured = load.endure(server.url, server.process.pid, key, real, 400, size(5, 120))
    assert endured.errors == []
    assert endured.requests >= load.CLIENTS
    assert "Traceback" not in server.log.read_text()
