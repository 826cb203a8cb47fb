"""Latent semantic indexing: the cosine in the space of latent.py."""

import math

import numpy as np

from novinka.arrays import Array
from novinka.search.collection import Collection
from novinka.search.models.weighted import unit_query
from novinka.search.scores import RELATED, Parts, Request, Scores, Sum, Weighted

NOISE = 1e-5  # a cosine this near 0 is a rounding error


def lsi(collection: Collection, said: Weighted, request: Request) -> Scores:
    """A word that the space does not know, being rare or newer than it, keeps an axis of its own."""
    space = request.latent.space(collection.corpus)
    docs, basis = space.docs(collection.corpus)[:, : request.dimensions], space.basis.vectors[:, : request.dimensions]
    lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", docs, docs)), 1e-30)
    inside: dict[str, Array] = {}
    outside: Weighted = []
    for word, weight in unit_query(collection, said):
        rows = space.row_of.array[list(word.terms)]
        if (rows >= 0).any():
            inside[word.text] = inside.get(word.text, 0) + np.float32(weight) * basis[rows[rows >= 0]].sum(axis=0)
        else:
            outside.append((word, weight))
    asked = sum(inside.values(), np.zeros(basis.shape[1], np.float32))
    size = math.hypot(float(np.linalg.norm(asked)), *(weight for _, weight in outside)) or 1
    weighted = [(word, weight * collection.idf_of(word) / size) for word, weight in outside]
    literal = Sum(collection, weighted, collection.norms).whole()

    def cosines(vector: Array, among: Array | slice) -> Array:
        products: Array = np.einsum("ij,j->i", docs[among], vector)  # unlike BLAS, it treats every row alike
        return products / lengths[among] / size  # type: ignore[no-any-return]

    def parts(page: Array) -> Parts:
        yield from ((name, cosines(vector, page)) for name, vector in inside.items())
        yield from literal.parts(page)

    values = cosines(asked, slice(None)) + literal.values
    return Scores(values, (np.abs(values) > NOISE) | (collection.counts(*(w for w, _ in said)) > 0), parts, RELATED)
