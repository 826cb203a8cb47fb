"""Sources and words that a reader has asked not to see."""

from functools import lru_cache

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus
from novinka.novelty import Reader
from novinka.text import terms_of


def muted(corpus: Corpus, docs: Array, reader: Reader) -> Array:
    """Which docs are from a muted source, or have a muted word or phrase in any of its inflections."""
    catalog, found = corpus.catalog, np.zeros(len(docs), np.bool_)
    if reader.muted_sources:
        sources = catalog.source.array[docs]
        for source in set(sources.tolist()):
            if catalog.sources[source].casefold() in reader.muted_sources:
                found |= sources == source
    if reader.muted_words:
        languages = corpus.texts.language.array[docs]
        for language in set(languages.tolist()):
            among = languages == language
            found[among] |= _have_any(corpus, docs[among], reader.muted_words, corpus.lexicon.languages[language])
    return found


def _have_any(corpus: Corpus, docs: Array, phrases: frozenset[str], language: str) -> Array:
    texts = corpus.texts
    starts, stops = (texts.sentence_words.array[texts.doc_sentences.array[edge]] for edge in (docs, docs + 1))
    words = [texts.words.array[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]
    terms, ends = corpus.lexicon.term_of.array.take(np.concatenate(words)), (stops - starts).cumsum()
    found = np.zeros(len(docs), np.bool_)
    for phrase in filter(None, (_terms(phrase, language) for phrase in phrases)):
        first, *rest = corpus.lexicon.terms.find_all(phrase).tolist()
        places = np.flatnonzero(terms == first)
        places = places[places + len(rest) < ends[ends.searchsorted(places, "right")]]
        for offset, term in enumerate(rest, 1):
            places = places[terms[places + offset] == term]
        found[ends.searchsorted(places, "right")] = True
    return found


@lru_cache(maxsize=4096)
def _terms(phrase: str, language: str) -> tuple[str, ...]:
    return tuple(terms_of(phrase, language)[0])
