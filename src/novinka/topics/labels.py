"""Topics in words. Every word and headline comes from the docs given, so what the gate hides names nothing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from novinka.arrays import Array, among
from novinka.corpus import Corpus
from novinka.model.topics import Headline, Topic
from novinka.topics.current import TopicModel

LABEL_WORDS, WORDS = 3, 10
CONSULTED = 24  # docs, for the words' spelling and for the headline


@dataclass(frozen=True, slots=True)
class Labeller:
    corpus: Corpus
    most_typical: Callable[[Corpus, Array], int]

    def name(self, terms: Array, docs: Array) -> tuple[str, list[str], str]:
        """A label, the words and a typical headline. Both terms and docs come best first."""
        words = self._as_written(terms, docs[:CONSULTED])
        headline = self._title(self.most_typical(self.corpus, docs[:CONSULTED]))
        return ", ".join(words[:LABEL_WORDS]) or headline, words, headline  # a few docs may have none of the terms

    def topic(self, number: int, terms: Array, docs: Array, listed: int) -> Topic:
        catalog, texts = self.corpus.catalog, self.corpus.texts
        articles = [
            Headline(catalog.id_of(doc), self._title(doc), texts.url(doc), catalog.source_of(doc))
            for doc in docs[:listed].tolist()
        ]
        return Topic(number, *self.name(terms, docs), len(docs), articles)

    def topics(self, model: TopicModel, docs: Array, limit: int, listed: int) -> list[Topic]:
        """The topics that are the strongest in most of these docs."""
        mixtures = model.mixtures(self.corpus, docs)
        strength = mixtures.max(axis=1)
        groups = by_topic(docs, np.where(strength > 0, mixtures.argmax(axis=1), -1), strength)
        largest = sorted(groups, key=lambda number: -len(groups[number]))[:limit]
        return [self.topic(number, model.top[0][number], groups[number], listed) for number in largest]

    def _as_written(self, terms: Array, docs: Array) -> list[str]:
        """The commonest spelling of each term that these docs have."""
        texts, lexicon = self.corpus.texts, self.corpus.lexicon
        starts, stops = (texts.sentence_words.array[texts.doc_sentences.array[edge]] for edge in (docs, docs + 1))
        words = np.concatenate([texts.words.array[start:stop] for start, stop in zip(starts, stops, strict=True)])
        words = words[among(lexicon.term_of.array.take(words), terms[terms >= 0], len(lexicon.terms))]
        if not len(words):
            return []
        words, firsts, uses = np.unique(words, return_index=True, return_counts=True)
        words = words[np.lexsort((-firsts, -uses))]  # on a tie the later, since headlines are often in capitals
        matches = terms[:, None] == lexicon.term_of.array[words]
        return [lexicon.words[word] for word in words[matches.argmax(axis=1)][matches.any(axis=1)][:WORDS].tolist()]

    def _title(self, doc: int) -> str:
        texts = self.corpus.texts
        return texts.title(doc) or next(map(texts.sentence, texts.sentences(doc)), "")


def by_topic(docs: Array, topic_of: Array, strength: Array) -> dict[int, Array]:
    """Each topic's docs, the purest first."""
    order = np.lexsort((-docs, -strength))
    return {topic: docs[order[topic_of[order] == topic]] for topic in np.unique(topic_of[topic_of >= 0]).tolist()}
