"""A small paper with made-up words: each article is a story of its own, on the subject of its desk."""

import random
from datetime import UTC, datetime, timedelta

import pytest

NOW = datetime(2025, 3, 31, 12, tzinfo=UTC)
DESKS = {"Cricket": "sport", "Football": "sport", "Markets": "money", "Banks": "money"}
WORDS = {"sport": "striker umpire stadium trophy referee", "money": "dividend lender bourse equity mortgage"}


def made_up(rng, count):
    return " ".join("".join(rng.choice("bdfgklmnprstvz") + rng.choice("aiou") for _ in range(4)) for _ in range(count))


class Paper:
    """Calls the engine at a time of its own, and reports what a browser would."""

    def __init__(self, engine):
        self.engine, self.now, self._rng = engine, NOW, random.Random(0)

    def articles(self, each=12, prefix=""):
        """The two desks on one subject share a source and some words, but no category."""
        return [
            {
                "id": f"{prefix}{desk}-{i}",
                "title": f"{self._rng.choice(WORDS[subject].split())} {made_up(self._rng, 4)}",
                "text": f"The {made_up(self._rng, 14)}. The {made_up(self._rng, 14)}.",
                "category": desk,
                "source": f"{subject}.example",
                "language": "en",
                "published": NOW - timedelta(minutes=10 * i + 10),
            }
            for i in range(each)
            for desk, subject in DESKS.items()
        ]

    def page(self, reader="ana", **options):
        return self.engine.front_page(reader, at=self.now, **options)

    def whole(self, reader="ana", cursor=None, between=lambda page: None, **options):
        rows = []
        while True:
            page = self.page(reader, cursor=cursor, **options)
            rows += page.rows
            if (cursor := page.cursor) is None:
                return rows
            between(page)

    def ids(self, reader="ana", **options):
        return [pick.id for row in self.whole(reader, **options) for pick in row.picks]

    def record(self, *events, reader="ana"):
        self.now += timedelta(seconds=5)
        self.engine.record({"reader": reader, "time": self.now, **event} for event in events)

    def see(self, row, scrolled, reader="ana"):
        shown = {"type": "impression", "row": row.id, "shown": [pick.id for pick in row.picks]}
        self.record(shown, {"type": "row", "row": row.id, "scrolled": scrolled}, reader=reader)


@pytest.fixture
def open_paper():
    return Paper


@pytest.fixture
def paper(engine):
    paper = Paper(engine)
    engine.add_articles(paper.articles())
    return paper


@pytest.fixture
def sample(engine):
    """The bundled week of news, with its copies, updates and correction."""
    from novinka.demo import sample_articles

    engine.add_articles(sample_articles(NOW))
    return Paper(engine)
