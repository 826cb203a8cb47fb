"""Judging docs against what someone knows."""

import re

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus
from novinka.novelty.compare import compare
from novinka.novelty.furniture import dateline_length
from novinka.novelty.judgement import OPENING, Judgement
from novinka.novelty.knowledge import Knowledge
from novinka.novelty.nearby import backgrounds

# Evidence that the reader knows a doc's story, whatever the clustering says.
SAME_STORY_TERMS = 0.55  # share of its key terms in one known doc
SAME_STORY_WORDS = 0.3  # share of its words in known sentences

# An outlet's item is the next edition of its earlier one if it comes this much later, and shares this much.
EDITION_GAP = 12 * 3600
EDITION_TERMS = 0.6

_WORD = re.compile(r"\w+(?:[.'’]\w+)*")
_NO_DATELINES = np.zeros(0, np.int64)


def judge(corpus: Corpus, story_of: Array, docs: Array, knowledge: Knowledge) -> list[Judgement]:
    """Each doc on its own against the knowledge. `story_of` gives every doc's story."""
    catalog, docs = corpus.catalog, np.asarray(docs, np.int64)
    known = backgrounds(corpus, docs, knowledge)
    column, found = docs[:, None], known.docs >= 0
    related = found & (story_of[known.docs] == story_of[column])
    if knowledge.not_same_story:
        related &= ~np.isin(catalog.article.array[known.docs], list(knowledge.not_same_story))
    same_story = (related | (known.shares >= SAME_STORY_TERMS)).any(axis=1).tolist()
    editions = _are_editions(corpus, column, known.docs, known.shares)
    bounds, has_editions = known.bounds.tolist(), editions.any(axis=1).tolist()

    judgements = []
    for i, doc in enumerate(docs.tolist()):
        article = int(catalog.article.array[doc])
        sentences, reissue = known.sentences[bounds[i] : bounds[i + 1]], False
        read = knowledge.last_read(corpus, doc)
        apart = article in knowledge.not_same_story and read < 0
        if read >= 0:
            sentences, reissue = _known_since(corpus, read, doc, knowledge), True
        elif apart:
            sentences = sentences[:0]
        elif has_editions[i]:
            sentences, reissue = _with_last_edition(corpus, sentences, known.docs[i, editions[i]]), True
        may_fold = article not in knowledge.not_repeats or read == doc
        datelines = _datelines(corpus, doc) if len(sentences) else _NO_DATELINES
        comparison = compare(corpus, doc, sentences, datelines, reissue or not may_fold)
        familiar = reissue or (not apart and same_story[i]) or comparison.familiar >= SAME_STORY_WORDS
        judgements.append(
            Judgement(
                corpus.texts,
                doc,
                comparison,
                same_story=familiar and (read == doc or len(comparison.status) > 0),
                revises=0 <= read < doc,
                may_fold=may_fold,
            )
        )
    return judgements


def _known_since(corpus: Corpus, read: int, doc: int, knowledge: Knowledge) -> Array:
    """A correction is measured against the revision last read alone, and whatever was quoted from it since."""
    quoted = knowledge.quoted_from(corpus, doc)
    return np.concatenate((np.array(corpus.texts.sentences(read), np.int64), quoted))


def _are_editions(corpus: Corpus, docs: Array, known: Array, shares: Array) -> Array:
    source, published = corpus.catalog.source.array, corpus.catalog.published.array
    earlier = published[known] <= published[docs] - EDITION_GAP
    editions: Array = (shares >= EDITION_TERMS) & earlier & (source[known] == source[docs]) & (source[docs] > 0)
    return editions


def _with_last_edition(corpus: Corpus, sentences: Array, editions: Array) -> Array:
    """Today's rate is news if it differs from yesterday's, even though last week's was the same."""
    last = editions[corpus.catalog.published.array[editions].argmax()]
    for edition in editions[editions != last].tolist():
        superseded = corpus.texts.sentences(edition)
        sentences = sentences[(sentences < superseded.start) | (sentences >= superseded.stop)]
    return sentences


def _datelines(corpus: Corpus, doc: int) -> Array:
    """How many words of each opening sentence are a dateline."""
    opening = map(corpus.texts.sentence, corpus.texts.sentences(doc)[:OPENING])
    return np.array([len(_WORD.findall(text, 0, dateline_length(text))) for text in opening], np.int64)
