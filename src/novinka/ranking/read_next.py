"""Read next: relevant first, then new to the reader, and to each other."""

from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

import numpy as np

from novinka.arrays import Array, kernel
from novinka.model import Pick
from novinka.novelty import Judgement, Knowledge
from novinka.ranking.cover import LEAD_WORDS, choose
from novinka.ranking.picks import to_pick
from novinka.ranking.related import FULL, related
from novinka.ranking.view import View

PRICE = 1.2  # of a word, against the candidates' average worth per word
FRESH = 0.25  # with a smaller share of unknown terms, a candidate may copy or retell an earlier pick
FULL_LEAD = 90  # words; a full article has told its news by then
FOLLOW_UP = 2.5  # places that a later report on a known story moves up the finished list

# Bonuses, in units of an average candidate's worth.
PER_RELEVANCE, MOST_RELEVANT = 4.0, 1.2  # as far as relevance is trusted
STUB, STUB_LENGTH = -1.5, 40  # for being no more than a caption among full articles; in terms
ESSAY, ESSAY_LENGTH = -1.5, 150  # for being longer than a report, and on another story; in full at twice the terms
SAME_STORY = 0.5
CORRECTION = 100.0  # a revision of something read comes before all else


def read_next(view: View, doc: int, limit: int) -> list[Pick]:
    """The doc itself counts as read. Scores only give the order: 1, 1/2, 1/3..."""
    view = view.after_reading(doc)
    published = view.corpus.catalog.published.array.item
    offers = []
    for place, found in enumerate(islice(_offers(view, doc, limit), limit)):
        earlier = published(found.doc) < published(doc)
        follows = found.revises or (found.verdict == "update" and not earlier and not found.only_rewords)
        offers.append((place - FOLLOW_UP * follows, found, earlier))
    offers.sort(key=itemgetter(0))
    return [to_pick(view, found, 1 / place, earlier=earlier) for place, (_, found, earlier) in enumerate(offers, 1)]


def _offers(view: View, doc: int, limit: int) -> Iterator[Judgement]:
    """Candidates in order, less the repeats. They are ordered and judged in batches, of which one usually suffices."""
    corpus, knowledge = view.corpus, view.reader.knowledge
    docs, relevance, trust, known, _ = related(view, doc, 3 * limit)
    bonus = _bonuses(doc, docs, relevance, trust, corpus.vectors.lengths.array, view.story_of)
    if view.appeal:
        bonus += view.appeal(doc, docs)
    for place in knowledge.revisions_read(corpus, docs):
        bonus[place] += CORRECTION
    starts, stops = corpus.texts.doc_sentences.array[docs], corpus.texts.doc_sentences.array[1:][docs]
    lead = FULL_LEAD if trust >= FULL else LEAD_WORDS
    offered: list[int] = []
    doubtful: list[Judgement] = []  # not sure enough to fold, but not worth a good place
    done = 0
    while done < len(docs):
        order, fresh = choose(corpus, starts, stops, bonus, known, knowledge, PRICE, 3 * done + limit + 5, lead)
        shares = fresh.tolist()
        while done < len(order):
            wanted = max(limit - len(offered), 1)
            wanted += sum([share < FRESH * trust for share in shares[done : done + wanted]])
            for found in view.judge(docs[order[done : done + wanted]]):
                share, done = shares[done], done + 1
                if found.verdict == "repeat":
                    continue
                retells = bool(offered) and share < FRESH * trust and not found.changes
                if (retells or found.only_rewords) and not found.revises:
                    doubtful.append(found)
                elif share >= FRESH * (1 - 0.6 * trust) or not _repeats_offer(view, found, offered):
                    offered.append(found.doc)
                    yield found
    for found in doubtful:
        if not _repeats_offer(view, found, offered):
            offered.append(found.doc)
            yield found


@kernel
def _bonuses(doc: int, docs: Array, relevance: Array, trust: float, lengths: Array, story_of: Array) -> Array:
    bonus = np.empty(len(docs))
    for i, other in enumerate(docs):
        excess = min(max(lengths[other] / ESSAY_LENGTH - 1, 0), 1)
        bonus[i] = trust * (
            PER_RELEVANCE * min(relevance[i], MOST_RELEVANT)
            + STUB * max(1 - lengths[other] / STUB_LENGTH, 0)
            + (SAME_STORY if story_of[other] == story_of[doc] else ESSAY * excess)
        )
    return bonus


def _repeats_offer(view: View, found: Judgement, offered: list[int]) -> bool:
    if not offered or found.revises:
        return False
    knowledge = Knowledge(np.sort(offered), not_repeats=view.reader.knowledge.not_repeats)
    return view.judge(np.array([found.doc]), knowledge)[0].verdict == "repeat"
