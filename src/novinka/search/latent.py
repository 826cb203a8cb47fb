"""The space of latent semantic indexing: fitted on a sample of the docs, with every doc then folded in."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, Column, Columns, kernel
from novinka.corpus import Corpus

DIMENSIONS = 100
SMALL = 300  # docs: so few are decomposed in a moment, when they are searched
SAMPLE, VOCABULARY = 8_000, 20_000
GROWTH = 1.5  # a new fit is due when the docs have multiplied by this


class Basis(NamedTuple):
    terms: Array
    idf: Array  # beside the terms, as at the fit
    vectors: Array  # a row beside each term


class Sample(NamedTuple):
    """A copy of some docs' counts, to be decomposed with no lock held."""

    bounds: Array
    terms: Array
    counts: Array

    @classmethod
    def of(cls, corpus: Corpus, docs: Array, most: int) -> "Sample":
        vectors = corpus.vectors
        if len(docs) > most:
            docs = docs[np.linspace(0, len(docs) - 1, most).astype(int)]
        starts, sizes = vectors.bounds.array[docs], np.diff(vectors.bounds.array)[docs]
        bounds = np.append(0, sizes.cumsum())
        places = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes)
        return cls(np.unique(bounds), vectors.terms.array[places], vectors.counts.array[places])

    def decomposed(self) -> Basis:
        """The leading left singular vectors of the term-by-doc matrix, whose columns have length 1."""
        from scipy.sparse import csr_array
        from scipy.sparse.linalg import eigsh

        size = len(self.bounds) - 1
        terms, columns, frequency = np.unique(self.terms, return_inverse=True, return_counts=True)
        idf = np.log10(size / frequency) if (frequency < size).any() else np.ones(len(terms))
        weights = self.counts * idf[columns]
        docs = np.repeat(np.arange(size), np.diff(self.bounds))
        weights /= np.maximum(np.sqrt(np.bincount(docs, weights**2, size)), 1e-30)[docs]
        kept = np.sort((-frequency).argsort(kind="stable")[:VOCABULARY])
        matrix = csr_array((weights, columns, self.bounds), shape=(size, len(terms)))[:, kept]
        if size <= SMALL:
            squares, right = np.linalg.eigh((matrix @ matrix.T).toarray())
        else:
            from scipy.sparse.linalg import aslinearoperator as operator

            start = np.random.default_rng(0).random(size)
            squares, right = eigsh(operator(matrix) @ operator(matrix.T), DIMENSIONS, v0=start, tol=1e-4)
        leading = (-squares).argsort()[: min(DIMENSIONS, np.count_nonzero(squares > 1e-9))]
        vectors = matrix.T @ right[:, leading] / np.sqrt(squares[leading])
        return Basis(terms[kept], idf[kept].astype(np.float32), np.ascontiguousarray(vectors, np.float32))


class Space:
    """A basis, and the docs in it."""

    def __init__(self, basis: Basis) -> None:
        self.basis = basis
        self.row_of = Column(np.int32, fill=-1)  # per term
        self.row_of.pad(int(basis.terms.max(initial=0)) + 1)
        self.row_of.array[basis.terms] = np.arange(len(basis.terms))
        self._folded, self._size = Column(np.float32), 0

    def docs(self, corpus: Corpus) -> Array:
        """A row for each doc."""
        vectors, width = corpus.vectors, self.basis.vectors.shape[1]
        self.row_of.pad(len(vectors.frequency))
        if new := len(corpus) - self._size:
            _fold(
                vectors.bounds.array[self._size :], vectors.terms.array, vectors.counts.array, self.row_of.array,
                self.basis.idf, self.basis.vectors, self._folded.grow(new * width).reshape(new, width),
            )  # fmt: skip
            self._size = len(corpus)
        return self._folded.array.reshape(len(corpus), width)


class Latent(Columns):
    """The basis that was last logged."""

    def __init__(self) -> None:
        self.terms = Column(np.int32, mutable=True)
        self.idf = Column(np.float32, mutable=True)
        self.vectors = Column(np.float16, mutable=True)
        self.fitted = Column(np.int64, [0], mutable=True)  # how many docs there were
        self._space: tuple[int, Space] | None = None

    def is_due(self, corpus: Corpus, known: Array) -> bool:
        grown = len(corpus) >= GROWTH * self.fitted.array.item(0)
        return grown and int(np.count_nonzero(corpus.vectors.lengths.array[known])) > SMALL

    def install(self, arrays: Mapping[str, Array], corpus: Corpus) -> None:
        terms = corpus.lexicon.terms.find_all(arrays["terms"].tobytes().decode().split("\n")[:-1])
        self.terms.adopt(terms[terms >= 0])
        self.idf.adopt(arrays["idf"][terms >= 0])
        self.vectors.adopt(arrays["vectors"][terms >= 0].ravel())
        self.fitted.array[0], self._space = len(corpus), None

    def space(self, corpus: Corpus) -> Space:
        """Until there is a fit, a small sample stands in, which in a larger store changes only as that doubles."""
        size = len(corpus)
        is_small = size <= 2 * SMALL or corpus.vectors.population <= SMALL
        sampled = 0 if len(self.terms) else size if is_small else 1 << size.bit_length() - 1
        if self._space is None or self._space[0] != sampled:
            if len(self.terms):
                vectors = self.vectors.array.astype(np.float32).reshape(len(self.terms), -1)
                basis = Basis(self.terms.array.copy(), self.idf.array.copy(), vectors)
            else:
                revised = corpus.catalog.previous.array[:sampled]
                kept = np.flatnonzero(~corpus.catalog.removed.array[:sampled])
                basis = Sample.of(corpus, np.setdiff1d(kept, revised), SMALL).decomposed()
            self._space = sampled, Space(basis)
        return self._space[1]


def logged(basis: Basis, names: list[str]) -> dict[str, Array]:
    """What `Latent.install` takes. `names` are those of the basis's terms."""
    terms = np.frombuffer("".join(f"{name}\n" for name in names).encode(), np.uint8)
    return {"terms": terms, "idf": basis.idf, "vectors": basis.vectors.astype(np.float16)}


@kernel
def _fold(bounds: Array, terms: Array, counts: Array, row_of: Array, idf: Array, vectors: Array, docs: Array) -> None:
    for doc in range(len(docs)):
        folded = docs[doc]
        folded[:] = 0
        for i in range(bounds[doc], bounds[doc + 1]):
            row = row_of[terms[i]]
            if row >= 0:
                weight, vector = np.float32(counts[i]) * idf[row], vectors[row]
                for k in range(len(folded)):
                    folded[k] += weight * vector[k]
