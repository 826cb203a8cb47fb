"""Lists start from the recent docs, and widen as needed. They must equal what a scan of every article gives."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from novinka import Engine

NOW = datetime(2025, 6, 1, tzinfo=UTC)
COUNT = 6_000  # more than are read at first


@pytest.fixture(scope="module")
def archive():
    """Roughly in order of time, with stragglers. The source "Rare" stopped long ago."""
    rng = random.Random(0)
    ages = sorted(range(COUNT), key=lambda age: -age + (rng.randrange(COUNT) if rng.random() < 0.001 else 0))
    rows = [
        {
            "id": str(age),
            "title": " ".join("".join(rng.choices("bcdfgklmnprst", k=7)) for _ in range(4)),
            "source": "Rare" if age > COUNT - 6 else "Daily",
            "published": NOW - timedelta(hours=age),
        }
        for age in ages
    ]
    with Engine.open(":memory:") as engine:
        engine.add_articles(rows)
        yield engine


def test_latest_pages_through_everything_unread_and_unmuted(archive):
    read = set(range(20, 5_000))
    archive.record({"reader": "ana", "type": "read", "article": str(age)} for age in read)
    archive.record([{"reader": "ana", "type": "mute", "source": "Rare"}])
    ids, cursor = [], ""
    while cursor is not None:
        stretch = archive.latest("ana", unread=True, cursor=cursor, limit=300, at=NOW)
        ids, cursor = ids + [pick.id for pick in stretch.picks], stretch.cursor
    assert ids == [str(age) for age in range(COUNT - 5) if age not in read]


def test_a_filtered_row_finds_articles_of_any_age(archive):
    [row] = archive.front_page(layout=[{"id": "rare", "sources": ["Rare"]}], at=NOW).rows
    assert {pick.id for pick in row.picks} == {str(age) for age in range(COUNT - 5, COUNT)}


def test_the_biggest_stories_are_of_the_last_days_to_the_second(archive):
    found = archive.stories(limit=100, days=2, at=NOW)
    assert {id for story in found for id in story.articles} == {str(age) for age in range(49)}
