"""A story as one caller sees it: its members, title and outlets come only from docs that passed the gate."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from novinka.arrays import Array, Names
from novinka.engine.state import State
from novinka.model import Story

OtherSources = Mapping[int, Sequence[str]]  # by doc: the feeds that carry it, besides its own source


def story_from(state: State, docs: Array, others: OtherSources) -> Story:
    """These docs of one story, oldest first."""
    catalog = state.corpus.catalog
    sources = Counter[str]()
    for doc in docs.tolist():
        sources.update(dict.fromkeys([catalog.source_of(doc), *others.get(doc, ())], 1))
    typical, texts = state.stories.headline(state.corpus, docs), state.corpus.texts
    return Story(
        id=str(state.stories.of_doc.array[docs[0]]),
        title=texts.title(typical) or next(map(texts.sentence, texts.sentences(typical)), ""),
        articles=[catalog.id_of(doc) for doc in docs.tolist()],
        sources=[source for source, _ in sources.most_common() if source],
        started=catalog.published_at(docs[0]),
        updated=catalog.published_at(docs[-1]),
    )


def members_of(state: State, visible: Array, story: int) -> Array:
    """Oldest first."""
    docs = np.sort(state.stories.members(story))
    docs = docs[visible[docs]]
    ordered: Array = docs[state.corpus.catalog.published.array[docs].argsort(kind="stable")]
    return ordered


def count_outlets(state: State, docs: Array, others: OtherSources) -> Array:
    """For each story of these docs, by number."""
    catalog = state.corpus.catalog
    carried, names = [doc for doc in others for _ in others[doc]], list(chain(*others.values()))
    numbers = catalog.sources.find_all(names)  # a feed that has supplied nothing has no number
    numbers = np.where(numbers >= 0, numbers, len(catalog.sources) + Names().add_all(names))
    stories = state.stories.of_doc.array[np.append(docs, np.array(carried, np.int64))].astype(np.int64)
    pairs = np.unique(stories << 32 | np.append(catalog.source.array[docs], numbers))
    return np.unique(pairs >> 32, return_counts=True)[1]
