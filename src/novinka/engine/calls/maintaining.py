"""Background work. Each fit copies what it needs under the lock, runs without it, and logs its model."""

import logging
from datetime import UTC, datetime, timedelta

import numpy as np
import xxhash

from novinka.arrays import Array
from novinka.audience import plsi
from novinka.audience.forest import Forest
from novinka.audience.steps import DAY
from novinka.corpus.catalog import SECOND
from novinka.engine.calls.core import clock
from novinka.engine.calls.exploring import Exploring
from novinka.engine.calls.pruning import Pruning
from novinka.engine.replica import WHEN_IDLE
from novinka.model import fields
from novinka.navigation import em
from novinka.ranking import blend, learning
from novinka.search import latent
from novinka.store.leases import lease

logger = logging.getLogger(__name__)

STUDIED_DAYS, RESTUDY, FEWEST_STUDIED = 7, 0.1, 50


class Maintaining(Exploring, Pruning):
    def maintain(
        self, *, keep_articles: float | None = None, keep_events: float | None = None, at: datetime | None = None
    ) -> None:
        """Do the background work that is due. Cheap when none is. With days to keep, that includes a daily `prune`."""
        now = clock(at)
        self._maintain_retention(keep_articles, keep_events, at)
        self._replica.purge()
        with lease(self._replica.log.database, "fitting") as ours:
            for fit in self._maintain_topics, self._maintain_search, self._maintain_audience, self._maintain_navigation:
                if ours:  # it lapses if we are cut off from the store, and another host then takes over
                    fit(now)
        self._replica.checkpoint(WHEN_IDLE)

    def _maintain_search(self, now: int) -> None:
        with self._replica.lock:
            state = self._replica.current()
            known = state.gate.passage(state.corpus, now).known  # one model serves every filter
            if not state.search.latent.is_due(state.corpus, known):
                return
            sample = latent.Sample.of(state.corpus, np.flatnonzero(known), latent.SAMPLE)
            terms = state.corpus.lexicon.terms
        basis = sample.decomposed()
        with self._replica.lock:
            names = [terms[term] for term in basis.terms.tolist()]
        self._replica.publish_model("search.lsi", latent.logged(basis, names))

    def _maintain_audience(self, now: int) -> None:
        self._fit_communities(now / SECOND)
        for kind in ("clicks", "lists"):
            self._try_blend(kind)

    def _fit_communities(self, now: float) -> None:
        with self._replica.lock:
            state = self._replica.current()
            if not state.audience.communities.is_due(state.audience.clicks, state.audience.trends.clock(now)):
                return
            clicks = state.audience.clicks.latest(plsi.MOST_CLICKS)
        if len(clicks):
            articles, counts, time = plsi.fit(clicks)
            with self._replica.lock:
                ids = "\n".join(state.corpus.catalog.ids[article] for article in articles.tolist())
            model = {"articles": np.frombuffer(ids.encode(), np.uint8), "counts": counts, "time": np.array(time)}
            self._replica.publish_model("audience.plsi", model)

    def _try_blend(self, kind: str) -> None:
        """Each trial is logged, so that no process repeats it. A blend is logged only if it won."""
        with self._replica.lock:
            learner = self._replica.current().audience.learners()[kind]
            if not learning.is_due(learner):
                return
            choices = learner.samples.choices()
            serving = (learner.forest if blend.has_trees(learner) else Forest()).model()
        quality: dict[str, float] = {}
        if len(choices.sizes) >= learning.LEAST_CHOICES:
            try:
                quality, winner = learning.trial(choices, serving)
            except (ImportError, OSError) as error:
                logger.warning("the blend is not learned, since LightGBM cannot load; install OpenMP (%s)", error)
            else:
                logger.info("blend from %s, on later data: %s; %s", kind, quality, "replaced" if winner else "kept")
                if winner:
                    recipe = np.array(blend.RECIPE, np.uint64)
                    self._replica.publish_model(f"audience.blend.{kind}", {**winner, "recipe": recipe})
        self._replica.publish_model(f"audience.trial.{kind}", {name: np.array(q) for name, q in quality.items()})

    def _maintain_navigation(self, now: int) -> None:
        self._study_storylines(now)
        with self._replica.lock:
            state = self._replica.current()
            if not state.navigation.is_due():
                return
            seen = state.navigation.sample(state.navigation.features(state.corpus, state.stories, state.topics))
        codes, values = em.train(seen).shared.items() if seen.size else (np.zeros(0, np.int64), np.zeros(0))
        self._replica.publish_model("navigation.page", {"codes": codes, "values": values.astype(np.float32)})

    def _study_storylines(self, now: int) -> None:
        """Log which articles of the last week are in which storyline."""
        with self._replica.lock:
            state, visible = self._state_at(now)
            catalog, lengths = state.corpus.catalog, state.corpus.vectors.lengths.array

            def dated(docs: Array) -> Array:
                found: Array = visible[docs] & (catalog.published.array[docs] <= now // SECOND) & (lengths[docs] > 0)
                return found

            newest = int(catalog.published.array[catalog.recent(dated, 1)].max(initial=0))
            week = catalog.since(newest - STUDIED_DAYS * DAY + 1)
            week = week[dated(week)]
            if np.count_nonzero(week >= state.navigation.studied.array[0]) < max(FEWEST_STUDIED, RESTUDY * len(week)):
                return
        end = datetime.fromtimestamp(newest, UTC).date()
        found = self.dynamics(end - timedelta(STUDIED_DAYS - 1), end, at=fields.from_microseconds(now)).storylines
        ids = "\n".join(id for storyline in found for id in storyline.articles)
        codes = np.array([xxhash.xxh32_intdigest(storyline.articles[0].encode()) for storyline in found], np.int64)
        sizes = [len(storyline.articles) for storyline in found]
        model: dict[str, Array] = {"articles": np.frombuffer(ids.encode(), np.uint8), "storylines": codes.repeat(sizes)}
        self._replica.publish_model("navigation.storylines", model)
