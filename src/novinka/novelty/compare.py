"""Docs' sentences against known sentences, in time that is linear in both."""

import math

import msgspec
import numpy as np

from novinka.arrays import SLOTS, Array, inline, kernel
from novinka.corpus import BOILERPLATE, TITLE, Corpus
from novinka.text import CAPITALISED, NEGATION, NUMBER, STOP, SYMBOL

# What a sentence is to the reader. The last two are versions of a known sentence: with another word in one place, which
# may or may not matter; and with another figure, name or negation.
TOLD, NEW, REWORDED, CHANGED = range(4)
NAME, PLAIN = CAPITALISED, STOP  # kinds of word, as bits beside NUMBER and NEGATION

# The log odds that a sentence holds an unknown fact, from three shares. Fitted on TREC Temporal Summarization.
BIAS, PER_UNCOVERED, PER_UNSEEN_PAIR, PER_UNSEEN_TERM = -3.4, 1.4, 1.9, 1.1
UNREAD_FACTS = 0.6  # in a sentence that is only known to be no copy
RETOLD = 0.5  # the mean of the first two shares, up to which a sentence only retells
VERBATIM, RETOLD_AMID_VERBATIM = 3, 0.25  # in a text with this many copied sentences, another was put in for a reason
CLOSE = 0.7  # cover from which two sentences are versions of one
ON_SUBJECT, ON_SUBJECT_TERMS = 0.4, 3  # a recurring sentence is no footer if its article shares this much of it
SHORT_BODY = 40  # words; under this, the headline is much of the news
MOST_HOLDERS = 48  # known sentences tried per term
LONGEST_ALIGNED = 200  # words; a longer sentence is told only by its exact copy

# How well a new sentence tells the doc's news: its unknown facts, and these.
PER_HEADLINE, KNOWN_IN_HEADLINE = 3.0, 0.3  # for its share of the headline, in which a known term counts for less
FADE = 0.12  # news puts what matters first: each sentence further down is worth this much less
MOST_RANKED = 32

IN_BODY, IN_HEADLINE = 1, 2  # where in the doc a term is used


class Comparison(msgspec.Struct, gc=False):
    """Sentences go by their place in the doc."""

    first: int  # the number of the doc's first sentence
    title: int  # its place, or -1
    status: bytes  # per sentence
    facts: Array  # per sentence: how many unknown facts to expect in it
    new: list[int]  # the sentences that are not TOLD: changes first, then the most telling
    familiar: float  # the share of the doc's words in sentences that are known, as they stand or in another version
    overlaps: float  # whether anything but boilerplate in it has a known term


def compare(corpus: Corpus, cases: Array, known: Array, most: int) -> list[Comparison]:
    """A case is a row: the start and stop of a doc's sentences, those of its background in `known`, whether any edit is
    news, and then how many words to skip in each of its first sentences.

    Past the first `most` words of a doc or of a background, only a sentence's exact copy is recognised.
    """
    texts, lexicon, frequency = corpus.texts, corpus.lexicon, corpus.vectors.frequency.array
    status, facts, new, spans, shares = _compare(
        cases, known, most, texts.sentence_words.array, texts.words.array, texts.fingerprints.array, texts.flags.array,
        lexicon.term_of.array, lexicon.flags.array, frequency, corpus.vectors.population,
        SLOTS.zeros(2 * len(frequency)),
    )  # fmt: skip
    statuses, places = status.tobytes(), new.tolist()
    return [
        Comparison(first, title, statuses[start:stop], facts[start:stop], places[start:news], *share)
        for (first, title, start, stop, news), share in zip(spans.tolist(), shares.tolist(), strict=True)
    ]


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
    return np.uint64(first + 1) << np.uint64(32) | np.uint64(second)


@inline
def _kind(flags: int) -> int:
    """NUMBER, NEGATION, NAME or PLAIN."""
    return flags & (NUMBER | NEGATION) or (NAME if flags & (CAPITALISED | STOP) == CAPITALISED else PLAIN)


