import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from novinka.arrays import Names, packed


@given(st.lists(st.lists(st.text("ab\0é", max_size=20), max_size=30), max_size=5))
def test_names_are_numbered_as_a_dict_would(batches):
    names, expected = Names(), {}
    for batch in batches:
        assert names.find_all(batch).tolist() == [expected.get(name, -1) for name in batch]
        assert names.add_all(batch).tolist() == [expected.setdefault(name, len(expected)) for name in batch]
    assert [names[i] for i in range(len(names))] == names.since(0) == list(expected)


def test_a_large_batch_keeps_apart_names_that_differ_only_late_or_by_tag():
    rng = random.Random(0)
    pool = ["x" * length + str(n) for length in (0, 7, 14, 15, 16, 40) for n in range(500)] + ["", "\0", "\0\0"]
    given = [(rng.choice(pool), rng.randrange(2)) for _ in range(60_000)]
    buffer, bounds = packed([name for name, _ in given])
    tags = np.array([tag for _, tag in given], np.uint16)
    expected = {}
    found = Names().number_spans(buffer, bounds[:-1], bounds[1:], tags, add=True)
    assert found.tolist() == [expected.setdefault(pair, len(expected)) for pair in given]
