"""Our default: BM25 with feedback from its own best docs, held to the words that were typed."""

import numpy as np
from msgspec.structs import replace

from novinka.arrays import Array
from novinka.search.collection import Collection
from novinka.search.feedback import with_feedback
from novinka.search.models.weighted import PlainBm25, bm25
from novinka.search.phrases import occurrences
from novinka.search.query import Query
from novinka.search.scores import Parts, Request, Scores, Weighted, parts_of
from novinka.search.syntax import MAX_PHRASE
from novinka.search.words import bm25_idf

FEEDBACK_DOCS = 10
SHORT = 4  # content words
READ = 1000  # docs in which the words of a short query are looked for in order, and in the title
TITLE = 0.25  # of its idf, for a word of a short query in the title


def auto(query: Query, request: Request) -> Scores:
    collection, typed = query.collection, query.free_text
    plain = PlainBm25(query).whole()
    found = plain.found & request.allowed
    content = [word for word in dict.fromkeys(typed) if word.is_content]
    full = None
    bonuses: dict[str, Array] = {}
    if 0 < len(content) <= SHORT and len(typed) <= MAX_PHRASE:
        if len(content) > 1:
            full = np.logical_and.reduce([collection.counts(word) > 0 for word in content])
        read = np.zeros(collection.size, bool)
        read[replace(plain, leading=full).best(found, READ)[0]] = True
        if len(typed) > 1:
            bonuses["(in this order)"] = as_term(collection, occurrences(collection, typed, among=read))
        bonuses["(in the title)"] = np.add.reduce(
            [np.float32(TITLE * word.idf) * (occurrences(collection, [word], True, read) > 0) for word in content]
        )

    def rank(collection: Collection, said: Weighted, request: Request) -> Scores:
        words = bm25(collection, said, request).whole()

        def parts(docs: Array) -> Parts:
            yield from words.parts(docs)
            yield from parts_of(bonuses, docs)

        return Scores(sum(bonuses.values(), words.values), found, parts, leading=full)

    return with_feedback(rank, query, request, FEEDBACK_DOCS).whole()


def as_term(collection: Collection, counts: Array) -> Array:
    """BM25 for something that the index does not list, such as a phrase."""
    idf = bm25_idf(int(np.count_nonzero(counts > 0)), collection.population)
    scores: Array = idf * counts / (counts + collection.damping)
    return scores