@kernel
def _compare(
    cases: Array, known: Array, most: int, sentence_words: Array, words: Array, prints: Array, sentence_flags: Array,
    term_of: Array, flags: Array, frequency: Array, population: int, slots: Array,
) -> tuple[Array, Array, Array, Array, Array]:  # fmt: skip
    head_of, local_of, size = slots[: len(frequency)], slots[len(frequency) :], 0
    for c in range(len(cases)):
        size += cases[c, 1] - cases[c, 0]
    status, facts, telling = np.zeros(size, np.uint8), np.zeros(size), np.zeros(size)
    new, spans, shares = np.zeros(size, np.int64), np.empty((len(cases), 5), np.int64), np.empty((len(cases), 2))
    c = stop = 0
    while c < len(cases):
        background = known[cases[c, 2] : cases[c, 3]]
        keys, links = _index(background, most, sentence_words, words, prints, term_of, head_of)
        while c < len(cases) and _same(background, known[cases[c, 2] : cases[c, 3]]):  # as with a short history
            first, start, stop = cases[c, 0], stop, stop + cases[c, 1] - cases[c, 0]
            shares[c, 0], shares[c, 1] = _compare_doc(
                cases[c], background, most, keys, links, head_of, local_of, sentence_words, words, prints,
                sentence_flags, term_of, flags, frequency, population,
                status[start:stop], facts[start:stop], telling[start:stop],
            )  # fmt: skip
            news = start + _rank(status[start:stop], telling[start:stop], new[start:stop])
            title = 0 if start < stop and sentence_flags[first] & TITLE else -1
            spans[c, 0], spans[c, 1], spans[c, 2], spans[c, 3], spans[c, 4] = first, title, start, stop, news
            c += 1
        for link in range(1, len(links)):
            head_of[links[link, 2]] = 0
    return status, facts, new, spans, shares


@kernel
def _same(ours: Array, theirs: Array) -> bool:
    same = len(ours) == len(theirs)
    for i in range(len(ours) if same else 0):
        same &= ours[i] == theirs[i]
    return same


@kernel
def _rank(status: Array, telling: Array, new: Array) -> int:
    """Put the places of the sentences that are not TOLD in `new`, and count them. Only the best few are in order."""
    count = 0
    for i in range(len(status)):
        new[count] = i
        count += status[i] != TOLD
        telling[i] = 2.0**40 - i if status[i] == CHANGED else telling[i]
    for i in range(min(count, MOST_RANKED)):
        for j in range(i + 1, count):
            if telling[new[j]] > telling[new[i]]:
                new[i], new[j] = new[j], new[i]
    return count


@kernel
def _index(
    known: Array, most: int, sentence_words: Array, words: Array, prints: Array, term_of: Array, head_of: Array
) -> tuple[Array, Array]:
    """A table of the known word pairs and whole sentences, and each term's chain of holders, from `head_of` on.

    A link is a place in `known`, the next link, and the term. The closest doc's come first.
    """
    read, length, capacity = 0, 0, 16
    for s in known:
        if length + sentence_words[s + 1] - sentence_words[s] > most:
            break
        read, length = read + 1, length + sentence_words[s + 1] - sentence_words[s]
    while capacity < 6 * (length + len(known) - read):  # sparse, since a collision costs a mispredicted branch
        capacity *= 2
    keys, links, size = np.zeros(capacity, np.uint64), np.empty((length + 2, 3), np.uint32), np.uint32(1)
    for k in range(len(known) - 1, -1, -1):
        s, first_link, before = known[k], size, np.uint32(0)
        keys[_slot(keys, prints[s])] = prints[s]
        for i in range(sentence_words[s], sentence_words[s + (k < read)]):
            term = np.uint32(term_of[np.uint32(words[np.uint64(i)])])
            if i > sentence_words[s]:
                keys[_slot(keys, _pair(before, term))] = _pair(before, term)
            head, before = head_of[term], term
            links[size, 0], links[size, 1], links[size, 2] = k, head, term
            head_of[term] = size if head < first_link else head
            size = np.uint32(size + (head < first_link))
    return keys, links[:size]


