"""Greedy choice of passages that tell the most for the words they take.

A term is worth more the rarer it is in the store and the more of the passages have it, and nothing once it is known or
chosen. A sentence's worth grows slowly with its terms', since a sentence holds about one fact however long it is. Words
are charged at a price set by the passages' own average, which favours neither the longest nor the shortest.
"""

import math
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, kernel
from novinka.corpus import BOILERPLATE, Corpus
from novinka.novelty import Knowledge
from novinka.novelty.scratch import scratch
from novinka.text import NUMBER, STOP

LEAD_WORDS = 150  # a passage is judged by the sentences that start within this many
KNOWN_WORDS = 300  # and a known doc is read this far
FIGURE = 1.5  # a number's worth, against another term's


class Chosen(NamedTuple):
    order: Array  # places among the passages given
    fresh: Array  # the share of each one's terms that were neither known nor chosen before it


def choose(
    corpus: Corpus, starts: Array, stops: Array, bonus: Array, known: Array, knowledge: Knowledge,
    price: float, count: int,
) -> Chosen:  # fmt: skip
    """Passage i is the sentences starts[i]:stops[i]. Its `bonus` is in units of an average passage's worth."""
    texts, lexicon, vectors = corpus.texts, corpus.lexicon, corpus.vectors
    quoted = [part for doc in known.tolist() if len(part := knowledge.quoted_from(corpus, doc))]
    whole = known[[knowledge.has_whole(corpus, doc) for doc in known.tolist()]] if quoted else known
    edges = texts.doc_sentences.array
    starts = np.concatenate((starts, edges[whole], *quoted))
    stops = np.concatenate((stops, edges[whole + 1], *(part + 1 for part in quoted)))
    return Chosen(*_choose(
        starts, stops, bonus, price, min(count, len(bonus)),
        texts.sentence_words.array, texts.words.array, texts.flags.array,
        lexicon.term_of.array, lexicon.flags.array, vectors.frequency.array, vectors.population, scratch(corpus),
    ))  # fmt: skip


@kernel
def _choose(
    starts: Array, stops: Array, bonus: Array, price: float, count: int, sentence_words: Array, words: Array,
    sentence_flags: Array, term_of: Array, flags: Array, frequency: Array, population: int, local_of: Array,
) -> tuple[Array, Array]:  # fmt: skip
    """The passages after the first len(bonus) are the known ones."""
    passages, room = len(bonus), 2
    for p in range(passages):
        room += min(sentence_words[stops[p]] - sentence_words[starts[p]], 2 * LEAD_WORDS)
    # Each passage's distinct terms, numbered from 1, as entries grouped by sentence.
    entries, sentence_ends, passage_ends = (
        np.empty(room, np.int32),
        np.zeros(room, np.int32),
        np.zeros(passages + 1, np.int32),
    )
    term_word, holders, last_holder = np.empty(room, np.int32), np.zeros(room, np.int32), np.zeros(room, np.int32)
    lengths = np.zeros(passages)
    terms = size = sentences = 0
    for p in range(passages):
        for s in range(starts[p], stops[p]):
            if lengths[p] >= LEAD_WORDS:
                break
            if sentence_flags[s] & BOILERPLATE and stops[p] - starts[p] > 1:
                continue
            stop = min(sentence_words[s + 1], sentence_words[s] + LEAD_WORDS)
            lengths[p] += stop - sentence_words[s]
            for word in words[sentence_words[s] : stop]:  # without branches, which the CPU could not predict
                term, counted = np.uint32(term_of[np.uint32(word)]), flags[np.uint32(word)] & STOP == 0
                first_use = counted & (local_of[term] == 0)
                term_word[terms + 1] = word
                terms += first_use
                own = local_of[term] = np.uint32(local_of[term] + first_use * terms)
                fresh = counted & (last_holder[own] != p + 1)
                entries[size] = own
                size += fresh
                holders[own] += fresh
                last_holder[own] += fresh * (p + 1 - last_holder[own])
            sentences += 1
            sentence_ends[sentences] = size
        passage_ends[p + 1] = sentences

    worth = np.zeros(terms + 1)
    for t in range(1, terms + 1):
        rarity = math.log((population + 10) / (frequency[term_of[term_word[t]]] + 0.5))
        support = math.sqrt(max(holders[t] - 1, 0.05))
        worth[t] = rarity * support * math.sqrt(support) * (FIGURE if flags[term_word[t]] & NUMBER else 1)
    for p in range(passages, len(starts)):
        start = sentence_words[starts[p]]
        for word in words[start : min(sentence_words[stops[p]], start + KNOWN_WORDS)]:
            worth[np.uint32(local_of[np.uint32(term_of[np.uint32(word)])])] = 0
    for t in range(1, terms + 1):
        local_of[term_of[term_word[t]]] = 0

    order, fresh_share = np.empty(count, np.int64), np.empty(count)
    gains, taken, all_words = np.empty(passages), np.zeros(passages, np.bool_), 1e-9
    for p in range(passages):
        all_words += lengths[p]
    for place in range(count):
        all_gains = 1e-9
        for p in range(passages):
            gain = 0.0
            for s in range(passage_ends[p], passage_ends[p + 1]):
                total = 0.0
                for t in entries[sentence_ends[s] : sentence_ends[s + 1]]:
                    total += worth[np.uint32(t)]
                gain += math.sqrt(math.sqrt(total))
            gains[p] = gain
            all_gains += gain
        best, best_value = 0, -np.inf
        for p in range(passages):
            value = passages * (gains[p] / all_gains - price * lengths[p] / all_words) + bonus[p]
            if value > best_value and not taken[p]:
                best, best_value = p, value
        chosen, unknown = entries[sentence_ends[passage_ends[best]] : sentence_ends[passage_ends[best + 1]]], 0
        for t in chosen:
            unknown += worth[t] > 0
            worth[t] = 0
        order[place], fresh_share[place], taken[best] = best, unknown / max(len(chosen), 1), True
    return order, fresh_share
