"""Everything that follows from the log."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import numpy as np
import Stemmer
import xxhash

from novinka.arrays import Array, Column, Columns, Names
from novinka.audience import Audience
from novinka.corpus import Corpus, Revision
from novinka.corpus.catalog import SECOND
from novinka.engine import facts
from novinka.engine.state.carriage import Carriage
from novinka.engine.state.gate import Gate, Passage
from novinka.engine.state.horizons import Horizons
from novinka.engine.state.repeats import Repeats
from novinka.errors import StoreTooNewError
from novinka.model import Event
from novinka.navigation import Navigation
from novinka.novelty import Reader, Readers
from novinka.ranking import View
from novinka.ranking.sampling import save_sample
from novinka.ranking.scene import Scene
from novinka.ranking.shelf import Shelves
from novinka.readers import History
from novinka.search import SearchIndex
from novinka.store import Entry, Mark
from novinka.stories import Stories
from novinka.topics import Topics

_DERIVING_CODE = (
    "model",
    "arrays",
    "text",
    "corpus",
    "stories",
    "readers",
    "audience",
    "navigation",
    "topics",
    "search",
    "ranking",
    "engine",
)


class Models(Columns):
    """Where the log holds the last two fits of each model."""

    def __init__(self) -> None:
        self.names = Names()
        self.places = Column(np.int64, mutable=True)

    def add(self, name: str, position: int) -> None:
        at = 2 * int(self.names.add_all([name])[0])
        self.places.pad(at + 2)
        self.places.array[at : at + 2] = self.places.array[at + 1], position

    def positions(self, name: str) -> list[int]:
        """The older first."""
        at = 2 * self.names.find(name)
        return [position for position in self.places.array[at : at + 2].tolist() if position] if at >= 0 else []


class State(Columns):
    def __init__(self) -> None:
        self.mark = Mark(0, 0)  # how much of the log this reflects
        self.corpus = Corpus()
        self.stories = Stories()
        self.history = History()
        self.readers = Readers(self.history, self.corpus)
        self.audience = Audience()
        self.navigation = Navigation()
        self.topics = Topics()
        self.search = SearchIndex()
        self.carriage = Carriage()
        self.repeats = Repeats()
        self.gate = Gate(self.carriage)
        self.horizons = Horizons()
        self.models = Models()
        self._shelves = Shelves()

    def apply(self, entries: Sequence[Entry]) -> None:
        """Follow the log. A follower decides and fits nothing: stories, languages and models are among the facts."""
        for kind, run in groupby(entries, attrgetter("kind")):
            if kind == facts.ARTICLE:
                revisions, stories = zip(*map(facts.read_article, run), strict=True)
                self.add_docs(revisions)
                self.stories.apply(self.corpus, len(self.corpus) - len(revisions), stories)
            elif kind == facts.EVENT:
                events, logged = zip(*[(facts.read_event(entry.body), entry.logged) for entry in run], strict=True)
                self.add_events(events, logged)
            else:
                for entry in run:
                    self._apply_decision(entry)
        self.mark = Mark(entries[-1].position, entries[-1].logged)

    def add_docs(self, revisions: Sequence[Revision]) -> None:
        first = len(self.corpus)
        self.corpus.add(revisions)
        for part in (self.audience, self.topics, self.search):
            part.add_docs(self.corpus, first)

    def add_events(self, events: Sequence[Event], logged: Sequence[int] | None = None) -> None:
        """`logged` is when each entered the log, in microseconds; by default, all at the mark."""
        times = np.full(len(events), self.mark.logged) if logged is None else np.array(logged)
        self.audience.add_events(events, times, self.history, self.corpus, self._observe)
        self.navigation.trail.add(events, self.history, self.corpus)

    def scene(self, passage: Passage, now: float) -> Scene:
        """What a recommendation starts from. `now` is in seconds."""
        shelf = self._shelves.at(self.corpus, self.stories.of_doc.array, passage.visible, passage.boosts, now)
        ruling = passage.visible, passage.boosts, passage.pinned
        return Scene(self.corpus, self.stories, self.history, self.audience, self.topics, now, shelf, *ruling)

    def view(self, visible: Array, reader: Reader) -> View:
        """What a verdict starts from."""
        return View(self.corpus, self.stories.of_doc.array, visible, reader)

    def _observe(self, steps: Array, acts_before: int) -> None:
        now = float(steps["time"][0])
        save_sample(self.scene(self.gate.passage(self.corpus, int(now * SECOND)), now), steps, acts_before)

    def _apply_decision(self, entry: Entry) -> None:
        match entry.kind:
            case facts.MERGE:
                self.stories.merge(*facts.read_merge(entry.body))
                self._shelves.clear()
            case facts.RULE:
                self.gate.write(entry.body)
            case facts.CARRIED:
                self.carriage.apply(entry.body, self.corpus)
            case facts.REPEATED:
                self.repeats.apply(entry.body, self.corpus)
            case facts.ERASURE:
                for reader in self.history.forget(int(entry.body)):
                    self.audience.forget(reader)
                    self.navigation.forget(reader)
            case facts.REMOVAL:
                if len(docs := self.horizons.apply(entry.body, self.corpus)):
                    self.corpus.remove(docs)
                    self.gate.clear()
                    self.search.settle()
            case facts.PRUNED:
                self.horizons.last_run.array[0] = int(entry.body)
            case facts.MODEL:
                if entry.body:
                    name, arrays = facts.read_model(entry.body)
                    self.models.add(name, entry.position)
                    getattr(self, name.partition(".")[0]).install(name, arrays, self.corpus)  # such as "topics.lda"
            case _:
                raise StoreTooNewError(f"its log holds facts of the kind {entry.kind!r}")


@cache
def code_version() -> str:
    """Changes whenever the state would be derived differently, so that no checkpoint outlives its code."""
    package = Path(__file__).parents[2]
    version = xxhash.xxh3_64(f"{Stemmer.version()} {unicodedata.unidata_version}".encode())
    for folder in _DERIVING_CODE:
        for path in sorted((package / folder).rglob("*.py")):
            version.update(path.read_bytes())
    return version.hexdigest()
