"""The generalized vector space model (Wong, Ziarko and Wong 1985): an axis for each set of terms that some doc has.

A doc's vector has a value on nearly every axis, so its length costs as much as a whole search. The lengths are
therefore estimated from a sketch, and worked out exactly for the docs that then come first: in a small store, all.
"""

import weakref

import numpy as np

from novinka.arrays import Array
from novinka.search.collection import Collection, entries_of
from novinka.search.models.weighted import unit_query
from novinka.search.scores import RELATED, Parts, Request, Scores, Weighted

EXACT, EFFORT = 150, 5_000_000  # docs at least; and more, while their number times the store's is below this
SKETCH = 31  # random directions, besides the one along which the docs mostly lie


class _Space:
    """An axis has the number of the first live doc with its pattern."""

    def __init__(self, collection: Collection) -> None:
        from scipy.sparse import csr_array

        self.collection, size = weakref.proxy(collection), collection.size  # it keeps this; a cycle would linger
        bounds, terms, counts = collection.matrix
        idf, live = collection.idf.astype(np.float32), collection.corpus.catalog.live.array
        self.divisors = np.where(live, collection.peaks, np.float32(np.inf))
        weights = counts * idf.take(terms) / np.repeat(self.divisors, np.diff(bounds))
        self.weights = csr_array((weights, terms, bounds), shape=(size, len(idf)))

        random = np.random.default_rng(0)
        running = np.append(np.uint64(0), random.integers(2**64, size=len(idf), dtype=np.uint64).take(terms).cumsum())
        docs = np.flatnonzero(live)
        _, firsts, pattern = np.unique(np.diff(running[bounds])[docs], return_index=True, return_inverse=True)
        axes = docs[firsts][pattern]
        self._twins, self._their_axes = docs[axes != docs], axes[axes != docs]
        by_axis = csr_array((np.ones(len(docs), np.float32), (axes, docs)), shape=(size, size)) @ self.weights
        lengths = np.sqrt(np.bincount(by_axis.indices, np.square(by_axis.data), len(idf)))
        self.scale = np.divide(1, lengths, out=np.zeros(len(idf)), where=lengths > 0)  # makes a term's vector a unit
        self.to_terms = by_axis.T

        main = by_axis @ (self.scale * self.weights.sum(axis=0))
        main /= np.linalg.norm(main) or 1
        others = random.choice([-1.0, 1.0], (size, SKETCH)) / np.sqrt(SKETCH)
        directions = np.column_stack((main, others - np.outer(main, main @ others))).astype(np.float32)
        sketches = self.weights @ (self.to_terms @ directions * self.scale[:, None].astype(np.float32))
        self.estimates = np.linalg.norm(sketches, axis=1).astype(np.float64)
        self._lengths: dict[int, float] = {}

    def vector(self, terms: Array, weights: Array) -> Array:
        """The weighted sum of these terms' vectors."""
        entries = entries_of(terms, weights * self.scale[terms] * self.collection.idf[terms])
        values: Array = self.collection.sums(entries, self.divisors)
        np.add.at(values, self._their_axes, values[self._twins])
        values[self._twins] = 0
        return values

    def of_doc(self, doc: int) -> Array:
        span = slice(*self.weights.indptr[doc : doc + 2])
        return self.vector(self.weights.indices[span], self.weights.data[span])

    def length(self, doc: int) -> float:
        if doc not in self._lengths:
            self._lengths[doc] = float(np.linalg.norm(self.of_doc(doc)))
        return self._lengths[doc]

    def products(self, vector: Array) -> Array:
        """Its dot product with each doc's."""
        products: Array = self.weights @ (self.to_terms @ vector * self.scale).astype(np.float32)
        return products


def gvsm(collection: Collection, said: Weighted, request: Request) -> Scores:
    space, weighted = collection.kept(_Space), unit_query(collection, said)

    def vector(weighted: Weighted) -> Array:
        entries = [(term, weight) for word, weight in weighted for term in word.terms]
        return space.vector(np.array([term for term, _ in entries], int), np.array([weight for _, weight in entries]))

    asked = vector(weighted)
    size = float(np.linalg.norm(asked)) or 1
    products, lengths = space.products(asked) / size, np.maximum(space.estimates, 1e-30)
    found = (products > 0) | (collection.counts(*(word for word, _ in said)) > 0)

    def parts(docs: Array) -> Parts:
        """Each doc's vector is made once, so that a long query does not cost a whole search for each word."""
        from scipy.sparse import csr_array, vstack

        words = vstack([csr_array(vector([one])[None]) for one in weighted])
        shares = np.array([words @ space.of_doc(doc) / size / lengths[doc] for doc in docs.tolist()])
        return zip((word.text for word, _ in weighted), shares.T, strict=True)

    exact = max(EXACT, EFFORT // collection.size)
    for doc in Scores(products / lengths, found, parts).best(request.allowed, exact)[0].tolist():
        lengths[doc] = space.length(doc) or 1
    return Scores(products / lengths, found, parts, RELATED)
