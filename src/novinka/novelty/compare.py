"""One doc's sentences against known sentences, in time that is linear in both."""

import math
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, inline, kernel
from novinka.corpus import BOILERPLATE, TITLE, Corpus
from novinka.novelty.scratch import scratch
from novinka.text import CAPITALISED, NEGATION, NUMBER, STOP

# What a sentence is to the reader. The last two are versions of a known sentence: with another word in one place, which
# may or may not matter; and with another figure, name or negation.
TOLD, NEW, REWORDED, CHANGED = range(4)
NAME, PLAIN = CAPITALISED, STOP  # kinds of word, as bits beside NUMBER and NEGATION

# The log odds that a sentence holds an unknown fact, from three shares. Fitted on TREC Temporal Summarization.
BIAS, PER_UNCOVERED, PER_UNSEEN_PAIR, PER_UNSEEN_TERM = -3.4, 1.4, 1.9, 1.1
RETOLD = 0.5  # the mean of the first two shares, up to which a sentence only retells
VERBATIM, RETOLD_AMID_VERBATIM = 3, 0.25  # in a text with this many copied sentences, another was put in for a reason
CLOSE = 0.7  # cover from which two sentences are versions of one
ON_SUBJECT, ON_SUBJECT_TERMS = 0.4, 3  # a recurring sentence is no footer if its article shares this much of it
SHORT_BODY = 40  # words; under this, the headline is much of the news
MOST_HOLDERS = 48  # known sentences tried per term
LONGEST_ALIGNED = 200  # words; a longer sentence is told only by its exact copy


class Comparison(NamedTuple):
    status: Array  # per sentence
    facts: Array  # per sentence: how many unknown facts to expect in it
    familiar: float  # the share of the doc's words in sentences that are known, as they stand or in another version
    overlaps: bool  # whether anything but boilerplate in it has a known term


def compare(corpus: Corpus, sentences: range, known: Array, datelines: Array, reissue: bool) -> Comparison:
    """`datelines` has the words to skip in each of the first sentences. In a `reissue`, any edit is news."""
    texts, lexicon = corpus.texts, corpus.lexicon
    return Comparison(*_compare(
        sentences.start, sentences.stop, known, datelines, reissue, texts.sentence_words.array, texts.words.array,
        texts.fingerprints.array, texts.flags.array, lexicon.term_of.array, lexicon.flags.array,
        corpus.vectors.frequency.array, corpus.vectors.population, scratch(corpus),
    ))  # fmt: skip


@inline
def _slot(keys: Array, key: np.uint64) -> np.uint64:
    """Where the key is in an open hash table, or would go."""
    mask = np.uint64(len(keys) - 1)
    slot = key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32) & mask
    while keys[slot] and keys[slot] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@inline
def _pair(first: np.uint32, second: np.uint32) -> np.uint64:
    return np.uint64(first) << np.uint64(32) | np.uint64(second)


@inline
def _kind(flags: int) -> int:
    """NUMBER, NEGATION, NAME or PLAIN."""
    return flags & (NUMBER | NEGATION) or (NAME if flags & (CAPITALISED | STOP) == CAPITALISED else PLAIN)


