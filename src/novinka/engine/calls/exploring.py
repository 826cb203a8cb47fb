"""Topics, and how stories change from day to day."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import nullcontext
from datetime import date, datetime

from novinka.arrays import Array, Threads
from novinka.corpus import Corpus
from novinka.corpus.catalog import SECOND
from novinka.engine.calls.core import Core, clock
from novinka.engine.replica import Replica
from novinka.engine.state import code_version
from novinka.errors import FieldError
from novinka.model import fields
from novinka.model.topics import LEAST_THRESHOLD, MOST_TOPICS, THRESHOLD, Dynamics, Topic
from novinka.store.day_models import DayModels
from novinka.store.leases import lease
from novinka.topics import Topics, calendar, current
from novinka.topics.bags import bags_of
from novinka.topics.days import DayModel
from novinka.topics.dynamics import dynamics
from novinka.topics.labels import Labeller

DAYS_IN_HAND = 32  # how many days' words are in memory at once


class Exploring(Core):
    def __init__(self, replica: Replica) -> None:
        super().__init__(replica)
        self._day_models = DayModels(replica.log.database.index_folder, code_version())

    def topics(self, *, limit: int = 50, articles: int = 3, at: datetime | None = None) -> list[Topic]:
        """The topics of recent articles, the largest first, each with a few of its `articles`."""
        fields.count("limit", limit)
        fields.count("articles", articles)
        now = clock(at)
        self._ensure_topics(now)
        with self._replica.lock:
            state, visible = self._state_at(now)
            if (model := state.topics.model) is None:
                return []
            docs = current.nearest_in_time(state.corpus, visible)
            return Labeller(state.corpus, state.stories.headline).topics(model, docs, limit, articles)

    def dynamics(
        self,
        start: date | str | None = None,
        end: date | str | None = None,
        *,
        threshold: float = THRESHOLD,
        topics: int | None = None,
        timezone: str = "UTC",
        executor: Executor | None = None,
        at: datetime | None = None,
    ) -> Dynamics:
        """One topic model a day from `start` to `end` inclusive, and the storylines that join their topics.

        `end` defaults to the newest article's day, and `start` to two weeks before. Days are those of `timezone`.
        `topics` is how many to fit a day; by default it follows the number of articles. `executor` runs the fits.
        """
        now = clock(at)
        if not isinstance(threshold, int | float) or not LEAST_THRESHOLD <= threshold <= 1:
            raise FieldError("threshold", f"{threshold!r:.60} is not a cosine from {LEAST_THRESHOLD} to 1")
        if topics is not None:
            fields.count("topics", topics, MOST_TOPICS, least=1)
        with self._replica.lock:
            state, visible = self._state_at(now)
            days = calendar.days(state.corpus.catalog.published.array, visible, start, end, timezone, now // SECOND)
        with nullcontext(executor) if executor else Threads(min(os.cpu_count() or 1, 8)) as pool:
            models = [
                model
                for first in range(0, len(days), DAYS_IN_HAND)
                for model in self._fit_days(pool, state.corpus, days[first : first + DAYS_IN_HAND], topics)
            ]
        # A doc never changes, so its words can be read while requests and imports go on.
        return dynamics(Labeller(state.corpus, state.stories.headline), days, models, threshold)

    def _fit_days(
        self, executor: Executor, corpus: Corpus, days: list[calendar.Day], topics: int | None
    ) -> list[DayModel | None]:
        fits: list[tuple[Future[DayModel] | None, Array]] = []
        for day in days:
            with self._replica.lock:
                bags, vocabulary = bags_of(corpus, day.docs)
            fit = self._day_models.submit(executor, bags, topics, keep=day.is_over) if bags.width else None
            fits.append((fit, vocabulary))
        return [fit.result().renumbered(vocabulary) if fit else None for fit, vocabulary in fits]

    def _maintain_topics(self, now: int) -> None:
        self._fit_topics(now, Topics.is_due)

    def _ensure_topics(self, now: int) -> None:
        """Before a call that needs the model, with no lock held: fit one if `maintain` has left none worth asking."""
        while not self._fit_topics(now, Topics.is_lacking):
            with self._replica.lock:
                if self._replica.current().topics.model is not None:
                    return  # the old one serves meanwhile
            time.sleep(0.05)

    def _fit_topics(self, now: int, is_needed: Callable[[Topics, Corpus, Array], bool]) -> bool:
        """False if a fit is needed, but another thread or process is at it."""
        with self._replica.lock:
            if not is_needed(*self._for_topics(now)):
                return True
        with lease(self._replica.log.database, "topics") as ours:
            if not ours:
                return False
            self._replica.refresh()  # whoever had the lease before may have just done it
            with self._replica.lock:
                topics, corpus, visible = self._for_topics(now)
                sample = is_needed(topics, corpus, visible) and current.sample(corpus, visible, now)
            if sample:
                with Threads(2) as pool:
                    self._replica.publish_model("topics.lda", sample.fit(pool.map))
        return True

    def _for_topics(self, now: int) -> tuple[Topics, Corpus, Array]:
        """One model serves every filter."""
        state = self._replica.current()
        return state.topics, state.corpus, state.gate.passage(state.corpus, now).visible
