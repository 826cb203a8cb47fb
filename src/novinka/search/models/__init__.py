"""The retrieval models, after chapter 2 of Baeza-Yates and Ribeiro-Neto's Modern Information Retrieval."""

from collections.abc import Callable
from functools import partial

import numpy as np

from novinka.arrays import Array
from novinka.errors import FieldError
from novinka.search.feedback import with_feedback
from novinka.search.logic import operands_of, written
from novinka.search.models.auto import as_term, auto
from novinka.search.models.gvsm import gvsm
from novinka.search.models.lsi import lsi
from novinka.search.models.soft import fuzzy, inference, pnorm
from novinka.search.models.weighted import bir, bm25_as_asked, neural, vector
from novinka.search.query import Query
from novinka.search.scores import Parts, Ranking, Request, Scores, parts_of

Model = Callable[[Query, Request], Ranking]


def boolean(query: Query, _: Request) -> Scores:
    """Free text needs all its words."""
    found = query.matching(query.tree, all_words=True)

    def parts(docs: Array) -> Parts:
        return ((written(leaf), query.matching(leaf)[docs]) for leaf in operands_of(query.tree))

    return Scores(found.astype(np.float32), found, parts)


# These read the query's structure themselves.
_LOGICAL: dict[str, Model] = {"boolean": boolean, "fuzzy": fuzzy, "pnorm": pnorm, "inference": inference}
# For these the structure filters, and they rank by the words.
_BY_WORDS: dict[str, Model] = {
    "auto": auto,
    "bm25": bm25_as_asked,
    "vector": partial(with_feedback, vector),
    "belief": partial(with_feedback, vector),
    "bir": bir,
    "lsi": partial(with_feedback, lsi),
    "neural": partial(with_feedback, neural),
    "gvsm": partial(with_feedback, gvsm),
}
MODELS = _BY_WORDS | _LOGICAL
NEED_ALL_WORDS = frozenset({"boolean", "fuzzy"})


def rank(model: str, query: Query, request: Request) -> Ranking:
    """Narrows `request.allowed` to the docs that the query's structure lets through."""
    if model in _LOGICAL:
        if request.relevant is not None or request.feedback:
            raise FieldError("model", f"{model} takes no feedback; use one of {', '.join(_BY_WORDS)}")
        return _LOGICAL[model](query, request)
    if query.condition is not None:
        request.allowed = request.allowed & query.matching(query.condition)
    if not query.packed:
        return _by_phrases(query)
    ranking = _BY_WORDS[model](query, request)
    if query.is_free:
        return ranking
    scores = ranking.whole()
    scores.found = request.allowed
    return scores


def _by_phrases(query: Query) -> Scores:
    """For a query with no word in the index: a name made of stop words, or only filters."""
    collection = query.collection
    phrases = [] if query.is_free else dict.fromkeys(query.phrases)
    parts = {written(phrase): as_term(collection, query.counts(phrase)) for phrase in phrases}
    values = sum(parts.values(), np.zeros(collection.size, np.float32))
    return Scores(values, np.full(collection.size, not query.is_free), partial(parts_of, parts))
