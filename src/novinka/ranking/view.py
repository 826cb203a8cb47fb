"""The store as one reader sees it in one request."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus
from novinka.novelty import Judgement, Knowledge, Reader, judge
from novinka.ranking.mutes import muted
from novinka.topics import TopicModel


@dataclass(frozen=True, slots=True)
class View:
    corpus: Corpus
    story_of: Array  # per doc
    visible: Array  # per doc: the gate's mask
    reader: Reader
    topics: TopicModel | None = None  # for the published methods
    appeal: Callable[[int, Array], Array | float] | None = None  # the audience's bonus for docs, as read after a doc

    def after_reading(self, doc: int) -> "View":
        reader = self.reader
        knowledge = reader.knowledge.after_reading(self.corpus, np.array([doc]))
        reader = Reader(knowledge, reader.dismissed, reader.muted_sources, reader.muted_words)
        return View(self.corpus, self.story_of, self.visible, reader, self.topics, self.appeal)

    def judge(self, docs: Array, knowledge: Knowledge | None = None, *, brief: bool = True) -> list[Judgement]:
        """What each doc adds to this knowledge, by default the reader's."""
        return judge(self.corpus, self.story_of, docs, knowledge or self.reader.knowledge, brief=brief)

    def welcome(self, docs: Array) -> Array:
        """Which docs the reader has neither read as they now stand, nor dismissed, nor muted."""
        corpus, reader = self.corpus, self.reader
        unwelcome = reader.knowledge.has(docs)
        if len(reader.knowledge.quoted):
            quoted, edges = reader.knowledge.quoted, corpus.texts.doc_sentences.array
            unwelcome &= quoted.searchsorted(edges[docs]) == quoted.searchsorted(edges[docs + 1])
        if len(docs) and reader.dismissed:
            unwelcome |= [article in reader.dismissed for article in corpus.catalog.article.array[docs].tolist()]
        if len(docs) and (reader.muted_sources or reader.muted_words):
            unwelcome |= muted(corpus, docs, reader)
        return ~unwelcome
