"""Judging docs against what someone knows."""

import re

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus
from novinka.novelty.compare import compare
from novinka.novelty.furniture import dateline_length
from novinka.novelty.judgement import OPENING, Judgement
from novinka.novelty.knowledge import Knowledge
from novinka.novelty.nearby import Backgrounds, backgrounds

# Evidence that the reader knows a doc's story, whatever the clustering says.
SAME_STORY_TERMS = 0.65  # share of its key terms in one known doc
SAME_STORY_WORDS = 0.3  # share of its words in known sentences

# An outlet's item is the next edition of its earlier one if it comes this much later, and shares this much.
EDITION_GAP = 12 * 3600
EDITION_TERMS = 0.7

BRIEF = 8  # sentences
VERSION_TERMS = 0.9  # a doc with this share of its key terms in a known one may be a version of it

_WORD = re.compile(r"\w+(?:[.'’]\w+)*")
_NO_DATELINES = np.zeros(0, np.int64)


def judge(
    corpus: Corpus, story_of: Array, docs: Array, knowledge: Knowledge, *, brief: bool = False
) -> list[Judgement]:
    """Each doc on its own against the knowledge. `story_of` gives every doc's story.

    `brief` is for lists, which show a verdict and a few sentences: it reads only the opening of a doc that is far from
    being a version of a known one, so that doc's score and new sentences are its opening's.
    """
    docs = np.asarray(docs, np.int64)
    known = backgrounds(corpus, docs, knowledge)
    same_story = _same_story(corpus, story_of, docs, known, knowledge)
    editions = _are_editions(corpus, docs[:, None], known.docs, known.shares)
    bounds, closest = known.bounds.tolist(), known.shares[:, 0].tolist()
    with_editions = set(editions.nonzero()[0].tolist())

    def judged(i: int, doc: int, brief: bool) -> Judgement:
        article, read = int(corpus.catalog.article.array[doc]), knowledge.last_read(corpus, doc)
        background, reissue, familiar = known.sentences[bounds[i] : bounds[i + 1]], False, same_story[i]
        if read >= 0:
            background, reissue = _known_since(corpus, read, doc, knowledge), True
        elif article in knowledge.not_same_story:
            background, familiar = background[:0], False
        elif i in with_editions:
            background, reissue = _with_last_edition(corpus, background, known.docs[i, editions[i]]), True
        may_fold = article not in knowledge.not_repeats or read == doc

        sentences = corpus.texts.sentences(doc)
        brief = brief and closest[i] < VERSION_TERMS and read < 0 and len(sentences) > BRIEF
        datelines = _NO_DATELINES if brief or not len(background) else _datelines(corpus, doc)
        comparison = compare(
            corpus, sentences[:BRIEF] if brief else sentences, background, datelines, reissue or not may_fold
        )
        if brief and comparison.familiar >= SAME_STORY_WORDS:
            return judged(i, doc, brief=False)
        familiar = read >= 0 or (
            comparison.overlaps and (familiar or reissue or comparison.familiar >= SAME_STORY_WORDS)
        )
        return Judgement(corpus.texts, doc, comparison, same_story=familiar, revises=0 <= read < doc, may_fold=may_fold)

    return [judged(i, doc, brief) for i, doc in enumerate(docs.tolist())]


def _same_story(corpus: Corpus, story_of: Array, docs: Array, known: Backgrounds, knowledge: Knowledge) -> list[bool]:
    same = (known.shares >= SAME_STORY_TERMS) | ((known.docs >= 0) & (story_of[known.docs] == story_of[docs, None]))
    if knowledge.not_same_story:
        same &= ~np.isin(corpus.catalog.article.array[known.docs], list(knowledge.not_same_story))
    found: list[bool] = same.any(axis=1).tolist()
    return found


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
