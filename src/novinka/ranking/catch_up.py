"""The catch-up: what a reader has missed on a subject, in the articles' own sentences."""

from itertools import islice

import numpy as np

from novinka.corpus import Texts
from novinka.model import Quote
from novinka.ranking.cover import choose
from novinka.ranking.related import related
from novinka.ranking.view import View

ARTICLES, SENTENCES_EACH = 80, 4
RELEVANT = 0.4
PRICE = 1.0
CORRECTION = 100.0  # what has changed in an article that was read comes before all else
FRESH = 0.4  # with a smaller share of unknown terms, a sentence only rewords the others


def catch_up(view: View, doc: int, words: int) -> list[Quote]:
    """Whole sentences within the budget of words, oldest first. Unless it was read, the doc itself is drawn on too."""
    corpus, catalog, texts = view.corpus, view.corpus.catalog, view.corpus.texts
    docs, relevance, known = related(view, doc, ARTICLES)
    offers = [
        (sentence, found.doc, found.revises, found.is_change(sentence))
        for found in view.judge(docs[relevance >= RELEVANT])
        for sentence in islice(found.quotable(), SENTENCES_EACH)
    ]
    if not offers:
        return []
    sentences, _, corrections, _ = map(np.array, zip(*offers, strict=True))
    bonus = CORRECTION * corrections
    order, fresh = choose(corpus, sentences, sentences + 1, bonus, known, view.reader.knowledge, PRICE, words // 3 + 10)

    quoted: dict[int, tuple[int, int]] = {}  # by fingerprint
    for i, share in zip(order.tolist(), fresh.tolist(), strict=True):
        sentence, source, corrects, changes = offers[i]
        length, fingerprint = _length(texts, sentence), int(texts.fingerprints.array[sentence])
        if length <= words and (share >= FRESH or corrects or changes) and fingerprint not in quoted:
            quoted[fingerprint] = sentence, source
            words -= length
    return [
        Quote(texts.sentence(sentence), catalog.id_of(source), catalog.source_of(source), catalog.published_at(source))
        for sentence, source in sorted(quoted.values(), key=lambda pair: (catalog.published.array[pair[1]], pair))
    ]


def _length(texts: Texts, sentence: int) -> int:
    """In words as people count them: by spaces, unless the script has none."""
    spaced = len(texts.sentence(sentence).split())
    scanned = int(texts.sentence_words.array[sentence + 1] - texts.sentence_words.array[sentence])
    return spaced if 2 * spaced > scanned else scanned
