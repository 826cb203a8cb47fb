"""Which article speaks for a story."""

from collections import Counter

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus
from novinka.stories.sketches import Sketches

CONSIDERED = 48  # docs, evenly spread
TERMS = 16  # of each sketch
USUAL_WORDS = 12  # a shorter title earns nothing for its brevity


def most_typical(corpus: Corpus, sketches: Sketches, docs: Array) -> int:
    """The doc whose title says most of what these docs have in common. The earliest wins a tie."""
    docs, fields = np.sort(docs), corpus.texts.bounds.array
    titled = docs[fields[3 * docs + 1] > fields[3 * docs]]
    if len(titled) <= 1:
        return int(titled[0] if len(titled) else docs[0])
    considered: list[int] = titled[:: -(-len(titled) // CONSIDERED)].tolist()
    mentions = Counter(term for doc in considered for term in sketches.of(doc)[:TERMS].tolist())

    def coverage(doc: int) -> float:
        terms = _title_terms(corpus, doc)
        by_others = sum(max(mentions[term] - 1, 0) for term in set(terms))
        return by_others / max(len(terms), USUAL_WORDS)

    return max(considered, key=coverage)


def _title_terms(corpus: Corpus, doc: int) -> list[int]:
    texts, sentences = corpus.texts, corpus.texts.sentences(doc)
    if not sentences:
        return []
    start, stop = texts.sentence_words.array[sentences[0] : sentences[0] + 2]
    terms: list[int] = corpus.lexicon.term_of.array[texts.words.array[start:stop]].tolist()
    return terms
