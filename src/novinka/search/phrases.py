"""Finding words in order. The postings say which docs may have them, and those docs' own words are then read."""

from collections.abc import Sequence

import numpy as np

from novinka.arrays import Array, kernel
from novinka.corpus import TITLE
from novinka.search.collection import Collection
from novinka.search.words import LAST_BIT, Word
from novinka.text import SYMBOL


def occurrences(
    collection: Collection, words: Sequence[Word], in_title: bool = False, among: Array | None = None
) -> Array:
    """How often each doc, or each of those in a mask, has these words one after another, stop words too."""
    if len(words) == 1 and words[0].is_indexed and not in_title:
        return collection.counts(words[0])
    found = np.zeros(collection.size, np.float32)
    if not words or not all(word.terms for word in words):
        return found
    corpus = collection.corpus
    possible = (corpus.catalog.live.array if among is None else among).copy()
    for word in words:
        if word.is_indexed:
            possible &= collection.counts(word) > 0
    texts, term_of, languages = corpus.texts, corpus.lexicon.term_of.array, corpus.lexicon.words.tags.array
    places = np.zeros(len(term_of), np.uint64)
    for place, word in enumerate(words):
        for term, bits in word.terms.items():
            written = np.flatnonzero(term_of == term)
            written = written[bits >> np.minimum(languages[written], LAST_BIT).astype(np.int64) & 1 > 0]
            places[written] |= np.uint64(1 << place)
    _count(
        np.flatnonzero(possible), places, np.uint64(1 << len(words) - 1), in_title, texts.doc_sentences.array,
        texts.sentence_words.array, texts.flags.array, texts.words.array, corpus.lexicon.flags.array, found,
    )  # fmt: skip
    return found


@kernel
def _count(
    docs: Array, places: Array, last: np.uint64, in_title: bool, doc_sentences: Array,
    sentence_words: Array, flags: Array, words: Array, word_flags: Array, found: Array,
) -> None:  # fmt: skip
    """Shift-and: `places` has a bit for each place in the phrase at which a word may stand."""
    one = np.uint64(1)
    for doc in docs:
        first, stop = doc_sentences[doc], doc_sentences[doc + 1]
        body = first + (first < stop and flags[first] & TITLE > 0)
        count = 0
        for start, end in ((first, body), (body, body if in_title else stop)):
            matched = np.uint64(0)
            for i in range(np.uint64(sentence_words[start]), np.uint64(sentence_words[end])):
                word = np.uint32(words[i])
                if not word_flags[word] & SYMBOL:  # "cost 5 million" is found in "cost $5 million"
                    matched = (matched << one | one) & places[word]
                    count += matched & last != 0
        found[doc] = count
