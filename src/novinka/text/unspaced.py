"""Words in scripts that have no spaces, by ICU's dictionaries."""

import numpy as np

from novinka.arrays import Array


def split_runs(buffer: Array, starts: Array, stops: Array, firsts: Array, runs: Array) -> tuple[Array, Array, Array]:
    """Replace each run that the scanner found with its words."""
    from icu4py.breakers import WordBreaker

    pieces = np.ones(len(starts), np.int64)
    lengths = []
    for run in runs.tolist():
        words = [len(word.encode()) for word in WordBreaker(buffer[starts[run] : stops[run]].tobytes().decode(), "")]
        pieces[run] = len(words)
        lengths += words
    is_run = np.zeros(len(starts), bool)
    is_run[runs] = True
    sizes = np.repeat(stops - starts, pieces)
    sizes[np.repeat(is_run, pieces)] = lengths
    places = np.concatenate([[0], pieces.cumsum()])
    before = sizes.cumsum() - sizes
    new_starts = before + np.repeat(starts - before[places[:-1]], pieces)
    return new_starts, new_starts + sizes, places[firsts]