@kernel
def _compare(
    first: int, stop: int, known: Array, datelines: Array, reissue: bool, sentence_words: Array, words: Array,
    prints: Array, sentence_flags: Array, term_of: Array, flags: Array, frequency: Array, population: int,
    local_of: Array,
) -> tuple[Array, Array, float, bool]:  # fmt: skip
    # Number the doc's terms from 1, and put its word pairs and whole sentences in a table.
    base, length = sentence_words[first], sentence_words[stop] - sentence_words[first]
    capacity = 16
    while capacity < 3 * length:
        capacity *= 2
    keys, key_seen = np.zeros(capacity, np.uint64), np.zeros(capacity, np.bool_)
    local, pair_slot = np.empty(length, np.uint32), np.empty(length, np.uint32)
    weight, in_body = np.zeros(length + 1), np.zeros(length + 1, np.bool_)
    size = body_words = 0
    for s in range(first, stop):
        keys[_slot(keys, prints[s])] = prints[s]
        for i in range(sentence_words[s] - base, sentence_words[s + 1] - base):
            term = term_of[words[base + i]]
            if not local_of[term]:
                size += 1
                local_of[term] = size
            t = local[i] = local_of[term]
            if not weight[t] and not flags[words[base + i]] & STOP:
                weight[t] = math.log((population + 10) / (frequency[term] + 0.5))
            in_body[t] |= not sentence_flags[s] & BOILERPLATE
            body_words += not sentence_flags[s] & (BOILERPLATE | TITLE)
            if i > sentence_words[s] - base:
                slot = pair_slot[i] = _slot(keys, _pair(local[i - 1], t))
                keys[slot] = _pair(local[i - 1], t)

    # Tick off what the known sentences have, and chain each term's holders, the closest doc's at the head.
    known_words = 0
    for s in known:
        known_words += sentence_words[s + 1] - sentence_words[s]
    head, holder, link = (
        np.zeros(size + 1, np.int64),
        np.empty(known_words + 1, np.int64),
        np.empty(known_words + 1, np.int64),
    )
    links = 0
    for k in range(len(known) - 1, -1, -1):
        s, before = known[k], np.uint32(0)
        key_seen[_slot(keys, prints[s])] = True
        for i in range(sentence_words[s], sentence_words[s + 1]):
            t = np.uint32(local_of[np.uint32(term_of[np.uint32(words[np.uint64(i)])])])
            if t and before:
                key_seen[_slot(keys, _pair(before, t))] = True
            if weight[t] and (not head[t] or holder[head[t]] != k):
                links += 1
                holder[links], link[links], head[t] = k, head[t], links
            before = t
    for i in range(length):
        local_of[term_of[words[base + i]]] = 0

    status, facts = np.zeros(stop - first, np.uint8), np.zeros(stop - first)
    counted_in, cover, met = np.zeros(size + 1, np.int64), np.zeros(len(known)), np.empty(len(known) + 1, np.int64)
    familiar = unfamiliar = verbatim = 0
    overlaps = False
    for s in range(first, stop):
        verbatim += key_seen[_slot(keys, prints[s])]
    retold = RETOLD_AMID_VERBATIM if verbatim >= VERBATIM else RETOLD
    for s in range(first, stop):
        start, end = sentence_words[s] - base, sentence_words[s + 1] - base
        if key_seen[_slot(keys, prints[s])]:
            familiar += 0 if sentence_flags[s] & BOILERPLATE and body_words else end - start
            continue
        start = min(start + (datelines[s - first] if s - first < len(datelines) else 0), end - 1)
        total = unseen = unseen_common = on_subject = 0.0
        unseen_pairs = subject_terms = count = 0
        unseen_figure = unseen_name = False
        for i in range(start, end):
            t, word = local[i], words[base + i]
            unseen_pairs += i > start and not key_seen[pair_slot[i]]
            if not weight[t] or counted_in[t] == s + 1:
                continue
            counted_in[t] = s + 1
            total += weight[t]
            on_subject += weight[t] * in_body[t]
            subject_terms += in_body[t]
            if not head[t]:
                unseen += weight[t]
                unseen_common += weight[t] * (frequency[term_of[word]] > 2)  # rarer ones are mostly slips and noise
                unseen_figure |= flags[word] & NUMBER != 0
                unseen_name |= i > start and _kind(flags[word]) == NAME
            at, tried = head[t], 0
            while at and tried < MOST_HOLDERS:
                met[count] = holder[at]
                count += cover[holder[at]] == 0
                cover[holder[at]] += weight[t]
                at, tried = link[at], tried + 1
        best, covered, gap = -1, 0.0, 0
        for k in met[:count]:
            k_gap = abs(sentence_words[known[k] + 1] - sentence_words[known[k]] - (end - start))
            if cover[k] > covered or (cover[k] == covered and k_gap < gap):
                best, covered, gap = known[k], cover[k], k_gap
            cover[k] = 0
        pair_share = unseen_pairs / (end - start - 1) if end - start > 1 else 1.0
        total, covered = (total, covered / total) if total else (1.0, 1 - pair_share)
        off_subject = on_subject < ON_SUBJECT * total or subject_terms < ON_SUBJECT_TERMS
        is_footer = sentence_flags[s] & BOILERPLATE != 0 and body_words > 0 and off_subject
        if is_footer and not (reissue and covered >= 0.5):  # a template's lines recur too
            continue

        overlaps |= best >= 0
        odds = BIAS + PER_UNCOVERED * (1 - covered) + PER_UNSEEN_PAIR * pair_share
        facts[s - first] = math.log1p(math.exp(odds + PER_UNSEEN_TERM * unseen_common / total))
        if sentence_flags[s] & TITLE and stop - first > 1:  # outlets write their own headlines over one text
            facts[s - first] /= 4
            new = unseen_figure or (body_words < SHORT_BODY and unseen > total / 3)
        else:
            new = unseen_figure or (1 - covered + pair_share) / 2 > retold
        status[s - first] = NEW if new or reissue else TOLD
        close = covered >= CLOSE and pair_share < 0.5
        if best >= 0 and (close or (not new and not sentence_flags[s] & TITLE)):
            other = words[sentence_words[best] : sentence_words[best + 1]]
            difference = _difference(words[base + start : base + end], other, term_of, flags, unseen_name)
            if close and (difference == CHANGED or unseen_figure):
                status[s - first] = CHANGED
            elif difference and not new:
                status[s - first] = REWORDED if close and difference == REWORDED else NEW
        if status[s - first] == NEW:
            unfamiliar += end - start
        else:
            familiar += end - start
    return status, facts, familiar / max(familiar + unfamiliar, 1), overlaps or familiar > 0


