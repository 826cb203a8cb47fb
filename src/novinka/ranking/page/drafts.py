"""From a layout to the rows that could be served, each with the docs that it may take."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import xxhash

from novinka.arrays import Array
from novinka.audience.steps import WEEK
from novinka.model.page import RowPlan
from novinka.navigation import Navigation
from novinka.navigation.rows import starts
from novinka.ranking.candidates import bigness
from novinka.ranking.page.stock import Stock
from novinka.ranking.scene import Scene, Taste
from novinka.ranking.signals import PLACE
from novinka.topics import TopicModel
from novinka.topics.labels import CONSULTED, Labeller

FEWEST_IN_FAMILY = 3  # cards; fewer are left for the end of the page
LARGEST = 40  # rows of one family are considered at a time
ON_TOPIC = 0.4  # the least share of a doc that its topic must have
POPULAR = 2.0  # the signal for the last hour's clicks
STALE = 2 * WEEK  # a page that is stretched back into an archive does not lead with it

TITLES = {
    "updates": "Updates to stories you have read",
    "top": "Top stories",
    "for_you": "For you",
    "quiet": "From quiet feeds",
    "latest": "Latest",
    "more": "More stories",
}


class Draft(NamedTuple):
    id: str
    plan: RowPlan
    title: Callable[[Array], str]  # from the docs chosen
    places: Array  # in the stock, ascending
    appeal: Array  # per doc of the stock, as a logit
    reason: str = ""  # for each of its cards, with {title} filled in; it comes before the card's own
    fewest: int = 1


class Drafter:
    def __init__(
        self,
        scene: Scene,
        taste: Taste,
        stock: Stock,
        folders: Mapping[str, Array],
        topics: TopicModel | None,
        navigation: Navigation,
    ) -> None:
        """`folders` has a mask of the stock for each."""
        self._scene, self._taste, self._stock = scene, taste, stock
        self._folders, self._topics, self._navigation = folders, topics, navigation
        self._labeller = Labeller(scene.corpus, lambda _, docs: int(docs[0]))

    def drafts(self, plan: RowPlan, admits: Callable[[Array], Array] | None) -> Iterator[Draft]:
        """`admits` says which docs pass the plan's filters, if it has any."""
        stock, catalog = self._stock, self._scene.corpus.catalog
        signals, appeal, reason = stock.blended.signals, stock.appeal, ""
        members = stock.due if admits is None else admits(stock.docs)
        match plan.kind:
            case "section":
                yield from self._sections(plan, np.flatnonzero(members & stock.due))
                return
            case "topic":
                yield from self._topic_rows(plan, np.flatnonzero(members & stock.due))
                return
            case "storyline":
                yield from self._storylines(plan, np.flatnonzero(members & stock.due))
                return
            case "updates":
                members = members & stock.known
            case "top":
                wanted = (signals[PLACE["clicks_1h"]] >= POPULAR) | (stock.pin > 0)
                stale = ~wanted & (catalog.published.array[stock.docs] < self._scene.shelf.newest - STALE)
                big = wanted | ((signals[PLACE["coverage"]] > 0) & ~stale)
                members = members & big if (members & big & ~stock.known).any() else members
                appeal = bigness(signals) + signals[PLACE["clicks_1h"]] - 100 * stale
                appeal += 0 if self._scene.boosts is None else np.log(self._scene.boosts[stock.docs])
            case "for_you":
                members = members & (len(self._taste.docs) > 0)
            case "quiet":
                members, reason = members & (signals[PLACE["quiet"]] > 0), "From a source that seldom publishes"
            case "latest":  # a second's difference outweighs everything else
                appeal, reason = 100.0 * (catalog.published.array[stock.docs] - self._scene.now), "Among the latest"
            case "custom" if plan.query:
                reason = "Matches the search “{title}”"
            case "custom" if plan.articles:
                appeal, reason = np.zeros(len(appeal)), "Chosen for “{title}”"
                for place, doc in enumerate(catalog.docs_of(plan.articles[::-1]).tolist(), 1):
                    appeal[stock.docs == doc] = 100 * (place - len(plan.articles))
        title = plan.title or TITLES.get(plan.kind) or plan.query or plan.id
        yield Draft(plan.id, plan, _always(title), np.flatnonzero(members), appeal, reason)

    def _sections(self, plan: RowPlan, places: Array) -> Iterator[Draft]:
        catalog, docs = self._scene.corpus.catalog, self._stock.docs[places]
        for name, mask in self._folders.items():
            yield self._member(plan, name, _always(name), places[mask[places]], "In your folder “{title}”", fewest=1)
        if self._folders:
            return
        names, labels, reason = catalog.categories, catalog.category.array[docs], "In “{title}”"
        if np.count_nonzero(np.bincount(labels)[1:]) < 2:
            names, labels, reason = catalog.sources, catalog.source.array[docs], "From {title}"
        for label, group in self._groups(places, labels - 1):
            yield self._member(plan, names[label + 1], _always(names[label + 1]), group, reason)

    def _topic_rows(self, plan: RowPlan, places: Array) -> Iterator[Draft]:
        if (model := self._topics) is None:
            return
        mixtures = model.mixtures(self._scene.corpus, self._stock.docs[places])
        strongest = mixtures.argmax(axis=1)
        strongest[mixtures[np.arange(len(places)), strongest] < ON_TOPIC] = -1
        for topic, group in self._groups(places, strongest):
            terms = model.top[0][topic]  # the id is a hash, since the term may come from docs behind the gate
            name = xxhash.xxh32_hexdigest(self._scene.corpus.lexicon.terms[max(terms[0], 0)].encode())
            yield self._member(plan, name, self._label(terms), group, "On the topic “{title}”")

    def _storylines(self, plan: RowPlan, places: Array) -> Iterator[Draft]:
        articles = self._scene.corpus.catalog.article.array[self._stock.docs[places]]
        for code, group in self._groups(places, self._navigation.storylines_of(articles)):
            yield self._member(plan, f"{code:x}", self._label(None), group, "In the running storyline “{title}”")

    def _groups(self, places: Array, labels: Array) -> Iterator[tuple[int, Array]]:
        """Those with most left to serve, and as many of the largest, which may have been seen. -1 is no label."""
        order = labels.argsort(kind="stable")[np.count_nonzero(labels < 0) :]
        places, labels = places[order], labels[order]
        first = starts(labels)
        edges = np.append(np.flatnonzero(first), len(places))
        sizes, left = np.diff(edges), np.bincount(first.cumsum() - 1, self._stock.open[places])
        for i in sorted({i for size in (left, sizes) for i in (-size).argsort(kind="stable")[:LARGEST].tolist()}):
            if sizes.item(i) >= FEWEST_IN_FAMILY:
                yield labels.item(edges.item(i)), places[edges.item(i) : edges.item(i + 1)]

    def _member(
        self,
        plan: RowPlan,
        name: str,
        title: Callable[[Array], str],
        places: Array,
        reason: str,
        fewest: int = FEWEST_IN_FAMILY,
    ) -> Draft:
        return Draft(f"{plan.id}:{name[:1000]}", plan, title, places, self._stock.appeal, reason, fewest)

    def _label(self, terms: Array | None) -> Callable[[Array], str]:
        """In the words of the docs on show. With no `terms`, by the key terms that most of them share."""

        def label(docs: Array) -> str:
            wanted = terms
            if wanted is None:
                keys = np.concatenate([self._scene.stories.sketches.of(doc)[:16] for doc in docs.tolist()])
                wanted, firsts, uses = np.unique(keys, return_index=True, return_counts=True)
                wanted = wanted[np.lexsort((firsts, -uses))[:CONSULTED]]
            words, _, headline = self._labeller.name(wanted, docs)
            return words[:1].upper() + words[1:] or headline

        return label


def _always(title: str) -> Callable[[Array], str]:
    return lambda _: title
