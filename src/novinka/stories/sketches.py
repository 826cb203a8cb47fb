"""Each doc reduced to the few terms that say what happened."""

import numpy as np

from novinka.arrays import Array, Column, Columns, Scratch, inline, kernel
from novinka.corpus import TITLE, Corpus
from novinka.text import NUMBER, STOP

SKETCH_TERMS = 64
WORDS_READ = 320  # not counting stop words
TITLE_WEIGHT = 3.0
HALF_WEIGHT_AT = 50  # words into the text: news puts the happening first, and the background after
PRIOR_WORDS = 10  # so that a headline with one number in it is not a report of figures
ON_SUBJECT = 0.25  # the share of a reused sentence's words that the doc must already have used


class Sketches(Columns):
    """Doc d has terms[bounds[d]:bounds[d + 1]], most telling first, with `weights` (1 to 255, before idf) beside them.

    A sketch depends on the docs up to its own, never on later ones or on their stories.
    """

    def __init__(self) -> None:
        self.bounds = Column(np.int64, [0])
        self.terms = Column(np.int32)
        self.weights = Column(np.uint8)
        self.figures = Column(np.float32)  # per doc: the share of its words that are numbers
        # The corpus's own frequencies already count the rest of the batch.
        self.frequency = Column(np.int32, mutable=True)
        self._tally = Scratch()

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def of(self, doc: int) -> Array:
        return self.terms.array[self.bounds.array[doc] : self.bounds.array[doc + 1]]

    def add(self, corpus: Corpus) -> None:
        """Sketch the docs that the corpus has and we lack."""
        first, count, texts, lexicon = len(self), len(corpus) - len(self), corpus.texts, corpus.lexicon
        self.frequency.pad(len(lexicon.terms))
        self.bounds.grow(count)
        self.figures.grow(count)
        _sketch(
            first, texts.doc_sentences.array, texts.sentence_words.array, texts.flags.array, texts.words.array,
            lexicon.term_of.array, lexicon.flags.array, corpus.boilerplate.earlier_use.array,
            corpus.catalog.previous.array, self._tally.zeros(len(lexicon.terms)), self.frequency.array,
            self.bounds.array, self.terms.reserve(count * SKETCH_TERMS), self.weights.reserve(count * SKETCH_TERMS),
            self.figures.array,
        )  # fmt: skip
        self.terms.set_length(self.bounds.array[-1])
        self.weights.set_length(self.bounds.array[-1])


@kernel
def _sketch(
    first: int, doc_sentences: Array, sentence_words: Array, sentence_flags: Array, words: Array,
    term_of: Array, word_flags: Array, earlier_use: Array, revises: Array, tally: Array, frequency: Array,
    bounds: Array, terms: Array, weights: Array, figures: Array,
) -> None:  # fmt: skip
    content, found = np.empty(WORDS_READ, np.uint32), np.empty(WORDS_READ + 1, np.uint32)
    damped, keys = np.empty(WORDS_READ, np.float32), np.empty(WORDS_READ, np.int32)
    for doc in range(first, len(revises)):
        distinct, read, numbers = 0, 0, 0
        for sentence in range(doc_sentences[doc], doc_sentences[doc + 1]):
            length = 0
            for i in range(sentence_words[sentence], sentence_words[sentence + 1]):
                if read + length == WORDS_READ:
                    break
                word = np.uint32(words[np.uint64(i)])
                content[length] = term_of[word]
                length += word_flags[word] & STOP == 0
                numbers += word_flags[word] & (NUMBER | STOP) == NUMBER
            # The BOILERPLATE flag will not do: it is set in hindsight, after a footer has joined the first few items.
            use = earlier_use[sentence]
            if use >= 0 and revises[doc] >= 0:
                use = earlier_use[use]  # one use was its own
            if use >= 0 and distinct and not _on_subject(content, length, tally):
                continue
            in_title = sentence_flags[sentence] & TITLE
            for i in range(length):
                term = content[i]
                found[distinct] = term
                distinct += tally[term] == 0
                tally[term] += TITLE_WEIGHT if in_title else HALF_WEIGHT_AT / (HALF_WEIGHT_AT + read + i)
            read += length
            if read == WORDS_READ:
                break
        figures[doc] = numbers / (read + PRIOR_WORDS)

        heaviest = 0.0
        for i in range(distinct):
            term = found[i]
            damped[i] = np.sqrt(tally[term] * np.sqrt(tally[term]))  # to the power 3/4
            heaviest = max(heaviest, damped[i])
            tally[term] = 0
            frequency[term] += 1
            telling = damped[i] * np.log(np.float32(doc + 3) / np.float32(frequency[term]))
            keys[i] = int(256 * telling) * WORDS_READ - i  # no two are equal
        for i in range(distinct):
            rank = _count_above(keys, distinct, keys[i])
            if rank < SKETCH_TERMS:
                terms[bounds[doc] + rank], weights[bounds[doc] + rank] = found[i], 1 + 254 * damped[i] / heaviest
        bounds[doc + 1] = bounds[doc] + min(distinct, SKETCH_TERMS)


@inline
def _on_subject(content: Array, length: int, tally: Array) -> bool:
    """A copy's sentences are about its title. A footer is not."""
    known = 0
    for i in range(length):
        known += tally[content[i]] > 0
    return known >= ON_SUBJECT * length


@inline
def _count_above(keys: Array, length: int, key: int) -> int:
    """Ranking by counting is quadratic, but it vectorises, and at this size it is faster than sorting."""
    count = np.int32(0)
    for i in range(length):
        count = np.int32(count + (keys[i] > key))
    return int(count)
