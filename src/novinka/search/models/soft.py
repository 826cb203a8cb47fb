"""The models in which a query holds to a degree: p-norm, the inference network and fuzzy sets."""

import math
from collections.abc import Callable, Iterable
from functools import partial, reduce

import numpy as np

from novinka.arrays import Array, kernel
from novinka.errors import FieldError
from novinka.search.collection import Collection
from novinka.search.logic import MAX_OPERANDS, operands_of, truth_table, written
from novinka.search.query import NOTHING, Leaf, Query, leaves, sought
from novinka.search.scores import RELATED, Parts, Request, Scores, parts_of
from novinka.search.syntax import And, Label, Node, Not, Or, Period, Phrase

DEFAULT_BELIEF = 0.4
STRONGEST = 20  # of a doc's terms: with all of them, a long doc would belong to every fuzzy set


def pnorm(query: Query, request: Request) -> Scores:
    def mean(values: Iterable[Array], count: int) -> Array:
        """The power mean, kept as a multiple of the largest value, so that a large p does not underflow."""
        if request.p <= 8:
            return np.asarray((sum(value**request.p for value in values) / count) ** (1 / request.p))
        largest, total = np.full(query.collection.size, 1e-300), np.zeros(query.collection.size)
        for value in values:
            before, largest = largest, np.maximum(largest, value)
            total = total * (before / largest) ** request.p + (value / largest) ** request.p
        result: Array = largest * (total / count) ** (1 / request.p)
        return result

    def combine(node: And | Or, values: Iterable[Array]) -> Array:
        count = len(node.operands)
        return mean(values, count) if isinstance(node, Or) else 1 - mean((1 - value for value in values), count)

    return _graded(query, lambda phrase: _weight(query, phrase), combine)


def inference(query: Query, _: Request) -> Scores:
    def combine(node: And | Or, beliefs: Iterable[Array]) -> Array:
        if isinstance(node, And):
            return reduce(np.multiply, beliefs)
        if node.loose:
            return np.asarray(sum(beliefs) / len(node.operands))
        return np.asarray(1 - reduce(np.multiply, (1 - belief for belief in beliefs)))

    return _graded(query, lambda phrase: DEFAULT_BELIEF + (1 - DEFAULT_BELIEF) * _weight(query, phrase), combine)


def fuzzy(query: Query, _: Request) -> Scores:
    """Free text is the conjunction of its rarest words."""
    tree, strict = _split(query, MAX_OPERANDS)
    operands = operands_of(tree)
    if len(operands) > MAX_OPERANDS:
        cause = f"has {len(operands)} distinct terms, and the fuzzy model's limit is {MAX_OPERANDS}; use pnorm"
        raise FieldError("query", cause)
    collection = query.collection
    words = {leaf: query.words_of(leaf) for leaf in operands if isinstance(leaf, Phrase) and not leaf.in_title}
    terms = {
        leaf: collection.term_of(said[0])
        for leaf, said in words.items()
        if len(said) == 1 and said[0].is_content and query.is_known(said[0])
    }
    having = {leaf: query.matching(leaf) for leaf in operands}
    strongest, frequency = collection.kept(_strongest), collection.corpus.vectors.frequency.array
    # Each doc's query terms that are not among its strongest anyway.
    besides = {term: having[leaf] & ~(strongest == term).any(axis=0) for leaf, term in terms.items()}

    memberships = np.empty((len(operands), collection.size))
    for membership, leaf in zip(memberships, operands, strict=True):
        membership[:] = having[leaf]
        if leaf in terms:
            docs = np.flatnonzero(having[leaf] & query.visible)
            both = collection.blend(docs, np.ones(len(docs)), presence=True)
            apart = np.append(1 - both / np.maximum(len(docs) + frequency - both, 1), 1)  # the last is for no term
            outside = apart.take(strongest).prod(axis=0)
            for term, has in besides.items():
                outside[has] *= apart[term]
            membership[:] = np.where(having[leaf], 1, 1 - outside)
    values = np.empty(collection.size)
    _unite(memberships, np.flatnonzero(truth_table(tree, operands, all_words=True)), values)
    named = dict(zip(map(written, operands), memberships, strict=True))
    return Scores(values, strict & (values > 0), partial(parts_of, named), RELATED)


def _graded(
    query: Query, of_phrase: Callable[[Phrase], Array], combine: Callable[[And | Or, Iterable[Array]], Array]
) -> Scores:
    """Work up the tree. A doc is found if it has something that was asked for, or meets the query outright."""
    tree, strict = _split(query)

    def value(node: Node) -> Array:
        if isinstance(node, Not):
            return 1 - value(node.operand)
        if isinstance(node, And | Or) and node.operands:
            return combine(node, map(value, node.operands))
        return of_phrase(node) if isinstance(node, Phrase) else query.matching(node).astype(np.float64)

    def parts(docs: Array) -> Parts:
        return ((written(leaf), value(leaf)[docs]) for leaf in operands_of(tree))

    asked = tuple(sought(tree))
    found = query.matching(tree if isinstance(tree, Or) and tree.loose else Or((tree, *asked)))
    return Scores(value(tree), strict & found, parts)


