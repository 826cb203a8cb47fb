"""What a model is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Protocol

import numpy as np
from msgspec import Struct

from novinka.arrays import Array
from novinka.search.collection import Collection
from novinka.search.words import ENTRY, Word

if TYPE_CHECKING:
    from novinka.search.latent import Latent

MATCHES, RELATED = "Matches your search", "Is related to your search"
KERNEL_BEST = 256  # beyond this many, it is quicker to sort every doc's score

Parts = Iterable[tuple[str, Array]]  # named shares of some docs' scores
Weighted = list[tuple[Word, float]]


class Request(Struct):
    allowed: Array  # per doc: visible, and let through by the query's structure
    latent: "Latent"
    relevant: Array | None = None  # docs that were marked so
    feedback: int | None = None  # how many of the best docs are taken to be relevant; None for the model's habit
    p: float = 2
    dimensions: int = 100


class Ranking(Protocol):
    reason: str

    def best(self, allowed: Array, count: int) -> tuple[Array, Array]:
        """The best docs with their scores; of equals, the one that arrived first."""

    def whole(self) -> "Scores": ...


class Scores(Struct):
    """Every doc's score."""

    values: Array
    found: Array  # which docs the model offers
    parts: Callable[[Array], Parts]  # of these docs, worked out only to explain
    reason: str = MATCHES
    leading: Array | None = None  # docs that come before all others

    def best(self, allowed: Array, count: int) -> tuple[Array, Array]:
        docs = np.flatnonzero(self.found & allowed)
        values = self.values[docs].astype(np.float32)  # so that rounding errors break no ties
        if self.leading is not None:
            values += self.lead() * self.leading[docs]
        if len(docs) > count:
            kept = values >= np.partition(values, -count)[-count]
            docs, values = docs[kept], values[kept]
        order = (-values).argsort(kind="stable")[:count]
        return docs[order], values[order]

    def lead(self) -> np.float32:
        """What a leading doc gets on top."""
        return np.float32(0 if self.leading is None else self.values.max(initial=0, where=self.found))

    def whole(self) -> "Scores":
        return self


class Sum(Struct):
    """Scores that are left to the shared kernel, which need not finish the docs that cannot be among the best."""

    collection: Collection
    weighted: Weighted  # none below 0
    divisors: Array
    saturates: bool = False
    reason: str = MATCHES

    def best(self, allowed: Array, count: int) -> tuple[Array, Array]:
        if count > KERNEL_BEST:
            return self.whole().best(allowed, count)
        return self.collection.best(_entries(self.weighted), self.divisors, self.saturates, allowed, count)

    def whole(self) -> Scores:
        values = self._values(self.weighted)
        return Scores(values, values > 0, self._parts, self.reason)

    def _parts(self, docs: Array) -> Parts:
        return ((word.text, self._values([(word, weight)])[docs]) for word, weight in self.weighted)

    def _values(self, weighted: Weighted) -> Array:
        return self.collection.sums(_entries(weighted), self.divisors, self.saturates)


def parts_of(shares: Mapping[str, Array], docs: Array) -> Parts:
    """For shares that are known for every doc."""
    return ((name, share[docs]) for name, share in shares.items())


def _entries(weighted: Weighted) -> Array:
    return np.array([(term, weight, bits) for word, weight in weighted for term, bits in word.terms.items()], ENTRY)
