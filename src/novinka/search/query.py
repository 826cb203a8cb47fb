"""A query against one collection: the words to rank by, and the docs that its structure lets through."""

import re
from collections.abc import Iterator
from functools import cached_property, reduce
from operator import and_, or_

import numpy as np

from novinka.arrays import Array
from novinka.search.collection import Collection
from novinka.search.phrases import occurrences
from novinka.search.syntax import MAX_OPERATORS, MAX_PHRASE, And, Label, Node, Not, Or, Period, Phrase, Words
from novinka.search.words import Word
from novinka.text import without_accents

Leaf = Phrase | Label | Period
NOTHING = Or(())


class Query:
    """`packed` has the entries of the words to rank by. `condition` is what a result must meet besides, if anything."""

    condition: Node | None = None
    is_free = True  # whether the model decides which docs are found, as against the condition alone

    def __init__(self, tree: Node, collection: Collection, visible: Array) -> None:
        self.collection, self._given, self.visible = collection, tree, visible
        if type(tree) is Words and not tree.in_title:  # the usual case, kept short
            self.packed = collection.dictionary.packed(tree.text)
            if self.packed:
                return
        self.packed = bytearray().join(word.packed for word in self.words)
        parts = self.tree.operands if isinstance(self.tree, And) else (self.tree,)
        seeking = [part for part in parts if any(sought(part))]
        self.is_free = len(seeking) == 1 and _is_free_text(seeking[0])
        self.condition = And(tuple(part for part in parts if not (self.is_free and part is seeking[0])))

    @cached_property
    def tree(self) -> Node:
        """With each stretch of free text as a loose OR of its words."""
        return self._spelled_out(self._given, alone=True) or NOTHING

    @cached_property
    def words(self) -> list[Word]:
        """Those to rank by."""
        return [word for phrase in self.phrases for word in self._ranked(phrase)]

    @cached_property
    def _counts(self) -> dict[Phrase, Array]:
        return {}

    @cached_property
    def _hidden(self) -> int:
        return int(np.count_nonzero(self.collection.corpus.catalog.live.array) - np.count_nonzero(self.visible))

    @cached_property
    def _labels(self) -> dict[str, dict[int, str]]:
        return {}

    @property
    def phrases(self) -> list[Phrase]:
        """The words and phrases that are asked for, as against ruled out."""
        return list(sought(self.tree))

    @property
    def free_text(self) -> list[Word]:
        """The words that stand outside any operator, stop words too."""
        first = self._given.operands[0] if isinstance(self._given, And) else self._given
        return self._free_words(first.text) if isinstance(first, Words) else []

    def is_known(self, word: Word) -> bool:
        """Whether a visible doc has it. Any other word must sway no answer, or a search would tell what is hidden."""
        if not 0 < word.frequency <= self._hidden:
            return word.frequency > 0
        return bool(self.collection.counts(word).any(where=self.visible))

    def words_of(self, phrase: Phrase) -> list[Word]:
        words = self.collection.dictionary.words(phrase.text)
        return words[:MAX_PHRASE] if len(words) != 1 else [self._as_meant(words[0])]

    def counts(self, phrase: Phrase) -> Array:
        if phrase in self._counts:
            return self._counts[phrase]
        words = self.words_of(phrase)
        counts = occurrences(self.collection, words, phrase.in_title)
        if (len(words) > 1 or not words[0].is_indexed) and len(self._counts) < MAX_OPERATORS:  # texts were read
            self._counts[phrase] = counts
        return counts

    def matching(self, node: Node, all_words: bool = False) -> Array:
        """Which docs meet a part of the tree. With `all_words`, free text needs every word and not just one."""
        catalog = self.collection.corpus.catalog
        match node:
            case Phrase():
                return self.counts(node) > 0
            case Label(field, text):
                return self._labelled(field, text)
            case Period(field, _, seconds):
                return (catalog.published.array >= seconds) ^ np.bool_(field == "before")
            case Not(operand):
                return ~self.matching(operand, all_words)
        assert isinstance(node, And | Or)
        every = isinstance(node, And) or (node.loose and all_words)
        masks = (self.matching(operand, all_words) for operand in dict.fromkeys(node.operands))
        return reduce(and_ if every else or_, masks, np.full(self.collection.size, every))

    def _free_words(self, text: str) -> list[Word]:
        return list(map(self._as_meant, self.collection.dictionary.words(text)))

    def _as_meant(self, word: Word) -> Word:
        """German's stop word "war" is a content word beside "ceasefire", or when it is all that is asked for."""
        if word.as_content is None or self._language is None or self._language in word.stopping:
            return word
        return word.as_content

    @cached_property
    def _language(self) -> int | None:
        """That of most docs with the query's content words. -1 for any but a lone stop word's; None if unknown."""
        phrases = (leaf for leaf, _ in leaves(self._given) if isinstance(leaf, Phrase))
        words = [word for phrase in phrases for word in self.collection.dictionary.words(phrase.text)]
        if len(words) == 1 and (alone := words[0].as_content):
            return -1 if self.collection.counts(alone).any(where=self.visible) else None
        content = dict.fromkeys(word for word in words if word.is_content)
        having = self.collection.counts(*content).astype(bool) & self.visible
        languages = self.collection.corpus.texts.language.array[having]
        return int(np.bincount(languages).argmax()) if len(languages) else None

    def _labelled(self, field: str, text: str) -> Array:
        catalog, source = self.collection.corpus.catalog, field == "source"
        names, column = (catalog.sources, catalog.source) if source else (catalog.categories, catalog.category)
        if field not in self._labels:  # those that only hidden docs have must not sway the answer
            used = np.flatnonzero(np.bincount(column.array[self.visible])).tolist()
            self._labels[field] = {number: without_accents(names[number].lower()) for number in used}
        named = np.zeros(len(names), bool)
        named[_named(self._labels[field], without_accents(text.lower()).strip())] = True
        return named.take(column.array)

    def _ranked(self, phrase: Phrase) -> list[Word]:
        words = self.words_of(phrase)
        if len(words) > 1 and not any(word.is_content for word in words):  # "The Who" is not about the WHO
            return []
        return [word for word in words if word.packed and self.is_known(word)]

    def _spelled_out(self, node: Node, alone: bool) -> Node | None:
        """None for what says nothing. Free text drops its stop words, unless they are all that is asked for."""
        match node:
            case Words(text, in_title):
                words = self._free_words(text)
                if any(word.is_content for word in words):
                    return Or(tuple(Phrase(word.text, in_title) for word in words if word.is_ranked), loose=True)
                if words and alone:
                    return Phrase(" ".join(word.text for word in words[:MAX_PHRASE]), in_title)
                return None
            case Phrase():
                return node if self.words_of(node) else None
            case Not(operand, strict):
                inner = self._spelled_out(operand, alone=True)
                return inner and Not(inner, strict)
            case And(operands) | Or(operands):
                # Stop words beside a phrase or a bracket, as in `what is "dark matter"`, are only padding.
                padded = isinstance(node, And) and any(any(sought(operand)) for operand in operands[1:])
                spelled = (self._spelled_out(operand, not padded or i > 0) for i, operand in enumerate(operands))
                kept = tuple(filter(None, spelled))
                return type(node)(kept) if len(kept) > 1 else next(iter(kept), None)
        return node


def leaves(node: Node, negated: bool = False) -> Iterator[tuple[Leaf, bool]]:
    """Each with whether it stands under an odd number of NOTs."""
    match node:
        case Not(operand):
            yield from leaves(operand, not negated)
        case And(operands) | Or(operands):
            for operand in operands:
                yield from leaves(operand, negated)
        case Words(text, in_title):
            yield Phrase(text, in_title), negated
        case _:
            yield node, negated


def sought(node: Node) -> Iterator[Phrase]:
    return (leaf for leaf, negated in leaves(node) if isinstance(leaf, Phrase) and not negated)


def _is_free_text(node: Node) -> bool:
    return isinstance(node, Or) and node.loose and not next(sought(node)).in_title


def _named(names: dict[int, str], wanted: str) -> list[int]:
    """Which names are this one; or, if none is, which have it as whole words, as "news.example.org" has "example"."""
    holding = {number: name for number, name in names.items() if wanted in name}
    if not wanted or wanted in holding.values():
        return [number for number, name in holding.items() if name == wanted]
    within = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
    return [number for number, name in holding.items() if within.search(name)]
