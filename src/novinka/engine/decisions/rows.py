"""Which docs a row of the front page may hold: by its filters, its saved search or its folder."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from novinka.arrays import Array
from novinka.audience.steps import HOUR, WEEK
from novinka.engine.state import State
from novinka.engine.state.gate import labelled
from novinka.model import Filter
from novinka.model.page import RowPlan
from novinka.ranking.scene import Scene
from novinka.ranking.shelf import best
from novinka.search import syntax
from novinka.search.models import rank
from novinka.search.query import Query
from novinka.search.scores import Request

OWN_DOCS = 100  # that a row with filters takes, whatever their age
SEARCHED = 2 * WEEK


def allowed_by(state: State, scene: Scene, plan: RowPlan) -> tuple[Callable[[Array], Array] | None, Array]:
    """Which of any visible docs pass a plan's filters, if it has any; and the docs that it brings."""
    catalog, where = state.corpus.catalog, Filter(plan.sources, plan.categories, plan.languages)
    if where == Filter() and not (plan.max_age or plan.articles or plan.query):
        return None, np.zeros(0, np.int64)
    published = catalog.published.array
    oldest = (scene.now - plan.max_age * HOUR) // 1 + 1 if plan.max_age else -np.inf

    def passes(docs: Array) -> Array:
        found: Array = scene.visible[docs] & labelled(state.corpus, where, docs) & (published[docs] >= oldest)
        return found

    if plan.query:
        oldest = max(oldest, scene.shelf.newest - SEARCHED)
    if plan.articles:
        docs = np.setdiff1d(catalog.docs_of(plan.articles), [-1])
    else:
        docs = catalog.since(oldest) if plan.query or plan.max_age else catalog.recent(passes, OWN_DOCS)
    docs = docs[passes(docs)]
    docs = np.sort(_found(state, scene, plan.query, docs) if plan.query else docs)[::-1]
    admits = partial(np.isin, test_elements=docs) if plan.articles or plan.query else passes
    return admits, docs if plan.articles else docs[best(published[docs], OWN_DOCS)]


def filed_under(state: State, folders: Mapping[str, list[int]], docs: Array) -> dict[str, Array]:
    """For each folder, which of these docs its feeds list."""
    if not folders:
        return {}
    places, pairs = state.carriage.listings(docs, None, state.corpus)
    feeds = state.carriage.feed.array[pairs]
    return {name: _only(places[np.isin(feeds, ids, kind="table")], len(docs)) for name, ids in folders.items()}


def _found(state: State, scene: Scene, query: str, among: Array) -> Array:
    """By BM25, which unlike `auto` need not score every doc. The row puts them in an order of its own."""
    collection, _ = state.search.open(state.corpus, state.stories.of_doc.array)
    request = Request(_only(among, collection.size), state.search.latent)
    ranking = rank("bm25", Query(syntax.read(query, "lenient"), collection, scene.visible), request)
    return ranking.best(request.allowed, OWN_DOCS)[0]


def _only(docs: Array, length: int) -> Array:
    mask = np.zeros(length, np.bool_)
    mask[docs] = True
    return mask
