"""Queries, and the retrieval models. See docs/search.md.

syntax.py reads a query into a tree; query.py binds its words to a collection.py; one of models/ gives scores.py;
hits.py and snippets.py turn the best docs into results.
"""

from novinka.search.index import SearchIndex

__all__ = ["SearchIndex"]
