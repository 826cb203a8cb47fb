"""The values that cross Novinka's surface: what goes in (articles, events) and what comes out."""

from novinka.model.answers import Added, Novelty, Pick, Quote, Recorded, Story, Verdict
from novinka.model.article import Article
from novinka.model.event import EVENT_TYPES, Event
from novinka.model.rows import CheckedRows
from novinka.model.rules import Filter, Rule

__all__ = [
    "EVENT_TYPES",
    "Added",
    "Article",
    "CheckedRows",
    "Event",
    "Filter",
    "Novelty",
    "Pick",
    "Quote",
    "Recorded",
    "Rule",
    "Story",
    "Verdict",
]
