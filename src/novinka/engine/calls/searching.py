"""Search."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from numbers import Real

import numpy as np
from msgspec.structs import replace

from novinka.arrays import Array
from novinka.engine.calls.core import Core, clock, visible_doc
from novinka.engine.state import State
from novinka.errors import FieldError, UnknownChoiceError
from novinka.model import fields
from novinka.model.search import MAX_OFFSET, Hit, SearchModel, SearchOrder, Syntax
from novinka.ranking import View, to_pick
from novinka.search import latent, logic, ordering
from novinka.search import syntax as language
from novinka.search.models import MODELS, NEED_ALL_WORDS, rank
from novinka.search.query import Query
from novinka.search.scores import Request
from novinka.search.snippets import Highlighter


class Searching(Core):
    def search(
        self,
        query: str,
        *,
        model: SearchModel | str = "auto",
        limit: int = 10,
        offset: int = 0,
        syntax: Syntax = True,
        sort: SearchOrder = "relevance",
        one_per_story: bool = False,
        reader: str | None = None,
        only_new: bool = False,
        relevant: Iterable[str] | None = None,
        feedback: int | None = None,
        p: float = 2,
        dimensions: int = latent.DIMENSIONS,
        snippets: bool = False,
        explain: bool = False,
        at: datetime | None = None,
    ) -> list[Hit]:
        """The articles that best match a query. See docs/search.md.

        A malformed query raises QueryError. With `syntax` "lenient" it is read as plain words, and with False any is.
        A `reader` adds verdicts; `only_new` then leaves out what they have read, its repeats, and what they muted.
        The query can learn from the articles marked `relevant`, or from its own best `feedback` results.
        `p` is for the pnorm model, and `dimensions` for lsi.
        """
        fields.choice("model", model, MODELS)
        count = fields.count("limit", limit) + fields.count("offset", offset, MAX_OFFSET)
        if sort != "relevance" and sort != "date":
            raise UnknownChoiceError("sort", sort, ("relevance", "date"))
        if only_new and reader is None:
            raise FieldError("reader", "is missing; say to whom the results are to be new")
        if feedback is not None or p != 2 or dimensions != latent.DIMENSIONS:
            _check_tuning(feedback, p, dimensions)
        tree = language.read(query, syntax)
        with self._replica.lock:
            state, passage = self._passage_at(clock(at))
            story_of = state.stories.of_doc.array
            collection, hits = state.search.open(state.corpus, story_of)
            marked = None if relevant is None else _marked(state, passage.known, relevant)
            if not (limit and collection.size):
                return []
            asked = Query(tree, collection, passage.visible)
            request = Request(passage.visible, state.search.latent, marked, feedback, p, dimensions)
            ranking = rank(model, asked, request)
            if passage.boosts is not None:
                ranking = ordering.boosted(ranking.whole(), passage.boosts)
            by_date = sort == "date" or not (asked.is_free or asked.phrases)  # filters alone give nothing to rank by
            best = ordering.newest_first(ranking.whole(), asked) if by_date else ranking.best

            view = None if reader is None else state.view(request.allowed, self._reader(state, reader))
            if only_new or one_per_story:
                welcome = partial(_are_new, view) if view and only_new else None
                docs, scores = ordering.sifted(
                    best, request.allowed, count, welcome, story_of if one_per_story else None
                )
            else:
                docs, scores = best(request.allowed, count)
            if offset:
                docs, scores = docs[offset:], scores[offset:]

            found = hits.of(docs, scores, ranking.reason)
            if view and found:
                picks = (to_pick(view, judgement, 0) for judgement in view.judge(docs))
                found = [
                    replace(hit, verdict=pick.verdict, new_sentences=pick.new_sentences)
                    for hit, pick in zip(found, picks, strict=True)
                ]
            if snippets:
                shown = zip(found, map(Highlighter(asked).of, docs.tolist()), strict=True)
                found = [replace(hit, headline=headline, snippet=snippet) for hit, (headline, snippet) in shown]
            if explain and found:
                explained = zip(found, ordering.explanations(ranking, docs), strict=True)
                found = [replace(hit, explanation=parts) for hit, parts in explained]
            return found

    def normal_form(self, query: str, *, model: SearchModel | str = "auto", syntax: Syntax = True) -> list[str] | None:
        """A query's disjunctive normal form: the conjunctions, of which an article must meet one.

        None for a query with more than 12 operands, and for mere free text unless the model needs all its words.
        """
        fields.choice("model", model, MODELS)
        tree, all_words = language.read(query, syntax), model in NEED_ALL_WORDS
        if isinstance(tree, language.Words) and not all_words:
            return None
        with self._replica.lock:
            state, visible = self._state_at(clock(None))
            collection, _ = state.search.open(state.corpus, state.stories.of_doc.array)
            return logic.normal_form(Query(tree, collection, visible).tree, all_words)


def _check_tuning(feedback: object, p: object, dimensions: object) -> None:
    if feedback is not None:
        fields.count("feedback", feedback)
    if not isinstance(p, Real) or not float(p) >= 1:
        raise FieldError("p", f"{p!r:.60} is not a number from 1 to infinity")
    fields.count("dimensions", dimensions, latent.DIMENSIONS, least=1)


def _marked(state: State, known: Array, relevant: object) -> Array | None:
    docs = {visible_doc(state, known, article) for article in fields.names("relevant", relevant)}
    return np.array(sorted(docs)) if docs else None


def _are_new(view: View, docs: Array) -> Array:
    new = view.welcome(docs)
    if new.any():
        new[new] = [judgement.verdict != "repeat" for judgement in view.judge(docs[new])]
    return new
