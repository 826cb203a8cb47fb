from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, Column, Columns
from novinka.audience.clicks import RING, Clicks
from novinka.audience.content import Profiles
from novinka.audience.forest import Forest
from novinka.audience.interest import Public, subjects_of
from novinka.audience.minhash import MinHash
from novinka.audience.plsi import Communities
from novinka.audience.samples import Samples
from novinka.audience.sightings import Sightings
from novinka.audience.steps import STEP
from novinka.audience.trends import Trends
from novinka.corpus import Corpus
from novinka.corpus.catalog import CLOCK_SKEW, SECOND
from novinka.model import Event
from novinka.readers import SHOWN, Act, History, Traces

# Called with the steps of a sampled event, just before they are applied, and with how many acts came before it.
Observer = Callable[[Array, int], None]


class Learner(Columns):
    """One kind of sample, and the trees that were learned from it."""

    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.forest = Forest()
        self.recipe = Column(np.uint64, [0], mutable=True)  # names the signals and weights that the trees build on
        self.tried = Column(np.int64, [0], mutable=True)  # how many samples there were at the last trial


class _Batch(NamedTuple):
    steps: Array
    cells: Array  # of the public's table, for each step
    placed: Array  # whether it is a click on an article that has arrived


class Audience(Columns):
    """Each event updates every part at once, and in the same way however the events are batched."""

    def __init__(self) -> None:
        self.clicks = Clicks()
        self.sightings = Sightings()
        self.trends = Trends()
        self.public = Public()
        self.minhash = MinHash()
        self.communities = Communities()
        self.from_clicks = Learner(Samples(most=1 / 16, young=4_000, least=1 / 128, per_spell=100))
        self.from_lists = Learner(Samples(most=1, young=40_000, least=1 / 64, per_spell=300))
        self.profiles = Profiles()

    def add_docs(self, corpus: Corpus, first: int) -> None:
        """Clicks that came before their article now have a subject."""
        catalog = corpus.catalog
        self._make_room(0, corpus)
        docs = first + np.flatnonzero(catalog.previous.array[first:] < 0)
        published = catalog.published.array[docs]
        self.trends.add_news(published[published != catalog.seen.array[docs] // SECOND])  # those with a date
        docs = docs[self.clicks.of_article.array[catalog.article.array[docs]] >= self.clicks.oldest]
        if len(docs):
            first_doc = np.full(len(catalog.ids), -1)
            first_doc[catalog.article.array[docs]] = docs
            early = self.clicks.latest(RING)
            early = early[first_doc[early["article"]] >= 0]
            regions, subjects = self.clicks.region_of.array[early["reader"]], first_doc[early["article"]]
            self.public.count(self.public.cells_of(early["time"], regions, subjects_of(catalog, subjects), add=True))

    def add_events(
        self, events: Sequence[Event], logged: Array, history: History, corpus: Corpus, observe: Observer
    ) -> None:
        """`logged` is when each event was, in microseconds. It stands in for a time in the future."""
        traces = history.add(events, corpus)
        traces = Traces(*(column[(traces.kind == Act.CLICK) | (traces.kind == SHOWN)] for column in traces))
        regions = self.clicks.regions.add_all([event.region for event in events])
        self._make_room(len(history.readers), corpus)
        batch, first_click, done = self._batch(traces, regions, logged, corpus), len(self.clicks), 0
        for start in self._sampled(traces, batch.steps["time"], history):
            self._apply(batch, slice(done, start))
            observe(batch.steps[start : start + max(batch.steps["listed"][start], 1)], int(traces.acts_before[start]))
            done = start
        self._apply(batch, slice(done, None))
        self.minhash.add(batch.steps)  # no saved signal reads these two
        self.communities.add(self.clicks, first_click)

    def install(self, name: str, arrays: Mapping[str, Array], corpus: Corpus) -> None:
        """The names are audience.plsi, audience.blend.KIND and audience.trial.KIND, for clicks or lists."""
        _, what, *kind = name.split(".")
        if what == "plsi":
            return self.communities.install(arrays, corpus.catalog, self.clicks)
        learner = self.learners()[kind[0]]
        if what == "trial":
            learner.tried.array[0] = len(learner.samples)
        else:
            learner.forest.install(arrays)
            learner.recipe.array[0] = arrays["recipe"]
        return None

    def learners(self) -> dict[str, Learner]:
        return {"clicks": self.from_clicks, "lists": self.from_lists}

    def forget(self, reader: int) -> None:
        """Their part in the totals of articles and subjects goes when the state is rebuilt."""
        self.clicks.forget(reader)
        self.minhash.forget(reader)
        self.sightings.of_reader.array[reader] = -1

    def _make_room(self, readers: int, corpus: Corpus) -> None:
        ids = corpus.catalog.ids
        self.clicks.make_room(readers, len(ids))
        self.sightings.of_reader.pad(readers)
        self.trends.make_room(len(ids))
        self.minhash.make_room(readers, ids)

    def _batch(self, traces: Traces, regions: Array, logged: Array, corpus: Corpus) -> _Batch:
        steps, logged = np.zeros(len(traces.event), STEP), logged[traces.event]
        steps["time"] = np.where(traces.time - CLOCK_SKEW > logged, logged, traces.time) / SECOND
        steps["reader"], steps["article"], steps["region"] = traces.reader, traces.article, regions[traces.event]
        steps["listed"] = np.bincount(traces.event)[traces.event] * (traces.kind == SHOWN)
        steps["sample"] = -1
        docs, cells = corpus.catalog.latest.array[traces.article], np.zeros((len(steps), 4), np.int32)
        placed = (docs >= 0) & (traces.kind != SHOWN)
        subjects = subjects_of(corpus.catalog, docs[placed])
        cells[placed] = self.public.cells_of(steps["time"][placed], steps["region"][placed], subjects, add=True)
        return _Batch(steps, cells, placed)

    def _sampled(self, traces: Traces, times: Array, history: History) -> list[int]:
        """The first step of each event whose signals are to be saved. A hash of its reader and time decides."""
        starts = np.flatnonzero(np.diff(traces.event, prepend=-1))
        codes = history.digest.array[traces.reader[starts]] + traces.time[starts].astype(np.uint64)
        codes *= np.uint64(0x9E3779B97F4A7C15)
        draws = (codes ^ codes >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9) / 2.0**64
        chosen, is_list = list[int](), traces.kind[starts] == SHOWN
        for learner, own in ((self.from_lists, is_list), (self.from_clicks, ~is_list)):
            if len(offered := starts[own]):
                chosen += offered[learner.samples.choose(draws[own], times[offered])].tolist()
        return sorted(chosen)

    def _apply(self, batch: _Batch, span: slice) -> None:
        steps = batch.steps[span]
        self.clicks.add(steps)
        self.sightings.add(steps, self.from_lists.samples)
        self.trends.add(steps)
        self.public.count(batch.cells[span][steps["counted"] & batch.placed[span]])
