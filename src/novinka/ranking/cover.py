"""Greedy choice of passages that tell the most for the words they take.

A term is worth more the rarer it is in the store and the more of the passages have it, and nothing once it is known or
chosen. A sentence's worth grows slowly with its terms', since a sentence holds about one fact however long it is. Words
are charged at a price set by the passages' own average, which favours neither the longest nor the shortest.
"""

import math
from typing import NamedTuple

import numpy as np

from novinka.arrays import SLOTS, Array, kernel
from novinka.corpus import BOILERPLATE, Corpus
from novinka.novelty import Knowledge
from novinka.text import NUMBER, STOP

LEAD_WORDS = 150
KNOWN_WORDS = 300  # a known doc is read this far
FIGURE = 1.5  # a number's worth, against another term's
UNIT = 2**16  # worth is counted in whole numbers, so that taking it all away leaves exactly none


class Chosen(NamedTuple):
    order: Array  # places among the passages given
    fresh: Array  # the share of each one's terms that were neither known nor chosen before it


def choose(
    corpus: Corpus, starts: Array, stops: Array, bonus: Array, known: Array, knowledge: Knowledge,
    price: float, count: int, lead: int = LEAD_WORDS,
) -> Chosen:  # fmt: skip
    """Passage i is the sentences starts[i]:stops[i], and is judged by those that start within `lead` words.

    Its `bonus` is in units of an average passage's worth.
    """
    texts, lexicon, vectors = corpus.texts, corpus.lexicon, corpus.vectors
    edges, quoted = texts.doc_sentences.array, []
    if len(knowledge.quoted):
        quoted = [part for doc in known.tolist() if len(part := knowledge.quoted_from(corpus, doc))]
        known = known[[knowledge.has_whole(corpus, doc) for doc in known.tolist()]]
    starts = np.concatenate((starts, edges[known], *quoted))
    stops = np.concatenate((stops, edges[1:][known], *[part + 1 for part in quoted]))
    return Chosen(*_choose(
        starts, stops, bonus, price, min(count, len(bonus)), lead, texts.sentence_words.array, texts.words.array,
        texts.flags.array, lexicon.term_of.array, lexicon.flags.array, vectors.frequency.array, vectors.population,
        SLOTS.zeros(len(vectors.frequency.array)),
    ))  # fmt: skip


@kernel
def _choose(
    starts: Array, stops: Array, bonus: Array, price: float, count: int, lead: int, sentence_words: Array,
    words: Array, sentence_flags: Array, term_of: Array, flags: Array, frequency: Array, population: int,
    last_of: Array,
) -> tuple[Array, Array]:  # fmt: skip
    """The passages after the first len(bonus) are the known ones."""
    passages, room = len(bonus), 2
    for p in range(passages):
        room += min(sentence_words[stops[p]] - sentence_words[starts[p]], 2 * lead)
    # An entry, numbered from 1, is a term's first use in a passage. A term's entries are chained from `last_of` back.
    entry_word, earlier, sentence_of = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.uint32)
    entry_ends, sentence_ends = np.ones(passages + 1, np.int64), np.zeros(passages + 1, np.int64)
    lengths, size, sentences, all_words = np.zeros(passages), np.uint32(1), 0, 1e-9
    for p in range(passages):
        first_entry = size
        for s in range(starts[p], stops[p]):
            if lengths[p] >= lead:
                break
            if sentence_flags[s] & BOILERPLATE and stops[p] - starts[p] > 1:
                continue
            stop = min(sentence_words[s + 1], sentence_words[s] + lead)
            lengths[p] += stop - sentence_words[s]
            begun = end = size
            for i in range(sentence_words[s], stop):  # without branches, which the CPU could not predict
                word = entry_word[end] = np.uint32(words[np.uint64(i)])
                end = np.uint32(end + (flags[word] & STOP == 0))
            for i in range(begun, end):
                word = entry_word[np.uint32(i)]
                term = np.uint32(term_of[word])
                last = last_of[term]
                entry_word[size], earlier[size], sentence_of[size] = word, last, sentences
                last_of[term] = size if last < first_entry else last
                size = np.uint32(size + (last < first_entry))
            sentences += 1
        entry_ends[p + 1], sentence_ends[p + 1], all_words = size, sentences, all_words + lengths[p]

    # A term's worth is kept at its last entry, and a known term has none.
    holders, last_entry, worth = np.zeros(size, np.float32), np.empty(size, np.uint32), np.zeros(size, np.int64)
    for e in range(1, size):
        holders[e] = holders[earlier[e]] + 1
        last_entry[e] = last_of[np.uint32(term_of[entry_word[e]])]
    for e in range(1, size):
        if last_entry[e] == e:
            holding = frequency[np.uint32(term_of[entry_word[e]])]
            rarity = math.log(np.float32(population + 10) / np.float32(holding + 0.5))
            support = math.sqrt(max(holders[e] - np.float32(1), np.float32(0.05)))
            worth[e] = UNIT * rarity * support * math.sqrt(support) * (FIGURE if flags[entry_word[e]] & NUMBER else 1)
    for p in range(passages, len(starts)):
        start = sentence_words[starts[p]]
        for i in range(start, min(sentence_words[stops[p]], start + KNOWN_WORDS)):
            worth[last_of[np.uint32(term_of[np.uint32(words[np.uint64(i)])])]] = 0
    totals = np.zeros(sentences, np.int64)
    for e in range(1, size):
        last_of[np.uint32(term_of[entry_word[e]])] = 0
        totals[sentence_of[e]] += worth[last_entry[e]]

    order, fresh_share = np.empty(count, np.int64), np.empty(count)
    gains, gained, taken = np.empty(sentences, np.float32), np.zeros(sentences + 1), np.zeros(passages, np.bool_)
    for place in range(count):
        for s in range(sentences):
            gains[s] = math.sqrt(math.sqrt(np.float32(totals[s])))
        for s in range(sentences):
            gained[s + 1] = gained[s] + gains[s]
        best, best_value = 0, -np.inf
        for p in range(passages):
            gain = (gained[sentence_ends[p + 1]] - gained[sentence_ends[p]]) / (gained[sentences] + 1e-9)
            value = passages * (gain - price * lengths[p] / all_words) + bonus[p]
            if value > best_value and not taken[p]:
                best, best_value = p, value
        unknown = 0
        for e in range(entry_ends[best], entry_ends[best + 1]):
            at = last_entry[np.uint32(e)]
            told, worth[at] = worth[at], 0
            unknown += told > 0
            while at and told:
                totals[sentence_of[at]] -= told
                at = earlier[at]
        order[place], taken[best] = best, True
        fresh_share[place] = unknown / max(entry_ends[best + 1] - entry_ends[best], 1)
    return order, fresh_share
