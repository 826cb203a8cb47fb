"""Which story each doc is in."""

from collections.abc import Sequence

import numpy as np

from novinka.arrays import Array, Column, Columns, Scratch
from novinka.corpus import Corpus
from novinka.stories import clustering
from novinka.stories.headline import most_typical
from novinka.stories.neighbours import Neighbours
from novinka.stories.sketches import Sketches


class Stories(Columns):
    """Stories are numbered from 0. The writer calls `decide` and logs the result; followers `apply` and `merge` it."""

    def __init__(self) -> None:
        self.sketches = Sketches()
        self.neighbours = Neighbours()
        # Per doc.
        self.of_doc = Column(np.int32, fill=-1, mutable=True)  # its current story
        self.older = Column(np.int32, fill=-1, mutable=True)  # the member before it in that story
        # Per story number.
        self.newest = Column(np.int32, fill=-1, mutable=True)  # its last member
        self.size = Column(np.int32, mutable=True)  # in docs, revised ones too; 0 once absorbed
        self.time_sum = Column(np.int64, mutable=True)
        self.arrivals = Column(np.int32, mutable=True)  # the docs logged under this very number
        self.merged_into = Column(np.int32, fill=-1, mutable=True)
        # For idf: roughly how many stories have each term, log(1 + that), and how many there are.
        self.spread = Column(np.float32, mutable=True)
        self.log_spread = Column(np.float32, mutable=True)
        self.population = Column(np.float64, [0], mutable=True)
        self._ours, self._theirs, self._votes = Scratch(), Scratch(), Scratch()

    def __len__(self) -> int:
        """How many numbers have been used, absorbed ones too."""
        return len(self.size)

    def decide(self, corpus: Corpus, first: int) -> tuple[list[int], list[tuple[int, int]]]:
        """Cluster the docs from `first` on. Returns their story numbers, and the merges made: (absorbed, survivor).

        The outcome does not depend on how the docs are batched. A number may be absorbed later in its own batch.
        """
        count, used, vocabulary = len(corpus) - first, len(self), len(corpus.lexicon.terms)
        neighbours = self._admit(corpus, first, used + count)
        numbers, merges = np.empty(count, np.int32), np.empty((count * clustering.CANDIDATES, 2), np.int32)
        used, merged = clustering.cluster(
            self._state(corpus), first, used, corpus.catalog.previous.array, neighbours,
            self._ours.zeros(vocabulary), self._theirs.zeros(vocabulary), self._votes.zeros(len(self)), numbers, merges,
        )  # fmt: skip
        for column in self._per_story():
            column.set_length(used)
        return numbers.tolist(), [(absorbed, survivor) for absorbed, survivor in merges[:merged].tolist()]

    def apply(self, corpus: Corpus, first: int, numbers: Sequence[int]) -> None:
        """Put the docs from `first` on in the stories that were decided for them."""
        self._admit(corpus, first, max(numbers, default=-1) + 1)
        clustering.replay(self._state(corpus), first, np.array(numbers, np.int32))

    def merge(self, absorbed: int, survivor: int) -> None:
        absorbed, survivor = self.resolve(absorbed), self.resolve(survivor)
        if absorbed != survivor:
            clustering.absorb(self._lists(), absorbed, survivor)

    def resolve(self, number: int) -> int:
        """The current number of a story that may have been absorbed."""
        return clustering.resolve(self.merged_into.array, int(number))

    def members(self, story: int) -> Array:
        """Its docs, ascending, revised ones too."""
        story = self.resolve(story)
        docs = np.empty(self.size.array[story], np.int32)
        clustering.members(self.older.array, int(self.newest.array[story]), docs)
        return docs

    def headline(self, corpus: Corpus, docs: Array | Sequence[int]) -> int:
        """The most typical of these docs (at least one), whose title can name their story."""
        return most_typical(corpus, self.sketches, np.asarray(docs, np.int64))

    def _admit(self, corpus: Corpus, first: int, stories: int) -> Array:
        """Index the new docs, and make room for them and for this many stories. Returns their neighbours."""
        self.sketches.add(corpus)
        for column in (self.of_doc, self.older):
            column.pad(len(corpus))
        for column in self._per_story():
            column.pad(stories)
        for column in (self.spread, self.log_spread):
            column.pad(len(corpus.lexicon.terms))
        return self.neighbours.add(self.sketches, corpus.catalog.published.array, first)

    def _per_story(self) -> tuple[Column, ...]:
        return self.newest, self.size, self.time_sum, self.arrivals, self.merged_into

    def _lists(self) -> clustering.Lists:
        return clustering.Lists(*(getattr(self, name).array for name in clustering.Lists._fields))

    def _state(self, corpus: Corpus) -> clustering.State:
        sketches, catalog = self.sketches, corpus.catalog
        return clustering.State(
            sketches.bounds.array, sketches.terms.array, sketches.weights.array, sketches.figures.array,
            catalog.published.array, catalog.source.array,
            self.spread.array, self.log_spread.array, self.population.array, self._lists(),
        )  # fmt: skip
