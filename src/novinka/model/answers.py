"""What the engine answers with."""

from datetime import datetime
from typing import Literal

import msgspec

# repeat: adds nothing. update: a story the reader knows, with something added. new: a story they do not know.
Verdict = Literal["repeat", "update", "new"]


class Novelty(msgspec.Struct, frozen=True):
    """What one article adds to what was read."""

    score: float  # 0 (nothing) to 1
    verdict: Verdict
    new_sentences: list[str]  # verbatim, in the article's order


class Pick(msgspec.Struct, frozen=True):
    """An article on offer. `verdict` and `new_sentences` say what it adds to what was read."""

    id: str
    title: str
    url: str
    source: str
    published: datetime
    story: str
    score: float
    reason: str
    verdict: Verdict | None = None
    new_sentences: list[str] = []


class Quote(msgspec.Struct, frozen=True, omit_defaults=True):
    """A whole sentence, verbatim, and where it stands."""

    text: str
    article: str
    source: str = ""
    published: datetime | None = None


class Story(msgspec.Struct, frozen=True):
    """The articles about one happening. After a merge, an earlier id still leads here."""

    id: str
    title: str
    articles: list[str]  # ids, oldest first
    sources: list[str]  # the outlet with the most articles first
    started: datetime
    updated: datetime


class Added(msgspec.Struct):
    """What became of the articles given."""

    new: int = 0
    revised: int = 0
    unchanged: int = 0


class Recorded(msgspec.Struct, gc=False):
    """What became of the events given."""

    new: int = 0
    duplicates: int = 0


class Pruned(msgspec.Struct):
    """What retention removed, or in a dry run would remove."""

    articles: int = 0
    events: int = 0
    clicks: int = 0  # reduced to read marks, since their articles are kept
    lists: int = 0  # that experiments served


class Checked(msgspec.Struct, frozen=True):
    """What a sound store was found to hold."""

    position: int  # of the last fact in its log
    articles: int
    readers: int
