"""What a recommendation starts from: the store at one moment, and one reader's taste."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from novinka.arrays import Array
from novinka.audience import Audience, covisits, interest
from novinka.audience.steps import DAY, HOUR, VISIT_GAP
from novinka.corpus import Corpus
from novinka.ranking.shelf import Shelf
from novinka.readers import History
from novinka.stories import Stories
from novinka.topics import Topics

LIKED = 2_000  # of a reader's last articles make their profile
REGIONAL_CLICKS = 400


@dataclass(frozen=True, slots=True)
class Scene:
    corpus: Corpus
    stories: Stories
    history: History
    audience: Audience
    topics: Topics
    now: float  # Unix seconds
    shelf: Shelf
    # From the gate.
    visible: Array
    boosts: Array | None
    pinned: Array


class Taste:
    """One reader in one request. Each part is worked out when it is first needed."""

    def __init__(
        self, scene: Scene, reader: int, *, region: str = "", half_life: float | None = None, before: int | None = None
    ) -> None:
        """`reader` is -1 for a stranger. Interest halves in `half_life` days. Acts from `before` on are unseen."""
        self._scene, self._half_life, self.reader = scene, half_life, reader
        clicks = scene.audience.clicks
        own = int(clicks.region_of.array[reader]) if reader >= 0 else 0
        self.region = max(clicks.regions.find(region), 0) if region else own  # 0 for one that no event has named
        self.articles, self.times = scene.history.liked(reader, LIKED, before)  # newest first
        docs = scene.corpus.catalog.latest.array[self.articles]
        self._arrived = docs >= 0
        self.docs = docs[self._arrived]

    @cached_property
    def subjects(self) -> Array:
        return interest.subjects_of(self._scene.corpus.catalog, self.docs)

    @cached_property
    def visit(self) -> int:
        """How many of the articles were opened in the present visit."""
        gaps = np.concatenate(([self._scene.now], self.times)) - np.concatenate((self.times, [-np.inf]))
        return int((gaps >= VISIT_GAP).argmax())

    @cached_property
    def lifts(self) -> Array:
        """Per subject: the reader's lasting interest, where an average reader's is 1."""
        scene, times, shelf = self._scene, self.times[self._arrived], self._scene.shelf
        shares = scene.audience.public.shares(times, self.region, self.subjects, shelf.shares, len(shelf.stocked))
        weights = np.ones(len(times))
        if self._half_life:
            weights = np.exp2(np.minimum(times - scene.now, 0) / (self._half_life * DAY))
        return interest.lift(self.subjects, shares, weights, len(shelf.shares))

    @cached_property
    def trend(self) -> Array:
        """Per subject: its share of what the reader's public is opening; with no public, of what is published."""
        scene, audience = self._scene, self._scene.audience
        now = audience.trends.clock(scene.now)
        counts = interest.trend(audience.clicks, scene.corpus.catalog, self.reader, self.region, now)
        return scene.shelf.shares if counts is None else interest.smoothed(counts, len(scene.shelf.stocked))

    @cached_property
    def votes(self) -> covisits.Votes:
        return covisits.votes(self._scene.audience.clicks, self.reader, self.articles)

    @cached_property
    def regional(self) -> tuple[Array, Array]:
        """The articles last opened by others in the reader's region, and a weight for each of those clicks."""
        clicks = self._scene.audience.clicks
        articles, times = clicks.in_region(self.region, self.reader, REGIONAL_CLICKS if self.region else 0)
        return articles, 1 / (1 + (times.max(initial=-np.inf) - times) / HOUR)
