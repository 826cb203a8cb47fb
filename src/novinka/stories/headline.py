"""Which article speaks for a story."""

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus
from novinka.stories.sketches import Sketches

CONSIDERED = 64


def most_typical(corpus: Corpus, sketches: Sketches, docs: Array) -> int:
    """The doc most like the others, from those with a title if there are any. The earliest wins a tie."""
    docs = np.sort(docs)
    titled = docs[corpus.texts.bounds.array[3 * docs + 1] > corpus.texts.bounds.array[3 * docs]]
    docs = titled if len(titled) else docs
    if len(docs) <= 2:
        return int(docs[0])
    docs = docs[:: -(-len(docs) // CONSIDERED)]
    starts, stops = sketches.bounds.array[docs], sketches.bounds.array[docs + 1]
    owner = np.repeat(np.arange(len(docs)), stops - starts)
    places = np.arange(len(owner)) + (stops - np.cumsum(stops - starts))[owner]
    terms = np.unique(sketches.terms.array[places], return_inverse=True)[1]
    weights = sketches.weights.array[places].astype(float)
    weights /= np.sqrt(np.bincount(owner, weights**2))[owner]
    likeness = np.bincount(owner, weights * np.bincount(terms, weights)[terms], len(docs))
    return int(docs[likeness.round(9).argmax()])
