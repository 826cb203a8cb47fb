"""The one mask of what may be shown. Every call passes through it."""

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Catalog
from novinka.corpus.catalog import ALWAYS, NEVER


class Gate:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._mask: Array = np.zeros(0, bool)
        self._holds = range(0)  # the times at which no embargo ends and nothing expires

    def visible(self, now: int) -> Array:
        """Per doc: is it its article's newest revision, out of embargo and not expired? `now` is in microseconds."""
        catalog = self._catalog
        if len(self._mask) != len(catalog) or now not in self._holds:
            embargo, expires = catalog.embargo.array, catalog.expires.array
            self._mask = catalog.live.array & (embargo <= now) & (now < expires)
            edges = np.concatenate([embargo[embargo > ALWAYS], expires[expires < NEVER]])
            self._holds = range(edges[edges <= now].max(initial=ALWAYS), edges[edges > now].min(initial=NEVER))
        return self._mask
