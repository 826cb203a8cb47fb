from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novinka import Article
from novinka.corpus import Corpus, Revision, postings

TEXTS = st.lists(st.sampled_from(["fire", "flood", "port", "tax", "the", "vote."]), max_size=6).map(" ".join)
BATCHES = st.lists(st.lists(st.tuples(st.sampled_from("abcdefgh"), TEXTS), min_size=1, max_size=12), max_size=6)


def built(batches):
    corpus = Corpus()
    for number, batch in enumerate(batches):
        corpus.add([Revision(Article(id=id, text=text), "en", 0, 0, 0) for id, text in batch])
        assert len(corpus.postings) == len(corpus)
        if number % 3 == 2:
            corpus.settle()
    return corpus


def listed(corpus, word):
    index, term, found = corpus.postings, corpus.lexicon.terms.find(word), {}
    run = index.newest.array[term] if term >= 0 else -1
    while run >= 0:
        span = slice(index.bounds.array[run], index.bounds.array[run + 1])
        found |= dict(zip(index.docs.array[span].tolist(), index.counts.array[span].tolist(), strict=True))
        run = index.earlier.array[run]
    return found


@given(BATCHES)
def test_postings_and_frequencies_match_a_plain_count(batches):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(postings, "SEGMENT", 8)
        corpus, docs = built(batches), [pair for batch in batches for pair in batch]
        counts = [Counter(text.replace(".", "").split()) for _, text in docs]
        assert listed(corpus, "the") == {}
        for word in ("fire", "flood", "port", "tax", "vote"):
            assert listed(corpus, word) == {doc: count[word] for doc, count in enumerate(counts) if word in count}
            if (term := corpus.lexicon.terms.find(word)) >= 0:
                assert corpus.vectors.frequency.array[term] == sum(word in text for text in dict(docs).values())


@given(BATCHES.filter(len))
def test_batching_changes_nothing(batches):
    apart, together = built(batches), built([[pair for batch in batches for pair in batch]])
    assert len(apart.postings) == len(together.postings)
    for (name, one), (_, other) in zip(apart.columns(), together.columns(), strict=True):
        if not name.endswith((".slots", ".seed")):
            np.testing.assert_array_equal(one.array, other.array, name)
