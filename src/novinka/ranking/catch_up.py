"""The catch-up: what a reader has missed on a subject, in the articles' own sentences."""

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus, Texts
from novinka.model import Quote
from novinka.novelty import Finding, Knowledge
from novinka.novelty.quoting import leans_back
from novinka.ranking.cover import choose
from novinka.ranking.related import FULL, Related, related
from novinka.ranking.view import View

ARTICLES, SENTENCES_EACH = 40, 4
PRICE = 1.5  # of a word, against the sentences' average worth per word
FRESH, FRESH_IF_TRUSTED = 0.2, 0.45  # with a smaller share of unknown terms, a sentence only rewords the others

# Bonuses, in units of an average sentence's worth.
PER_FACT = 0.5
PER_RELEVANCE = 0.5
OPENS_PARAGRAPH, IS_PARAGRAPH = 0.2, 0.5  # such sentences lean least on those around them
CORRECTION = 100.0  # what has changed in an article that was read comes before all else
# Among full articles, most sentences are colour and comment. As far as relevance is trusted:
LEADS, NAMES_SUBJECT, LEANS_BACK = 2.0, 3.0, -1.5


def catch_up(view: View, doc: int, words: int) -> list[Quote]:
    """Whole sentences within the budget of words, oldest first. Unless it was read, the doc itself is drawn on too."""
    corpus, catalog, texts = view.corpus, view.corpus.catalog, view.corpus.texts
    near = related(view, doc, ARTICLES)
    findings = [
        finding for found in view.judge(_on_story(view, doc, near)) for finding in found.findings(SENTENCES_EACH)
    ]
    findings = [finding for finding in findings if _length(texts, finding.sentence) <= words]
    if not findings:
        return []
    sentences, bonus = np.array([finding.sentence for finding in findings]), _bonuses(corpus, findings, near)
    order, fresh = choose(
        corpus, sentences, sentences + 1, bonus, near.known, view.reader.knowledge, PRICE, words // 3 + 10
    )

    least_fresh = FRESH + near.trust * (FRESH_IF_TRUSTED - FRESH)
    quoted: dict[int, Finding] = {}  # by fingerprint
    for i, share in zip(order.tolist(), fresh.tolist(), strict=True):
        finding = findings[i]
        length, fingerprint = _length(texts, finding.sentence), int(texts.fingerprints.array[finding.sentence])
        if (
            length <= words
            and (share >= least_fresh or finding.revises or finding.changes)
            and fingerprint not in quoted
        ):
            quoted[fingerprint] = finding
            words -= length
    return [
        Quote(texts.sentence(f.sentence), catalog.id_of(f.doc), catalog.source_of(f.doc), catalog.published_at(f.doc))
        for f in sorted(quoted.values(), key=lambda f: (catalog.published.array[f.doc], f.sentence))
    ]


def _on_story(view: View, doc: int, near: Related) -> Array:
    """A quote comes with no headline to warn of another subject, so full articles must be on the doc's very story."""
    if near.trust < FULL:
        return near.docs
    docs = near.docs[near.relevance >= 0.5]
    judged = view.judge(docs, Knowledge(np.array([doc])))
    return np.array([found.doc for found in judged if found.verdict != "new"], np.int64)


def _bonuses(corpus: Corpus, findings: list[Finding], near: Related) -> Array:
    texts = corpus.texts
    sentences, docs, places, facts, _, revises = map(np.array, zip(*findings, strict=True))
    relevance = dict(zip(near.docs.tolist(), np.minimum(near.relevance, 1).tolist(), strict=True))
    starts, stops, data = texts.starts.array[sentences], texts.stops.array[sentences], texts.data.array
    opens = (starts == texts.bounds.array[3 * docs + 1]) | (data[starts - 1] == ord("\n"))
    closes = (stops == texts.bounds.array[3 * docs + 2]) | np.isin(data.take(stops, mode="clip"), list(b"\r\n"))
    subject = dict(zip(near.subject.terms.tolist(), near.subject.weights.tolist(), strict=True))
    naming = np.array([min(3 * sum(subject.get(term, 0) for term in _terms(corpus, s)), 1) for s in sentences.tolist()])
    leans = np.array([leans_back(texts.sentence(s)) for s in sentences.tolist()])
    bonus: Array = (
        PER_FACT * facts
        + PER_RELEVANCE * np.array([relevance[doc] for doc in docs.tolist()])
        + opens * (OPENS_PARAGRAPH + IS_PARAGRAPH * closes)
        + CORRECTION * revises
        + near.trust * (LEADS / np.sqrt(np.maximum(places, 1)) + NAMES_SUBJECT * naming + LEANS_BACK * leans)
    )
    return bonus


def _terms(corpus: Corpus, sentence: int) -> set[int]:
    start, stop = corpus.texts.sentence_words.array[sentence : sentence + 2]
    return set(corpus.lexicon.term_of.array[corpus.texts.words.array[start:stop]].tolist())


def _length(texts: Texts, sentence: int) -> int:
    """In words as people count them: by spaces, unless the script has none."""
    spaced = len(texts.sentence(sentence).split())
    scanned = int(texts.sentence_words.array[sentence + 1] - texts.sentence_words.array[sentence])
    return spaced if 2 * spaced > scanned else scanned
