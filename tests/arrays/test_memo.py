import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from novinka.arrays import Memo


def make(docs):
    return docs * 2, np.outer(docs, [0.5, 1.5])


@given(st.lists(st.lists(st.integers(0, 20), max_size=12), max_size=8))
def test_it_gives_what_would_be_made_whatever_shares_a_place(requests):
    memo = Memo(4)
    for docs in (np.array(docs, np.int64) for docs in requests):
        for found, expected in zip(memo.of(docs, make), make(docs), strict=True):
            assert np.array_equal(found, expected)
            found[:] = -1


def test_a_doc_is_worked_out_once():
    memo, asked = Memo(8), []
    for docs in ([1, 2], [2, 3], [3, 1]):
        memo.of(np.array(docs), lambda new: asked.extend(new.tolist()) or make(new))
    assert asked == [1, 2, 3]
