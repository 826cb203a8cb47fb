"""Relevance feedback: a query takes on the telling words of some good docs (RM3; Abdul-Jaleel et al. 2004)."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from novinka.arrays import Array
from novinka.search.collection import Collection
from novinka.search.query import Query
from novinka.search.scores import Ranking, Request, Weighted
from novinka.search.words import EVERY_LANGUAGE, Word, bm25_idf

TERMS = 30
SHARE = 0.5  # of the new query's weight
SHARPNESS = 3  # how much more the better docs count

# A model that ranks by words, each with how often it was said, or as good as.
Ranker = Callable[[Collection, Weighted, Request], Ranking]


def with_feedback(rank: Ranker, query: Query, request: Request, habit: int = 0) -> Ranking:
    """Rank, having learnt from the marked docs, or else from the best ones if that was asked for."""
    collection = query.collection
    said: Weighted = list(Counter(query.words).items())
    taken = habit if request.feedback is None else request.feedback
    if said and request.relevant is not None:
        said = expanded(collection, said, request.relevant, np.ones(len(request.relevant)))
    elif said and taken:
        docs, scores = rank(collection, said, request).best(request.allowed, taken)
        said = expanded(collection, said, docs, np.maximum(scores, 1e-9).astype(np.float64) ** SHARPNESS)
    return rank(collection, said, request)


def expanded(collection: Collection, said: Weighted, docs: Array, trust: Array) -> Weighted:
    corpus = collection.corpus
    use = collection.blend(docs, trust / np.maximum(corpus.vectors.lengths.array[docs], 1))
    terms = np.flatnonzero(use > 0)
    if not len(terms):
        return said
    frequency = corpus.vectors.frequency.array
    worth = use[terms] * np.log1p(collection.population / np.maximum(frequency[terms], 1))
    best = (-worth).argsort(kind="stable")[:TERMS]
    weights = use[terms[best]] / use[terms[best]].sum() * SHARE * sum(count for _, count in said)

    words = {term: word for word, _ in said for term in word.terms}
    query = {word: (1 - SHARE) * count for word, count in said}
    for term, weight in zip(terms[best].tolist(), weights.tolist(), strict=True):
        if (word := words.get(term)) is None:
            count = frequency.item(term)
            idf = bm25_idf(count, collection.population)
            word = Word(f"+{corpus.lexicon.terms[term]}", {term: EVERY_LANGUAGE}, count, idf, True, True, True)
        query[word] = query.get(word, 0) + weight
    return list(query.items())
