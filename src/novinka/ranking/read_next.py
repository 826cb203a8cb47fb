"""Read next: relevant first, then new to the reader, and to each other."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from novinka.arrays import Array
from novinka.model import Pick
from novinka.novelty import Judgement, Knowledge
from novinka.ranking.cover import choose
from novinka.ranking.picks import to_pick
from novinka.ranking.related import related
from novinka.ranking.view import View

PRICE = 1.2  # of a word, against the candidates' average worth per word
FRESH = 0.25  # with a smaller share of unknown terms, a candidate may be a copy of an earlier pick

# Bonuses, in units of an average candidate's worth.
PER_RELEVANCE, MOST_RELEVANT = 4.0, 1.2  # as far as relevance is trusted
STUB, STUB_LENGTH = -1.5, 40  # for being no more than a caption among full articles; in terms
CORRECTION = 100.0  # a revision of something read comes before all else


def read_next(view: View, doc: int, limit: int) -> list[Pick]:
    """The doc itself counts as read. Scores only give the order: 1, 1/2, 1/3..."""
    view = view.after_reading(doc)
    published = view.corpus.catalog.published.array
    return [
        to_pick(view, found, 1 / place, earlier=published[found.doc] < published[doc])
        for place, found in enumerate(islice(_offers(view, doc, limit), limit), 1)
    ]


def _offers(view: View, doc: int, limit: int) -> Iterator[Judgement]:
    """Candidates in order, less the repeats. They are ordered and judged in batches, of which one usually suffices."""
    corpus, knowledge = view.corpus, view.reader.knowledge
    docs, relevance, trust, known, _ = related(view, doc, 3 * limit)
    shortfall = np.maximum(1 - corpus.vectors.lengths.array[docs] / STUB_LENGTH, 0)
    bonus = trust * (PER_RELEVANCE * np.minimum(relevance, MOST_RELEVANT) + STUB * shortfall) + CORRECTION * _revised(
        view, docs
    )
    starts, stops = corpus.texts.doc_sentences.array[docs], corpus.texts.doc_sentences.array[docs + 1]
    offered: list[int] = []
    reworded: list[Judgement] = []
    done = 0
    while done < len(docs):
        order, fresh = choose(corpus, starts, stops, bonus, known, knowledge, PRICE, 3 * done + limit + 2)
        while done < len(order):
            batch = slice(done, done + max(limit - len(offered), 1))
            for found, share in zip(view.judge(docs[order[batch]]), fresh[batch].tolist(), strict=True):
                done += 1
                if found.verdict == "repeat" or (
                    share < FRESH * (1 - 0.6 * trust) and _repeats_offer(view, found, offered)
                ):
                    continue
                if found.only_rewords and not found.revises:  # not sure enough to fold, but not worth a good place
                    reworded.append(found)
                else:
                    offered.append(found.doc)
                    yield found
    for found in reworded:
        if not _repeats_offer(view, found, offered):
            offered.append(found.doc)
            yield found


def _revised(view: View, docs: Array) -> Array:
    """Which docs revise an article that the reader has read."""
    revised: Array = view.corpus.catalog.previous.array[docs] >= 0
    for i in revised.nonzero()[0]:
        revised[i] = view.reader.knowledge.last_read(view.corpus, int(docs[i])) >= 0
    return revised


def _repeats_offer(view: View, found: Judgement, offered: list[int]) -> bool:
    if not offered or found.revises:
        return False
    knowledge = Knowledge(np.sort(offered), not_repeats=view.reader.knowledge.not_repeats)
    return view.judge(np.array([found.doc]), knowledge)[0].verdict == "repeat"
