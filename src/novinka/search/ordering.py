"""From a model's scores to the docs of one page."""

from collections.abc import Callable

import numpy as np

from novinka.arrays import Array
from novinka.search.query import Query
from novinka.search.scores import Parts, Ranking, Scores

Best = Callable[[Array, int], tuple[Array, Array]]  # of the allowed docs, this many, with their scores

FULL_MATCH = "(has every word)"


def boosted(scores: Scores, boosts: Array) -> Scores:
    """An editor's boost raises a score, even one below 0."""
    values = np.where(scores.values < 0, scores.values / boosts, scores.values * boosts)

    def parts(docs: Array) -> Parts:
        yield from scores.parts(docs)
        yield "(boost)", values[docs] - scores.values[docs]

    return Scores(values, scores.found, parts, scores.reason, scores.leading)


def newest_first(scores: Scores, query: Query) -> Best:
    """Only the docs that meet the query outright: some models find nearly every doc, if faintly."""
    found, published = scores.found & query.matching(query.tree), query.collection.corpus.catalog.published.array
    leading = np.zeros(len(found), bool) if scores.leading is None else scores.leading

    def best(allowed: Array, count: int) -> tuple[Array, Array]:
        docs = np.flatnonzero(found & allowed)
        docs = docs[np.lexsort((published[docs], leading[docs]))[::-1][:count]]
        return docs, scores.values[docs].astype(np.float32) + scores.lead() * leading[docs]

    return best


def sifted(
    best: Best, allowed: Array, count: int, welcome: Callable[[Array], Array] | None, story_of: Array | None
) -> tuple[Array, Array]:
    """The best docs that are welcome; with `story_of`, only the first of each story."""
    kept: list[int] = []
    stories: set[int] = set()
    done, asked = 0, 2 * count
    while True:
        docs, scores = best(allowed, asked)
        while done < len(docs) and len(kept) < count:  # judging is costly, so in batches
            places = np.arange(done, min(done + max(count - len(kept), 16), len(docs)))
            done += len(places)
            for place in (places[welcome(docs[places])] if welcome else places).tolist():
                story = place if story_of is None else story_of.item(docs[place])
                if story not in stories:
                    stories.add(story)
                    kept.append(place)
        if len(kept) >= count or len(docs) < asked:
            return docs[kept[:count]], scores[kept[:count]]
        asked *= 8


def explanations(ranking: Ranking, docs: Array) -> list[dict[str, float]]:
    """For each doc, the parts of its score that are not 0, the largest first."""
    scores = ranking.whole()
    totals: dict[str, Array] = {}
    for name, part in scores.parts(docs):
        totals[name] = totals.get(name, 0.0) + part
    if scores.leading is not None:
        totals[FULL_MATCH] = scores.lead() * scores.leading[docs]
    by_doc = ({name: float(part[i]) for name, part in totals.items() if part[i]} for i in range(len(docs)))
    return [dict(sorted(parts.items(), key=lambda item: -abs(item[1]))) for parts in by_doc]
