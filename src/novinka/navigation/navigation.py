"""The part of the state that pages learn from, and the model as it stands for one visit."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, Column, Columns
from novinka.corpus import Corpus
from novinka.corpus.catalog import CLOCK_SKEW
from novinka.navigation import em
from novinka.navigation.features import Features, row_vectors
from novinka.navigation.model import Model
from novinka.navigation.rows import Rows
from novinka.navigation.trail import CLICKED, SHOWN, STEP, VISIT_GAP, Trail, rows_seen, sightings
from novinka.navigation.weights import Weights
from novinka.stories import Stories
from novinka.topics import Topics

# In steps: a card shown, a click, or a row left.
RECALLED, PAST = 2_500, 600  # of one reader: for fatigue and the visit; and for their own parameters
FIRST_FIT, MOST_FITTED = 1_000, 100_000
REFIT = 0.25  # of those last fitted on
KEPT = 200  # readers


class Visit(NamedTuple):
    """Its reader and the visit itself both have the code 0."""

    model: Model
    showings: Weights  # by article number + 1

    def passed_over(self, articles: Array) -> Array:
        return self.showings[articles.astype(np.int64) + 1].astype(np.int64)


class Navigation(Columns):
    """Only shared parameters are logged. A reader's follow from those and their own steps, and go when they do."""

    def __init__(self) -> None:
        self.trail = Trail()
        self.shared = Weights()
        self.fitted = Column(np.int64, [0], mutable=True)  # how many steps there were then
        # Pairs, from the last study of storylines, by article.
        self.storyline = Column(np.int64, mutable=True)
        self.storyline_article = Column(np.int32, mutable=True)
        self.studied = Column(np.int64, [0], mutable=True)  # how many docs there were then
        self._readers: dict[int, tuple[object, Weights]] = {}
        self._features: Features | None = None

    def features(self, corpus: Corpus, stories: Stories, topics: Topics) -> Features:
        """The same from one request to the next, until the topics are fitted again."""
        if self._features is None or self._features.version != topics.fitted.array.tobytes():
            self._features = Features(corpus, stories, topics)
        return self._features

    def settle(self) -> None:
        self._features = None
        super().settle()

    def storylines_of(self, articles: Array) -> Array:
        """Each one's code, or -1."""
        studied = self.storyline_article.array
        if not len(studied):
            return np.full(len(articles), -1)
        places = studied.searchsorted(articles, "right") - 1
        return np.where(studied[places] == articles, self.storyline.array[places], -1)

    def install(self, name: str, arrays: Mapping[str, Array], corpus: Corpus) -> None:
        if name == "navigation.storylines":
            ids = arrays["articles"].tobytes().decode().splitlines()
            articles = corpus.catalog.ids.find_all(ids)
            order = articles.argsort(kind="stable")
            self.storyline.adopt(arrays["storylines"][order])
            self.storyline_article.adopt(articles[order])
            self.studied.array[0] = len(corpus)
        else:
            self.shared.replace(arrays["codes"], arrays["values"])
            self.fitted.array[0] = len(self.trail.steps)
            self._readers.clear()

    def forget(self, reader: int) -> None:
        self.trail.forget(reader)
        self._readers.pop(reader, None)

    def is_due(self) -> bool:
        fitted = int(self.fitted.array[0])
        return len(self.trail.steps) - fitted >= max(FIRST_FIT, REFIT * min(fitted, MOST_FITTED))

    def sample(self, features: Features) -> Rows:
        """What to fit on."""
        return rows_seen(sightings(self.trail.latest(MOST_FITTED), features.corpus), features)

    def visit(
        self,
        reader: int,
        now: int,
        features: Features,
        opened: tuple[Array, Array],
        typical: Callable[[int], Array],
        accident: float,
    ) -> Visit:
        """`opened` is the reader's last docs and their times, in a row or not.

        `typical` gives some docs of a row, for one that was reported without its cards.
        """
        own = self.trail.of(reader, RECALLED)
        own = own.compress(own["time"] <= now + CLOCK_SKEW)  # much quicker on records than a mask is
        own["reader"] = 0
        start = _start_of_visit(np.concatenate((own["time"], opened[1])), now)
        model = Model(self.shared, accident=accident)
        if len(past := own.compress(own["time"] < start)[-PAST:]):
            model = replace(model, reader=self._reader(reader, model, past, features))
        if (opened[1] >= start).any():
            own = np.concatenate((own, _stray_clicks(own.compress(own["time"] >= start), *opened, start)))
        seen = sightings(own, features.corpus)
        if (present := seen.steps["time"] >= start).any():
            rows = rows_seen(
                seen.at(np.flatnonzero(present))._replace(visit=np.zeros(present.sum(), np.int64)), features
            )
            for bare in np.flatnonzero(rows.vector.values[:, 0] == 0).tolist():
                docs = typical(rows.identity[bare])
                vector = row_vectors(features.of(docs), np.zeros(len(docs), np.int64), 1)
                rows.vector.codes[bare], rows.vector.values[bare] = vector
            model = em.for_visit(model, rows) if rows.size else model
        cards = seen.at(np.flatnonzero(seen.steps["kind"] >= SHOWN))
        articles = features.corpus.catalog.article.array[cards.steps["doc"]].astype(np.int64)
        return Visit(model, Weights().replace(articles + 1, cards.passed_over_since))

    def _reader(self, reader: int, model: Model, past: Array, features: Features) -> Weights:
        key, kept = (past.tobytes(), model.accident, features.version), self._readers.pop(reader, None)
        if kept is None or kept[0] != key:
            rows = rows_seen(sightings(past, features.corpus), features)
            kept = key, em.for_reader(model, rows).reader if rows.size else Weights()
        self._readers[reader] = kept
        if len(self._readers) > KEPT:
            del self._readers[next(iter(self._readers))]
        return kept[1]


def _start_of_visit(times: Array, now: int) -> int:
    """The time of the first step that no gap parts from now."""
    times = np.sort(np.append(times, now))
    gaps = np.flatnonzero((np.diff(times) > VISIT_GAP) & (times[:-1] < now))
    return int(times[gaps[-1] + 1 if len(gaps) else 0])


def _stray_clicks(present: Array, docs: Array, times: Array, start: int) -> Array:
    """Steps for the visit's clicks that named no row: in the last row that showed the doc, or in one of its own."""
    cards = present.compress(present["kind"] >= SHOWN)
    clicked = set(cards["doc"][cards["kind"] == CLICKED].tolist())
    row_of = dict(zip(cards["doc"].tolist(), cards["row"].tolist(), strict=True))
    stray = [(time, doc) for time, doc in zip(times.tolist(), docs.tolist(), strict=True) if doc not in clicked]
    return np.array([(time, row_of.get(doc, doc), 0, doc, CLICKED) for time, doc in stray if time >= start], STEP)
