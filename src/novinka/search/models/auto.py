"""Our default: BM25 with feedback from its own best docs, held to the words that were typed."""

from collections.abc import Iterator

import numpy as np

from novinka.arrays import Array
from novinka.search.collection import Collection
from novinka.search.feedback import with_feedback
from novinka.search.models.weighted import bm25
from novinka.search.phrases import MAX_PHRASE, occurrences
from novinka.search.query import Query
from novinka.search.scores import Request, Scores, Weighted
from novinka.search.words import Word, bm25_idf

FEEDBACK_DOCS = 10
SHORT = 4  # content words
TITLE = 0.25  # of its idf, for a word of a short query in the title


def auto(query: Query, request: Request) -> Scores:
    collection, typed = query.collection, query.free_text
    found = (collection.counts(*query.words) > 0) & request.allowed
    content = {word for word in typed if word.is_content}
    full = None
    bonuses: dict[str, Array] = {}
    if 0 < len(content) <= SHORT and len(typed) <= MAX_PHRASE:
        if len(content) > 1:
            full = np.logical_and.reduce([collection.counts(word) > 0 for word in content])
        if len(typed) > 1:
            bonuses["(in this order)"] = as_term(collection, occurrences(collection, typed))
        bonuses["(in the title)"] = _in_title(collection, content)

    def rank(collection: Collection, said: Weighted, request: Request) -> Scores:
        words = bm25(collection, said, request).whole()

        def parts() -> Iterator[tuple[str, Array]]:
            yield from words.parts()
            yield from bonuses.items()

        return Scores(sum(bonuses.values(), words.values), found, parts, leading=full)

    return with_feedback(rank, query, request, FEEDBACK_DOCS).whole()


def as_term(collection: Collection, counts: Array) -> Array:
    """BM25 for something that the index does not list, such as a phrase."""
    idf = bm25_idf(int(np.count_nonzero(counts > 0)), collection.population)
    scores: Array = idf * counts / (counts + collection.damping)
    return scores


def _in_title(collection: Collection, words: set[Word]) -> Array:
    """A headline that names something is about it."""
    bonus = np.zeros(collection.size, np.float32)
    for word in sorted(words, key=lambda word: word.text):
        bonus += np.float32(TITLE * word.idf) * (occurrences(collection, [word], in_title=True) > 0)
    return bonus
