"""What a reader's own pages are made of."""

from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from novinka.model.answers import Pick, Quote, Verdict
from novinka.model.article import Article
from novinka.model.topics import Headline


class Marks(NamedTuple):
    """What a list shows of some articles besides their picks, by id."""

    read: frozenset[str]  # as they now stand
    starred: frozenset[str]
    leads: dict[str, str]  # each one's first sentence of news; empty if it has none


class Stretch(msgspec.Struct, frozen=True):
    """Part of a list by time."""

    picks: list[Pick]
    cursor: str | None  # for the older ones; None at the end


class Opened(msgspec.Struct, frozen=True):
    """An article, against everything else that the reader knows."""

    article: Article
    published: datetime
    language: str
    verdict: Verdict
    new_sentences: list[str]
    revised: bool  # since they read it
    closest: Headline | None  # what they know that is most like it; None if it is new, or that may not be shown
    story_size: int  # in articles


class Report(msgspec.Struct, frozen=True):
    """An article in a timeline, against those before it."""

    id: str
    title: str
    source: str
    published: datetime
    novelty: float  # 0 to 1
    adds: list[str]  # its most telling new sentences
    changes: bool  # a figure, a name or a denial
    repeats: list["Report"]  # the later articles that only repeat it


class Timeline(msgspec.Struct, frozen=True):
    title: str
    sources: list[str]  # the outlet with the most articles first
    size: int  # in articles
    started: datetime
    updated: datetime
    reports: list[Report]  # oldest first
    earlier: int  # articles before these
    told: list[Quote]  # the reader's last catch-up on it


class Interest(msgspec.Struct, frozen=True):
    name: str
    kind: Literal["category", "source"]
    opened: int
    lift: float  # 1 is an average reader's interest


class Coverage(msgspec.Struct, frozen=True):
    """How much of one topic a reader knows."""

    label: str
    words: list[str]
    stories: int
    known: int


class Profile(msgspec.Struct, frozen=True):
    read: int  # articles
    interests: list[Interest]  # the strongest first
    topics: int  # in the recent news; 0 until they are fitted
    covered: int  # those of which the reader knows a story
    depth: float  # the share of the covered topics' stories that they know
    deepest: list[Coverage]
    untouched: list[Coverage]  # the largest
    muted_sources: list[str]
    muted_words: list[str]
