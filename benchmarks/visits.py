"""Visits to a page of 40 rows in a fixed order: simulated ones, and real ones made of Globo's clicks."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from novinka.arrays import Array
from novinka.navigation.features import row_vectors
from novinka.navigation.model import VISIBLE, sigmoid
from novinka.navigation.rows import UNKNOWN, Cards, Rows, Vectors, codes_of

ROWS, CARDS, SUBJECTS = 40, 6, 12
FITTED, TESTED, RECALLED = 1_000, 6_000, 5  # simulated visits: before the test; in it; and any reader's earlier ones
VISITORS = ("as modelled", "careless", "fickle", "single-minded")


class Visits(NamedTuple):
    reader: Array
    scrolled: Array  # (visits, rows)
    clicked: Array  # (visits, rows, cards)
    features: Vectors  # of the cards, row after row

    def at(self, chosen: Array | slice) -> "Visits":
        return Visits(self.reader[chosen], self.scrolled[chosen], self.clicked[chosen], self.features)

    def rows(self, which: range, *, seen: bool) -> Rows:
        """These rows of every visit. Those that were `seen` have only the cards that were displayed."""
        visit, place = (grid.ravel() for grid in np.meshgrid(np.arange(len(self.reader)), which, indexing="ij"))
        scrolled, clicked, cards = self.scrolled[visit, place], self.clicked[visit, place], self.clicked.shape[2]
        row, card = ((np.arange(cards) < VISIBLE) | (scrolled[:, None] == 1) | (not seen)).nonzero()
        never = np.zeros(len(row), np.int64)
        shown = Cards(row, self.features.at(place[row] * cards + card), never, never > 0, clicked[row, card] & seen)
        vectors = row_vectors(self.features, np.arange(ROWS).repeat(cards), ROWS).at(place)
        width = np.count_nonzero(vectors.values, axis=1).max()
        vectors = Vectors(vectors.codes[:, :width], vectors.values[:, :width])
        scrolled = scrolled if seen else np.full(len(place), UNKNOWN)
        return Rows(codes_of(map(str, range(ROWS)))[place], self.reader[visit], visit, vectors, scrolled, shown)


class Split(NamedTuple):
    fitted: Visits
    past: Visits  # of the readers in the test
    tested: Visits


def simulated(visitors: str, seed: int) -> Split:
    """A reader has lasting tastes, and a mood on each visit. Only the first kind of visitor does as the model says.

    careless: scrolls a sixth of the rows that bore them, clicks in some, and pays less attention further down.
    fickle: their mood drifts from row to row. single-minded: wants one subject on a visit, and nothing else.
    """
    rng, count = np.random.default_rng(seed), FITTED + TESTED
    subjects = rng.integers(SUBJECTS, size=(ROWS, 2))  # each row is mostly on one, and partly on another
    share = rng.uniform(0.5, 1, (ROWS, CARDS))
    subjects[:, 1] = (subjects[:, 0] + 1 + subjects[:, 1] % (SUBJECTS - 1)) % SUBJECTS
    codes = codes_of(map(str, range(SUBJECTS)))[subjects].repeat(CARDS, axis=0)
    features = Vectors(codes, np.stack((share.ravel(), 1 - share.ravel()), axis=1))
    about = np.zeros((ROWS, SUBJECTS))
    np.put_along_axis(about, subjects, np.stack((share.mean(axis=1), 1 - share.mean(axis=1)), axis=1), axis=1)

    reader = rng.integers(FITTED // RECALLED, size=count)
    reader[FITTED::2] = FITTED + np.arange(TESTED // 2)  # every other visit of the test is a stranger's
    taste, mood = rng.normal(0, 1, (reader.max() + 1, SUBJECTS))[reader], rng.normal(0, 1.5, (count, SUBJECTS))
    wish = np.repeat((taste + mood)[:, None], ROWS, axis=1)
    if visitors == "fickle":
        for row in range(1, ROWS):
            mood = 0.95 * mood + rng.normal(0, 1.5 * np.sqrt(1 - 0.95**2), mood.shape)
            wish[:, row] = taste + mood
    elif visitors == "single-minded":
        wish = np.where(wish == wish.max(axis=2, keepdims=True), 6.0, -2.0)
    interested = rng.random((count, ROWS)) < sigmoid(rng.normal(-1, 0.5, ROWS) + (wish * about).sum(axis=2))
    scrolling, clicking = interested * rng.uniform(0.4, 0.8, ROWS), interested * 0.08
    if visitors == "careless":
        attention = np.linspace(1, 0.5, ROWS)
        scrolling, clicking = attention * np.maximum(scrolling, 1 / 6), attention * np.maximum(clicking, 0.01)
    scrolled = rng.random((count, ROWS)) < scrolling
    clicked = rng.random((count, ROWS, CARDS)) < clicking[..., None] * 0.9 ** np.arange(CARDS)
    clicked[..., VISIBLE:] &= scrolled[..., None]
    visits = Visits(reader, scrolled.astype(np.int64), clicked, features)
    return Split(visits.at(slice(FITTED)), visits.at(slice(FITTED)), visits.at(slice(FITTED, None)))


class Globo:
    """A row is a category, and the most visited come first.

    Nobody knows what was on screen, so each row is taken as seen, and as one card that was clicked or not.
    """

    def __init__(self, data: Path) -> None:
        folder = data / "clicks/globo"
        categories = pl.read_ndjson(folder / "articles.jsonl.gz").select(article="id", category="category")
        clicks = pl.read_ndjson(folder / "events.jsonl.gz").join(categories, on="article")
        visits = clicks.group_by("session", "reader").agg(
            pl.min("time"), pl.col("category").unique(), end=pl.max("time")
        )
        self._visits = visits.with_columns(pl.col("reader").cast(pl.Int64)).sort("time", "session")

    def at(self, time: str, fitted: int, tested: int) -> Split:
        """The last visits that had ended by a time, as `maintain` would take them, and the next ones to start."""
        before = self._visits.filter(pl.col("end") < time)
        return _split(before, before.tail(fitted), self._visits.filter(pl.col("time") >= time).head(tested))

    def overnight(self, day: str, next_day: str, fitted: int, tested: int) -> Split:
        """A sample of one day's visits, and a sample of the next day's."""
        before, time = self._visits.filter(pl.col("time") < next_day), pl.col("time")
        test = self._visits.filter(time.str.starts_with(next_day)).sample(tested, seed=0)
        return _split(before, before.filter(time.str.starts_with(day)).sample(fitted, seed=0), test)


def _split(before: pl.DataFrame, fitted: pl.DataFrame, test: pl.DataFrame) -> Split:
    counts = before["category"].explode().value_counts().sort("count", "category", descending=True)
    names = counts["category"].head(ROWS).to_list()
    features = Vectors(codes_of(names)[:, None], np.ones((ROWS, 1)))

    def as_visits(table: pl.DataFrame) -> Visits:
        clicked = table.select(pl.col("category").list.contains(name).alias(name) for name in names).to_numpy()
        return Visits(table["reader"].to_numpy(), np.full(clicked.shape, UNKNOWN), clicked[..., None], features)

    past = before.join(test, on="reader", how="semi").group_by("reader", maintain_order=True).tail(RECALLED)
    return Split(as_visits(fitted), as_visits(past), as_visits(test))