@kernel
def _compare_doc(
    case: Array, known: Array, most: int, keys: Array, links: Array, head_of: Array, local_of: Array,
    sentence_words: Array, words: Array, prints: Array, sentence_flags: Array, term_of: Array, flags: Array,
    frequency: Array, population: int, status: Array, facts: Array, telling: Array,
) -> tuple[float, bool]:  # fmt: skip
    """Fills the last three arrays, and returns `familiar` and `overlaps`."""
    first, stop, reissue, datelines = case[0], case[1], case[4] != 0, case[5:]
    # Number the doc's terms from 1, and weigh those that are not stop words.
    base, length = sentence_words[first], min(sentence_words[stop] - sentence_words[first], most)
    local, terms = np.empty(length, np.uint32), np.empty(length + 2, np.uint32)
    weight, used = np.zeros(length + 1), np.zeros(length + 1, np.uint8)
    size = body_words = verbatim = 0
    for s in range(first, stop):
        use = IN_BODY * (not sentence_flags[s] & BOILERPLATE) | IN_HEADLINE * (sentence_flags[s] & TITLE != 0)
        body_words += (use == IN_BODY) * (sentence_words[s + 1] - sentence_words[s])
        verbatim += keys[_slot(keys, prints[s])] != 0
        if sentence_words[s + 1] - base > most:
            continue
        for i in range(sentence_words[s], sentence_words[s + 1]):  # without branches, which the CPU could not predict
            word = np.uint32(words[np.uint64(i)])
            term = terms[np.uint64(size + 1)] = np.uint32(term_of[word])
            first_use = local_of[term] == 0
            size += first_use
            t = local[np.uint64(i - base)] = local_of[term] = np.uint32(local_of[term] + first_use * size)
            weight[t] += flags[word] & STOP == 0
            used[t] |= use
    in_headline, headline = np.zeros(size + 1), 1e-9
    for u in range(1, size + 1):
        local_of[terms[u]] = 0
        weight[u] = (weight[u] > 0) * math.log(np.float32(population + 10) / np.float32(frequency[terms[u]] + 0.5))
        if used[u] & IN_HEADLINE:
            in_headline[u] = weight[u] * (KNOWN_IN_HEADLINE if head_of[terms[u]] else 1)
            headline += in_headline[u]

    counted_in, cover, met = np.zeros(size + 1, np.int64), np.zeros(len(known)), np.empty(len(known) + 1, np.uint32)
    familiar = unfamiliar = 0
    overlaps, retold = False, RETOLD_AMID_VERBATIM if verbatim >= VERBATIM else RETOLD
    for s in range(first, stop):
        place, start, end = s - first, sentence_words[s] - base, sentence_words[s + 1] - base
        if keys[_slot(keys, prints[s])]:
            familiar += 0 if sentence_flags[s] & BOILERPLATE and body_words else end - start
            continue
        if end > most:
            if not sentence_flags[s] & BOILERPLATE:
                status[place], facts[place], unfamiliar = NEW, UNREAD_FACTS, unfamiliar + end - start
            continue
        start = min(start + (datelines[place] if place < len(datelines) else 0), end - 1)
        total = unseen = unseen_common = on_subject = of_headline = 0.0
        unseen_pairs = subject_terms = count = 0
        unseen_figure = unseen_name = False
        for i in range(start + 1, end):
            pair = _pair(terms[local[np.uint64(i - 1)]], terms[local[np.uint64(i)]])
            unseen_pairs += keys[_slot(keys, pair)] == 0
        for i in range(start, end):
            t = local[np.uint64(i)]
            if not weight[t] or counted_in[t] == s + 1:
                continue
            counted_in[t] = s + 1
            total += weight[t]
            of_headline += in_headline[t]
            on_subject += weight[t] * (used[t] & IN_BODY)
            subject_terms += used[t] & IN_BODY
            at, tried = head_of[terms[t]], 0
            if not at:
                word_flags = flags[np.uint32(words[np.uint64(base + i)])]
                unseen += weight[t]
                unseen_common += weight[t] * (frequency[terms[t]] > 2)  # rarer ones are mostly slips and noise
                unseen_figure |= word_flags & NUMBER != 0
                unseen_name |= (i > start) & (_kind(word_flags) == NAME)
            while at and tried < MOST_HOLDERS:
                k = met[np.uint64(count)] = links[at, 0]
                count += cover[k] == 0
                cover[k] += weight[t]
                at, tried = links[at, 1], tried + 1
        best, covered, gap = -1, 0.0, 0
        for i in range(count):
            k = met[i]
            if cover[k] >= covered:
                k_gap = abs(sentence_words[known[k] + 1] - sentence_words[known[k]] - (end - start))
                if cover[k] > covered or k_gap < gap:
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
        facts[place] = math.log1p(math.exp(odds + PER_UNSEEN_TERM * unseen_common / total))
        if sentence_flags[s] & TITLE and stop - first > 1:  # outlets write their own headlines over one text
            facts[place] /= 4
            new = unseen_figure or (body_words < SHORT_BODY and unseen > total / 3)
        else:
            telling[place] = (facts[place] + PER_HEADLINE * of_headline / headline) / (1 + FADE * place)
            new = unseen_figure or (1 - covered + pair_share) / 2 > retold
        status[place] = NEW if new or reissue else TOLD
        close = covered >= CLOSE and pair_share < 0.5
        if best >= 0 and (close or (not new and not sentence_flags[s] & TITLE)):
            other = words[sentence_words[best] : sentence_words[best + 1]]
            difference = _difference(words[base + start : base + end], other, term_of, flags, unseen_name)
            if close and (difference == CHANGED or unseen_figure):
                status[place] = CHANGED
            elif difference and not new:
                status[place] = REWORDED if close and difference == REWORDED else NEW
        if status[place] == NEW:
            unfamiliar += end - start
        else:
            familiar += end - start
    return familiar / max(familiar + unfamiliar, 1), overlaps or familiar > 0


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
        is_lone = i - our_start + j - their_start == 1
        if is_lone and nearly_verbatim and flags[ours[our_start] if in_ours else theirs[their_start]] & SYMBOL:
            return CHANGED  # "5%" for "5"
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