@kernel
def _difference(ours: Array, theirs: Array, term_of: Array, flags: Array, unknown_name: bool) -> int:
    """The status of our sentence, given a like one. Aligns them, and looks at the gaps between their common words."""
    n, m = len(ours), len(theirs)
    if max(n, m) > LONGEST_ALIGNED:
        return NEW
    common = np.zeros((n + 1, m + 1), np.int16)  # the longest common subsequence of ours[i:] and theirs[j:]
    absent = np.ones(n, np.bool_)
    for i in range(n - 1, -1, -1):
        for j in range(m - 1, -1, -1):
            same = term_of[ours[i]] == term_of[theirs[j]] or flags[ours[i]] & flags[theirs[j]] & NEGATION != 0
            common[i, j] = common[i + 1, j + 1] + 1 if same else max(common[i + 1, j], common[i, j + 1])
            absent[i] &= not same
    nearly_verbatim = common[0, 0] >= max(n, m) - 2

    status = TOLD
    i = j = plain_words = all_ours = all_theirs = 0
    while i < n or j < m:
        our_start, their_start, left = i, j, common[i, j]
        in_ours = in_theirs = 0  # the kinds of word in this gap
        other_name = False
        while i < n and common[i + 1, j] == left:
            in_ours |= _kind(flags[ours[i]])
            plain_words += _kind(flags[ours[i]]) == PLAIN
            other_name |= absent[i] and _kind(flags[ours[i]]) == NAME
            i += 1
        while j < m and common[i, j + 1] == left:
            in_theirs |= _kind(flags[theirs[j]])
            plain_words += _kind(flags[theirs[j]]) == PLAIN
            j += 1
        opened, closed = our_start > 0 and their_start > 0, i < n and j < m  # by a common word
        if in_ours & NEGATION or (other_name and unknown_name and in_ours != NAME):
            return CHANGED
        if in_theirs & NEGATION and (nearly_verbatim or (closed and (opened or j - their_start <= 6))):
            return CHANGED
        if in_ours and in_theirs:
            short = (in_ours | in_theirs) == NAME and opened and closed
            facing = _kind(flags[ours[our_start]]) & _kind(flags[theirs[their_start]]) if opened else 0
            facing |= _kind(flags[ours[i - 1]]) & _kind(flags[theirs[j - 1]]) if closed else 0
            if (in_ours & in_theirs if opened and closed else facing) & NUMBER or (
                facing & NAME and other_name and (unknown_name or short)
            ):
                return CHANGED
            if nearly_verbatim and (opened or closed) and i - our_start == j - their_start == 1:  # "rose" for "fell"
                status = REWORDED
        all_ours, all_theirs = all_ours | in_ours, all_theirs | in_theirs
        i, j = min(i + 1, n), min(j + 1, m)
    swapped = plain_words <= 2 and all_ours & all_theirs & (NAME | NUMBER)
    return CHANGED if swapped else status
