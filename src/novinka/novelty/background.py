"""A doc's background: the known sentences that bear on it."""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, inline, kernel
from novinka.corpus import Corpus
from novinka.novelty.knowledge import Knowledge
from novinka.novelty.nearby import Nearby

# Shares are of the doc's key terms, in one known doc.
SMALL_HISTORY = 2_000  # words; this little is compared whole
LEAST_SHARE, CLOSE_SHARE = 0.25, 0.5
LOOSE_WORDS = 300  # known docs that are not close only fill the background up to this
CLOSE_DOCS, CLOSE_WORDS, MOST_DOCS = 3, 1_000, 32  # close ones are taken whole, until there are enough by both counts
SAME_STORY_SHARE = 0.65  # evidence that the reader knows the story, whatever the clustering says
VERSION_SHARE = 0.9  # the doc may be a version of the known one

# An outlet's item is the next edition of its earlier one if it comes this much later, and shares this much.
EDITION_GAP, EDITION_SHARE = 12 * 3600, 0.7

# A doc's ties to what is known, as bits.
SAME_STORY, VERSION, EDITION, READ, NOT_A_REPEAT = 1, 2, 4, 8, 16


class Backgrounds(NamedTuple):
    docs: Array  # row i has the known docs that bear on doc i, closest first, padded with -1
    sentences: Array  # doc i has sentences[bounds[i]:bounds[i + 1]], the closest known doc's first
    bounds: Array
    ties: Array
    read: dict[int, int]  # for each i whose article was READ, the revision


def backgrounds(corpus: Corpus, story_of: Array, docs: Array, knowledge: Knowledge) -> Backgrounds:
    texts, catalog = corpus.texts, corpus.catalog
    closest, shares = Nearby(corpus).closest(docs, knowledge.docs, MOST_DOCS)
    marks = np.zeros(closest.shape, np.uint8)  # the kernel puts each known doc's ties here
    sentences, bounds = _gather(
        docs, closest, shares, marks, len(knowledge.docs) <= MOST_DOCS, knowledge.quoted, texts.doc_sentences.array,
        texts.sentence_words.array, story_of, catalog.source.array, catalog.published.array,
    )  # fmt: skip
    if knowledge.not_same_story:
        marks[np.isin(catalog.article.array[closest], list(knowledge.not_same_story))] &= ~np.uint8(SAME_STORY)
    ties, read = np.bitwise_or.reduce(marks, axis=1), knowledge.revisions_read(corpus, docs)
    if not (read or knowledge.not_same_story or knowledge.not_repeats or max(ties.tolist()) >= EDITION):
        return Backgrounds(closest, sentences, bounds, ties, read)

    parts = [sentences[bounds[i] : bounds[i + 1]] for i in range(len(docs))]
    for i, (doc, article) in enumerate(zip(docs.tolist(), catalog.article.array[docs].tolist(), strict=True)):
        if i in read:
            parts[i], ties[i] = _known_since(corpus, read[i], doc, knowledge), READ
        elif article in knowledge.not_same_story:
            parts[i], ties[i] = sentences[:0], 0
        elif ties[i] & EDITION:
            parts[i] = _with_last_edition(corpus, parts[i], closest[i, marks[i] & EDITION > 0])
        if article in knowledge.not_repeats and read.get(i) != doc:
            ties[i] |= NOT_A_REPEAT
    return Backgrounds(closest, np.concatenate(parts), np.cumsum([0, *map(len, parts)]), ties, read)


def _known_since(corpus: Corpus, read: int, doc: int, knowledge: Knowledge) -> Array:
    """A correction is measured against the revision last read alone, and whatever was quoted from it since."""
    return np.concatenate((np.array(corpus.texts.sentences(read), np.int64), knowledge.quoted_from(corpus, doc)))


def _with_last_edition(corpus: Corpus, sentences: Array, editions: Array) -> Array:
    """Today's rate is news if it differs from yesterday's, even though last week's was the same."""
    last = editions[corpus.catalog.published.array[editions].argmax()]
    for edition in editions[editions != last].tolist():
        superseded = corpus.texts.sentences(edition)
        sentences = sentences[(sentences < superseded.start) | (sentences >= superseded.stop)]
    return sentences


@inline
def _count_below(ascending: Array, value: int) -> int:
    """Loading a kernel that has np.searchsorted would import SciPy."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low


@kernel
def _gather(
    docs: Array, closest: Array, shares: Array, marks: Array, all_known: bool, quoted: Array, doc_sentences: Array,
    sentence_words: Array, story_of: Array, source: Array, published: Array,
) -> tuple[Array, Array]:  # fmt: skip
    history = 0
    for known in closest[0]:
        history += sentence_words[doc_sentences[known + 1]] - sentence_words[doc_sentences[max(known, 0)]]
    whole = all_known and history <= SMALL_HISTORY

    sentences, bounds = [np.int64(0) for _ in range(0)], np.zeros(len(docs) + 1, np.int64)
    for d, doc in enumerate(docs):
        words = 0
        for i, known in enumerate(closest[d]):
            share = shares[d, i]
            loose = not whole and share < CLOSE_SHARE
            enough = words >= LOOSE_WORDS if loose else i >= CLOSE_DOCS and words >= CLOSE_WORDS
            if known < 0 or (not whole and (enough or share <= LEAST_SHARE)):
                for j in range(i, closest.shape[1]):
                    closest[d, j] = -1
                break
            same_outlet = source[known] == source[doc] and source[doc] > 0
            marks[d, i] = (
                SAME_STORY * (share >= SAME_STORY_SHARE or story_of[known] == story_of[doc])
                | VERSION * (share >= VERSION_SHARE)
                | EDITION
                * (share >= EDITION_SHARE and same_outlet and published[known] <= published[doc] - EDITION_GAP)
            )
            start, stop = doc_sentences[known], doc_sentences[known + 1]
            first, last = _count_below(quoted, start), _count_below(quoted, stop)
            for j in range(last - first or stop - start):
                if loose and words >= LOOSE_WORDS:
                    break
                sentence = quoted[first + j] if first < last else start + j
                sentences.append(sentence)
                words += sentence_words[sentence + 1] - sentence_words[sentence]
        bounds[d + 1] = len(sentences)
    return np.array(sentences), bounds
