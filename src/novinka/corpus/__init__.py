"""The one index that stories, novelty and search all read.

A *doc* is one revision of an article. Docs are numbered in log order, and never change.
"""

from novinka.corpus.catalog import Catalog, Revision
from novinka.corpus.corpus import Corpus
from novinka.corpus.postings import Postings
from novinka.corpus.texts import BOILERPLATE, TITLE, Texts
from novinka.corpus.vectors import Vectors

__all__ = ["BOILERPLATE", "TITLE", "Catalog", "Corpus", "Postings", "Revision", "Texts", "Vectors"]
