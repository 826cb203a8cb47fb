import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest

from novinka import Engine, InputError

WEEK = "2025-03-01", "2025-03-06"


class Counting(ThreadPoolExecutor):
    fits = 0

    def submit(self, *arguments):
        self.fits += 1
        return super().submit(*arguments)


def fits_for(engine, **options):
    with Counting(1) as executor:
        engine.dynamics(*WEEK, executor=executor, **options)
    return executor.fits


@pytest.fixture
def week(write):
    """An election for four days, a flood for two, two subjects of one day each, a silent day, then the election."""
    plan = {1: "vote match", 2: "vote flood", 3: "vote flood", 4: "vote bank", 6: "vote space"}
    return [a for day, themes in plan.items() for theme in themes.split() for a in write(theme, 6, day, source=theme)]


def test_storylines_and_findings(engine, week, theme_of):
    engine.add_articles(week)
    found = engine.dynamics(*WEEK, topics=2)
    vote, flood = found.storylines
    assert (theme_of(vote.words), vote.words[0], theme_of(flood.words)) == ("vote", "elections", "flood")
    assert [(day.date.day, day.size) for day in vote.days] == [(1, 6), (2, 6), (3, 6), (4, 6)]
    assert set(flood.articles) == {article["id"] for article in week if article["source"] == "flood"}
    assert flood.headline in [article["title"] for article in week if article["source"] == "flood"]
    assert flood.days[0].novelty > 2 * flood.days[1].novelty
    assert [day.size for day in found.days] == [12, 12, 12, 12, 0, 12]
    assert [day.novelty is None for day in found.days] == [True, False, False, False, True, True]
    assert found.lone_topic_share == 0.4
    assert {found.topics[topic].storyline for topic in flood.topics} == {flood.id}
    assert all((found.topics[link.newer].date - found.topics[link.older].date).days == 1 for link in found.links)
    assert engine.dynamics(*WEEK, topics=2, threshold=1).storylines == []


def test_days_may_be_given_in_any_form(engine, week):
    engine.add_articles(week)
    expected = engine.dynamics(*WEEK)
    assert engine.dynamics(date(2025, 3, 1), datetime(2025, 3, 6, 5, tzinfo=UTC)) == expected
    assert engine.dynamics("2025-03-01T00:00:00Z") == expected
    assert (engine.dynamics().start, engine.dynamics().end) == (date(2025, 2, 21), date(2025, 3, 6))
    for timezone in ("Pacific/Kiritimati", "+14:00"):
        assert [day.size for day in engine.dynamics(*WEEK, timezone=timezone).days] == [0, 12, 12, 12, 12, 0]


def test_finished_days_are_fitted_once_and_again_when_they_change(target, week, write):
    with Engine.open(target) as engine:
        engine.add_articles(week)
        assert fits_for(engine, at=datetime(2025, 3, 6, 12, tzinfo=UTC)) == 5
        assert fits_for(engine) == 1  # the day that was not over
        expected = engine.dynamics(*WEEK)
    with Engine.open(target) as engine:
        assert (fits_for(engine, threshold=0.3), engine.dynamics(*WEEK)) == (0, expected)
        engine.add_articles(write("space", 1, day=2))
        assert fits_for(engine) == 1


def test_a_damaged_cache_costs_only_time(tmp_path, week):
    with Engine.open(tmp_path / "news.db") as engine:
        engine.add_articles(week)
        expected = engine.dynamics(*WEEK)
        for length, path in zip((0, 3, 100, 900, -9), (tmp_path / "news.db.index/days").iterdir(), strict=True):
            path.write_bytes(path.read_bytes()[:length])
        assert engine.dynamics(*WEEK) == expected


def test_cached_days_pass_the_gate(engine, week, write):
    secret = write("vote", 1, day=2, source="leak")[0] | {"title": "Zebulon", "text": "Zebulon elections. " * 60}
    engine.add_articles([*week, secret])
    assert "Zebulon" in repr(engine.dynamics(*WEEK))
    assert fits_for(engine) == 0
    assert "elections" not in repr(engine.within(sources=["flood"]).dynamics(*WEEK))
    engine.take_down(secret["id"])
    with Engine.open(":memory:") as never_had_it:
        never_had_it.add_articles(week)
        assert engine.dynamics(*WEEK) == never_had_it.dynamics(*WEEK)


def test_other_processes_give_the_same_answer(engine, week):
    engine.add_articles(week)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor, Engine.open(":memory:") as other:
        other.add_articles(reversed(week))
        assert other.dynamics(*WEEK, executor=executor).links == engine.dynamics(*WEEK).links


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": "1 March"}, "start: '1 March' is not a date"),
        ({"end": 20250301}, "end: .* is not a date"),
        ({"end": "9999-12-31"}, "end: .* is not a date"),
        ({"start": "2025-03-02", "end": "2025-03-01"}, "before the start"),
        ({"start": "1900-01-01", "end": "2025-03-01"}, "over the limit of 366"),
        ({"threshold": float("nan")}, "threshold"),
        ({"threshold": "high"}, "threshold"),
        ({"topics": 0}, "topics"),
        ({"topics": 10**6}, "topics"),
        ({"timezone": "Europe"}, "not a time zone"),
        ({"timezone": ""}, "not a time zone"),
    ],
)
def test_bad_input(engine, options, cause):
    with pytest.raises(InputError, match=cause):
        engine.dynamics(**options)


@pytest.mark.parametrize(
    ("published", "end", "size"), [("1931-05-06", date(1931, 5, 6), 1), ("0001-01-01", date(2, 2, 1), 0)]
)
def test_an_old_archive_ends_on_its_newest_day(engine, published, end, size):
    engine.add_articles([{"title": "Airship crosses the ocean", "published": published}])
    found = engine.dynamics()
    assert (found.end, found.days[-1].size) == (end, size)
