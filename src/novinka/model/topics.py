"""What the engine says of topics, and of how they change from day to day."""

import datetime

import msgspec

THRESHOLD, LEAST_THRESHOLD = 0.5, 0.05  # of the cosine that links two days' topics
MOST_TOPICS = 200  # a day


class Headline(msgspec.Struct, frozen=True):
    """Enough of an article to lead to it."""

    id: str
    title: str
    url: str
    source: str


class Topic(msgspec.Struct, frozen=True):
    """An LDA topic. Its id holds only until the next fit."""

    id: int
    label: str  # its top three words; the headline if its articles have none of them
    words: list[str]  # as the articles write them
    headline: str  # a typical one
    size: int  # how many articles have it as their strongest
    articles: list[Headline]  # the purest of those


class DayTopic(Topic, frozen=True):
    """A topic of one day's model. Its id is its place in `Dynamics.topics`."""

    date: datetime.date
    novelty: float | None  # against the day before; None on the first day, and after an empty one
    storyline: int | None


class Link(msgspec.Struct, frozen=True):
    """A topic, and a similar one on the next day."""

    older: int
    newer: int
    similarity: float


class Day(msgspec.Struct, frozen=True):
    """One day of the news, or of a storyline."""

    date: datetime.date
    size: int  # in articles
    novelty: float | None  # the mean over its topics


class Storyline(msgspec.Struct, frozen=True):
    """Similar topics, joined across days. Its id is its place in `Dynamics.storylines`."""

    id: int
    label: str
    words: list[str]
    headline: str
    size: int
    days: list[Day]
    topics: list[int]
    articles: list[str]  # ids, day by day


class Dynamics(msgspec.Struct, frozen=True):
    """How the news changed over some days. A finding is None if there is nothing to measure it on."""

    start: datetime.date
    end: datetime.date
    threshold: float  # the least cosine of a link
    lone_topic_share: float | None  # of topics, those in no storyline
    falling_link_share: float | None  # of links, those along which novelty falls
    peak_position: float | None  # where a storyline's novelty peaks on average: 0 is its first day, 1 its last
    midway_peak_share: float | None  # of storylines, those that peak on neither
    novelty_size_correlation: float | None  # Pearson's, over all the days of all storylines
    storylines: list[Storyline]  # the largest first
    days: list[Day]
    topics: list[DayTopic]
    links: list[Link]
