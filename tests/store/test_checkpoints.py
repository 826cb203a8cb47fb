import shutil
from datetime import UTC, datetime

import pytest

from novinka import Engine
from novinka.corpus.postings import Postings
from novinka.demo import FIRST_READ, sample_articles
from novinka.engine.state import State
from novinka.store import checkpoints

NOW = datetime(2026, 3, 8, tzinfo=UTC)
ARTICLES = sample_articles(NOW)
CLICK = {"reader": "ana", "type": "click", "article": FIRST_READ, "time": NOW}


@pytest.fixture(autouse=True)
def small_files(monkeypatch):
    """So that the sample's columns get files of their own, with several checksums."""
    monkeypatch.setattr(checkpoints, "OWN_FILE_FROM", 4096)
    monkeypatch.setattr(checkpoints, "_BLOCK", 8192)


@pytest.fixture
def replayed(monkeypatch):
    """The positions that are applied from the log."""
    positions, apply = [], State.apply

    def spy(state, entries):
        positions.extend(entry.position for entry in entries)
        apply(state, entries)

    monkeypatch.setattr(State, "apply", spy)
    return positions


def answers(engine):
    return engine.stories(limit=100, days=None, at=NOW), engine.read_next(FIRST_READ, reader="ana", at=NOW)


@pytest.fixture(scope="module")
def expected():
    with Engine.open(":memory:") as engine:
        engine.record([CLICK])
        engine.add_articles(ARTICLES)
        return answers(engine)


def fill(target, articles):
    with Engine.open(target) as engine:
        engine.record([CLICK])
        engine.add_articles(articles)
        return engine._replica.log.database.index_folder


def test_a_restart_replays_nothing(target, expected, replayed):
    for start in range(0, len(ARTICLES), 40):
        fill(target, ARTICLES[start : start + 40])
    replayed.clear()
    with Engine.open(target) as engine:
        assert answers(engine) == expected
    assert replayed == []


def test_two_engines_take_turns_at_writing_and_saving(target, expected):
    with Engine.open(target) as one, Engine.open(target) as other:
        one.record([CLICK])
        for turn, start in enumerate(range(0, len(ARTICLES), 10)):
            (one, other)[turn % 2].add_articles(ARTICLES[start : start + 10])
            (one, other, other)[turn % 3]._replica.checkpoint(0)
        assert answers(one) == answers(other) == expected
    with Engine.open(target) as engine:
        assert answers(engine) == expected


@pytest.mark.parametrize("damage", ["delete", "truncate", "overwrite"])
@pytest.mark.parametrize("which", ["manifest", "*.corpus.texts.words", "?" * 12])
def test_a_damaged_checkpoint_costs_only_time(tmp_path, expected, replayed, damage, which):
    (path,) = fill(tmp_path / "news.db", ARTICLES).glob(which)
    content = path.read_bytes()
    path.unlink()
    if damage != "delete":
        path.write_bytes(content[:100] if damage == "truncate" else content[:100] + b"7" * 9 + content[109:])
    for rebuilds in (True, False):
        replayed.clear()
        with Engine.open(tmp_path / "news.db") as engine:
            assert answers(engine) == expected
        assert bool(replayed) == rebuilds


def test_another_logs_checkpoint_is_ignored(tmp_path, expected):
    fill(tmp_path / "news.db", ARTICLES[::-1])
    fill(tmp_path / "backup.db", ARTICLES)
    shutil.copy(tmp_path / "backup.db", tmp_path / "news.db")
    with Engine.open(tmp_path / "news.db") as engine:
        assert answers(engine) == expected


def test_a_checkpoint_that_cannot_be_written_is_no_error(tmp_path, expected, caplog):
    (tmp_path / "news.db.index").write_text("in the way")
    fill(tmp_path / "news.db", ARTICLES)
    assert "no checkpoint was saved" in caplog.text
    with Engine.open(tmp_path / "news.db") as engine:
        assert answers(engine) == expected


def test_other_caches_keep_their_folders(tmp_path):
    kept = fill(tmp_path / "news.db", ARTICLES[:60]) / "days" / "monday"
    kept.parent.mkdir()
    kept.write_text("topics")
    (stray := kept.parent.with_name("stray")).touch()
    fill(tmp_path / "news.db", ARTICLES[60:])
    assert (kept.read_text(), stray.exists()) == ("topics", False)


def test_a_state_that_was_interrupted_half_changed_is_neither_used_nor_saved(tmp_path, expected, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with Engine.open(tmp_path / "news.db") as engine:
        engine.record([CLICK])
        engine.add_articles(ARTICLES)
        with monkeypatch.context() as patch:
            patch.setattr(Postings, "_keep_runs", interrupt)  # just after the kernel, where a signal is handled
            with pytest.raises(KeyboardInterrupt):
                engine.search("harbour")
    with Engine.open(tmp_path / "news.db") as engine:
        postings = engine._replica.current().corpus.inverted
        assert postings.newest.array.max(initial=-1) < len(postings.term)
        assert answers(engine) == expected