def _split(query: Query, most: int | None = None) -> tuple[Node, Array]:
    """The part of the query that is graded, and which docs meet the rest: filters and -words hold strictly."""
    parts = query.tree.operands if isinstance(query.tree, And) else (query.tree,)
    strict = [part for part in parts if _is_strict(part)]
    graded = [part for part in parts if not _is_strict(part)]
    room = most and max(most - len(operands_of(And(tuple(filter(lambda part: not _is_loose(part), graded))))), 1)
    graded = [_known_words(query, part, room) if isinstance(part, Or) and part.loose else part for part in graded]
    if NOTHING in graded:
        graded = [NOTHING]
    return graded[0] if len(graded) == 1 else And(tuple(graded)), query.matching(And(tuple(strict)))


def _is_loose(node: Node) -> bool:
    return isinstance(node, Or) and node.loose


def _is_strict(node: Node) -> bool:
    if isinstance(node, Not) and node.strict:
        return True
    return node != NOTHING and all(isinstance(leaf, Label | Period) for leaf, _ in leaves(node))


def _known_words(query: Query, text: Or, most: int | None) -> Node:
    frequencies: dict[Leaf, int] = {
        phrase: sum(word.frequency for word in query.words_of(phrase) if query.is_known(word))
        for phrase in sought(text)
    }
    known = [phrase for phrase, frequency in frequencies.items() if frequency]
    rarest = set(sorted(known, key=frequencies.__getitem__)[:most])
    return Or(tuple(phrase for phrase in known if phrase in rarest), loose=True) if known else NOTHING


def _weight(query: Query, phrase: Phrase) -> Array:
    """tf * idf, scaled to lie between 0 and 1."""
    collection, counts, words = query.collection, query.counts(phrase), query.words_of(phrase)
    if len(words) == 1 and words[0].is_indexed and words[0].frequency:
        idf = collection.idf_of(words[0])
    else:
        docs = int(np.count_nonzero((counts > 0) & collection.corpus.catalog.live.array))
        idf = math.log10(max(collection.population / max(docs, 1), 1))
    rarity = min(idf / collection.kept(_highest_idf), 1)
    return np.minimum(counts / collection.peaks, 1).astype(np.float64) * rarity


def _highest_idf(collection: Collection) -> float:
    return float(collection.idf.max(initial=1e-9))


def _strongest(collection: Collection) -> Array:
    """A column of terms for each doc; -1 where it has too few."""
    strongest = np.full((STRONGEST, collection.size), -1, np.int32)
    _pick_strongest(*collection.matrix, collection.idf, strongest)
    return strongest


@kernel
def _pick_strongest(bounds: Array, terms: Array, counts: Array, idf: Array, strongest: Array) -> None:
    weights, chosen = np.empty(STRONGEST), np.empty(STRONGEST, np.int32)
    for doc in range(len(bounds) - 1):
        weights[:], chosen[:] = -1, -1
        for i in range(bounds[doc], bounds[doc + 1]):
            weight, place = counts[i] * idf[terms[i]], STRONGEST - 1
            if weight > weights[place]:
                while place and weights[place - 1] < weight:
                    weights[place], chosen[place] = weights[place - 1], chosen[place - 1]
                    place -= 1
                weights[place], chosen[place] = weight, terms[i]
        for place in range(STRONGEST):
            strongest[place, doc] = chosen[place]


@kernel
def _unite(memberships: Array, patterns: Array, values: Array) -> None:
    """The algebraic sum, over the patterns, of the product of each operand's membership or its complement."""
    count = len(memberships)
    for start in range(0, len(values), 256):  # so that the products stay in the CPU's cache
        total = values[start : start + 256]
        total[:] = 0
        # Row n is the product over the first n operands. A pattern keeps the rows that it shares with the last one.
        products, last = np.ones((count + 1, len(total))), -1
        for pattern in patterns:
            for n in range(count):
                if last < 0 or (pattern ^ last) >> count - 1 - n:
                    has = pattern >> count - 1 - n & 1
                    degrees, before, after = memberships[n, start:], products[n], products[n + 1]
                    for i in range(len(total)):
                        after[i] = before[i] * (degrees[i] if has else 1 - degrees[i])
            for i in range(len(total)):
                total[i] += products[count, i] * (1 - total[i])
            last = pattern
