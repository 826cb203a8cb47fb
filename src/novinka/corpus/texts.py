"""Each doc's text: as bytes to quote, and as sentences of numbered words."""

from collections.abc import Sequence

import numpy as np

from novinka.arrays import Array, Column, Columns, kernel, packed
from novinka.corpus.catalog import Revision
from novinka.text import Lexicon

TITLE, BOILERPLATE = 1, 2  # flags of a sentence


class Texts(Columns):
    """Doc d has sentences doc_sentences[d]:doc_sentences[d + 1], its title first if it has one.

    Sentence s has words[sentence_words[s]:sentence_words[s + 1]], and is data[starts[s]:stops[s]].
    """

    def __init__(self) -> None:
        self.data = Column(np.uint8)
        self.bounds = Column(np.int64, [0])  # three spans of `data` per doc: title, text, url
        self.language = Column(np.uint16)  # per doc, numbered by the lexicon
        self.doc_sentences = Column(np.int64, [0])
        self.sentence_words = Column(np.int64, [0])
        self.starts = Column(np.int64)
        self.stops = Column(np.int64)
        self.fingerprints = Column(np.uint64)  # equal for sentences with the same terms in the same order
        self.flags = Column(np.uint8, mutable=True)
        self.words = Column(np.int32)
        self._notes = memoryview(b"")

    def add(self, revisions: Sequence[Revision], lexicon: Lexicon) -> None:
        buffer, bounds = packed([part for r in revisions for part in (r.article.title, r.article.text, r.article.url)])
        fields = np.stack([bounds[:-1], bounds[1:]], axis=1).reshape(-1, 3, 2)[:, :2].reshape(-1, 2).copy()
        languages = [revision.language for revision in revisions for _ in range(2)]
        is_title = np.arange(len(fields)) % 2 == 0
        found = lexicon.analyse(buffer, fields, languages, is_title)
        sentence_words = np.append(found.sentence_words, len(found.words))

        self.language.extend(lexicon.languages.find_all(languages[::2]))
        self.doc_sentences.extend(found.field_sentences[2::2] + len(self.starts))
        self.sentence_words.extend(sentence_words[1:] + len(self.words))
        self.starts.extend(found.sentence_starts + len(self.data))
        self.stops.extend(found.sentence_stops + len(self.data))
        self.fingerprints.extend(_fingerprints(found.words, sentence_words, lexicon.term_of.array))
        self.flags.extend(np.repeat(is_title * TITLE, np.diff(found.field_sentences)))
        self.words.extend(found.words)
        self.bounds.extend(bounds[1:] + len(self.data))
        self.data.extend(buffer[: bounds[-1]])

    def title(self, doc: int) -> str:
        return self._field(3 * doc)

    def text(self, doc: int) -> str:
        return self._field(3 * doc + 1)

    def url(self, doc: int) -> str:
        return self._field(3 * doc + 2)

    def sentences(self, doc: int) -> range:
        edge = self.doc_sentences.array.item
        return range(edge(doc), edge(doc + 1))

    def sentence(self, number: int) -> str:
        return self.data.array[self.starts.array.item(number) : self.stops.array.item(number)].tobytes().decode()

    def notes(self) -> memoryview:
        """16 bits for each sentence, to keep what is worked out from its text. They start at 0, and are not saved."""
        if len(self._notes) < len(self.starts.array):
            self._notes = np.zeros(2 * len(self.starts.array), np.uint16).data
        return self._notes

    def _field(self, number: int) -> str:
        bound = self.bounds.array.item
        return self.data.array[bound(number) : bound(number + 1)].tobytes().decode()


@kernel
def _fingerprints(words: Array, sentence_words: Array, term_of: Array) -> Array:
    prints = np.empty(len(sentence_words) - 1, np.uint64)
    for sentence in range(len(prints)):
        code = np.uint64(0)
        for i in range(sentence_words[sentence], sentence_words[sentence + 1]):
            code = (code + np.uint64(term_of[words[i]] + 1)) * np.uint64(0x9E3779B97F4A7C15)
            code ^= code >> np.uint64(29)
        prints[sentence] = code
    return prints
